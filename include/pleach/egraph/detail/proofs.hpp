// Why terms are equal: a tree for each class, over real terms. Each edge was added when its ends
// were not yet equal, so one that stands for congruence rests only on older edges.
#pragma once

#include <pleach/detail/id_map.hpp>
#include <pleach/node/ref.hpp>

#include <set>

namespace pleach::detail::egraph {

class Proofs {
 public:
  struct Equality {
    Ref<> from, to;
    const std::string* rule = nullptr;  // null if their children are equal
    bool is_backwards = false;

    Equality turned() const { return {to, from, rule, !is_backwards}; }
  };

  const std::string* name(std::string_view rule) { return &*names_.emplace(rule).first; }

  // The smaller tree is hung from the other, and so has its root moved to the new edge.
  void link(const Equality& equality, bool from_is_smaller) {
    Equality up = from_is_smaller ? equality : equality.turned();
    for (;;) {
      std::swap(up, edge_from(up.from));
      if (!up.to) {
        return;
      }
      up = up.turned();
    }
  }

  // The way from `a` to `b`, which are in one tree. It climbs from both in turn, so its cost is
  // that of the way itself.
  std::vector<Equality> between(const Ref<>& a, const Ref<>& b) {
    std::array<std::vector<Equality>, 2> ways;
    std::array<Ref<>, 2> ends{a, b};
    IdSet seen;
    seen.insert(node_of(a).id);
    Ref<> meeting = seen.insert(node_of(b).id) ? nullptr : a;
    for (std::size_t side = 0; !meeting; side ^= 1U) {
      if (const Equality& up = edge_from(ends[side]); up.to) {
        ends[side] = ways[side].emplace_back(up).to;
        meeting = seen.insert(node_of(up.to).id) ? nullptr : up.to;
      }
    }
    for (std::vector<Equality>& way : ways) {
      const auto leaves = [&](const Equality& edge) { return edge.from == meeting; };
      way.erase(std::find_if(way.begin(), way.end(), leaves), way.end());
    }
    std::for_each(ways[1].rbegin(), ways[1].rend(),
                  [&](const Equality& edge) { ways[0].push_back(edge.turned()); });
    return std::move(ways[0]);
  }

 private:
  // At a root it leads to null.
  Equality& edge_from(const Ref<>& term) {
    const Id key = node_of(term).id;
    if (places_.find(key) == 0) {
      edges_.push_back({term, nullptr});
      places_.assign(key, static_cast<Id>(edges_.size()));
    }
    return edges_[places_.find(key) - 1];
  }

  std::vector<Equality> edges_;
  IdMap places_;
  std::set<std::string, std::less<>> names_;
};

}  // namespace pleach::detail::egraph
