#include "onnx/canonical.hpp"

#include <pleach/persist/digest.hpp>
#include <pleach/rewrite/rewrite.hpp>

#include "onnx/defaults.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace pleach::onnx {
namespace {

Ref<Graph> without_defaults(const Ref<Graph>& graph, const Opsets& opsets) {
  return rewrite(graph, [opset = standard_opset(opsets)](const Ref<Node>& node) {
    Node plain = *node;
    drop_defaults(plain, opset);
    return make(node.factory(), std::move(plain));
  });
}

std::optional<Identity> identity_of(const Ref<>& part) {
  const auto holder = as<Ref<Input, Initializer, Node>>(part);
  if (!holder) return std::nullopt;
  return match(holder, [](const auto& each) { return each.identity; });
}

// Orders what no output needs. A part that an output does need is known by its place in a walk from
// the outputs, and any other by a digest of its fields, its number of readers and its children.
class UnusedOrder {
 public:
  explicit UnusedOrder(const Ref<Root>& root)
      : nodes_{root.factory()}, readers_{count_readers(root)} {
    const Ref<Root> needed = rewrite(root, [&](const Ref<Graph>& graph) {
      Graph bare = *graph;
      bare.unused.clear();
      return make(nodes_, std::move(bare));
    });
    for (const Ref<>& part : post_order(needed)) {
      if (const auto identity = identity_of(part)) places_.emplace(*identity, places_.size());
    }
  }

  Ref<Graph> operator()(const Ref<Graph>& graph) {
    if (graph->unused.size() < 2) return graph;
    const auto is_new = [&](const Ref<>& part) {
      return !keys_.contains(part) && !is_placed(part);
    };
    for (const Ref<>& part : post_order({graph->unused.begin(), graph->unused.end()}, is_new)) {
      add_key(part);
    }
    std::vector<Group> groups = groups_in(*graph);
    for (Group& group : groups) std::sort(group.begin(), group.end());
    std::sort(groups.begin(), groups.end());
    Graph sorted = *graph;
    sorted.unused.clear();
    for (const Group& group : groups) {
      for (const Keyed& each : group) sorted.unused.push_back(each.part);
    }
    return make(nodes_, std::move(sorted));
  }

 private:
  struct Keyed {
    std::string_view key;
    Ref<Initializer, Node> part;

    bool operator<(const Keyed& other) const { return key < other.key; }
  };
  using Group = std::vector<Keyed>;

  // Parts that read the same dead value stay together, so that two copies of a whole dead
  // subgraph are not interleaved by chance.
  std::vector<Group> groups_in(const Graph& graph) const {
    boost::disjoint_sets_with_storage<> sets{graph.unused.size()};
    std::unordered_map<Ref<>, std::size_t> first_readers;
    for (std::size_t index = 0; index < graph.unused.size(); ++index) {
      post_order({graph.unused[index]}, [&](const Ref<>& part) {
        if (is<Result>(part)) return true;
        if (is<Omitted>(part) || is_placed(part) || depth_of(part) < graph.depth) return false;
        const auto [first, is_new] = first_readers.emplace(part, index);
        sets.union_set(index, first->second);
        return is_new;
      });
    }
    std::vector<Group> groups(graph.unused.size());
    for (std::size_t index = 0; index < groups.size(); ++index) {
      groups[sets.find_set(index)].push_back({keys_.at(graph.unused[index]), graph.unused[index]});
    }
    return groups;
  }

  bool is_placed(const Ref<>& part) const {
    const auto identity = identity_of(part);
    return identity && places_.contains(*identity);
  }

  std::string key_of(const Ref<>& part) const {
    return is_placed(part) ? std::to_string(places_.at(*identity_of(part))) : keys_.at(part);
  }

  void add_key(const Ref<>& part) {
    std::vector<std::string> parts;
    const Ref<> shallow = map_children(part, [&](const Ref<>& child) {
      parts.push_back(key_of(child));
      return blank_like(child);
    });
    parts.push_back(digest(shallow).hex());
    const auto identity = identity_of(part);
    parts.push_back(std::to_string(identity ? readers_[*identity] : 0));
    keys_.emplace(part,
                  digest(make(nodes_, Node{.attributes = {{"parts", std::move(parts)}}})).hex());
  }

  // A childless part that fits wherever `part` does.
  Ref<> blank_like(const Ref<>& part) const {
    if (is<Graph>(part)) return make(nodes_, Graph{});
    if (is<Node>(part)) return make(nodes_, Node{});
    if (is<Input>(part)) return make(nodes_, Input{Identity{}});
    return make(nodes_, Initializer{});
  }

  Factory& nodes_;
  std::unordered_map<Identity, std::size_t> readers_;
  std::unordered_map<Identity, std::size_t> places_;
  std::unordered_map<Ref<>, std::string> keys_;
};

Ref<Root> with_unused_sorted(const Ref<Root>& root) {
  const NodeView parts = post_order(root);
  const bool has_choice = std::any_of(parts.begin(), parts.end(), [](const Ref<>& part) {
    return is<Graph>(part) && cast<Graph>(part)->unused.size() > 1;
  });
  if (!has_choice) return root;
  UnusedOrder order{root};
  return rewrite(root, [&](const Ref<Graph>& graph) { return order(graph); });
}

}  // namespace

Ref<Root> canonical(const Ref<Root>& root) {
  Root plain = *root;
  plain.graph = without_defaults(plain.graph, plain.opsets);
  for (auto& [name, function] : plain.functions) {
    function.body = without_defaults(function.body, function.opsets);
  }
  return with_unused_sorted(make(root.factory(), std::move(plain)));
}

}  // namespace pleach::onnx
