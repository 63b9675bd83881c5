// Counts the uses of the variables that a node binds. A rule may have put anything below it, so the
// counts come from the nodes themselves, each of which is tallied once, when first needed.
#pragma once

#include <pleach/node/detail/walk.hpp>
#include <pleach/rewrite/detail/tally.hpp>
#include <pleach/structure/detail/scopes.hpp>

namespace pleach::detail {

class Tallies {
 public:
  explicit Tallies(Scopes<>& symbols) : symbols_{symbols} {}

  // Nothing if no scope of the node has a binding of the symbol. Whether a def binds depends on
  // what is around the node.
  template <class IsBoundAround>
  std::optional<std::size_t> uses(Id symbol, const Node& node, bool in_scope,
                                  IsBoundAround&& is_bound_around) {
    if (Access::node(last_) != &node) {
      tally_all(node);
    }
    std::optional<std::size_t> count;
    const auto add = [&](std::size_t more) { count = saturated_sum(count.value_or(0), more); };
    for (const Closed& scope : closed_) {
      const Tally tally = maps_.find(scope.inside, symbol);
      const auto binds = [&](Map map) { return maps_.find(map, symbol).binds(); };
      if (tally.declares) {
        add(tally.declared);
      }
      if (tally.defines && !(in_scope && binds(scope.outermost)) && !binds(scope.between) &&
          !is_bound_around()) {
        add(tally.after_def);
      }
    }
    return count;
  }

 private:
  using Map = TallyMaps::Map;

  // One of a node's scopes, with what comes before it outside all of them, and in the others.
  struct Closed {
    Map inside, outermost, between;
  };

  // It ends with the root, whose scopes are then in `closed_`.
  void tally_all(const Node& root) {
    last_ = handle_of(root);
    walk_post_order(
        node_of(last_),
        [&](const Node& node) {
          return &node == &root || (node.has(trait::variables) && known_.find(node.id) == 0);
        },
        [&](const Node& node) {
          held_.emplace_back(handle_of(node), tally(node));
          known_.assign(node.id, static_cast<Id>(held_.size()));
        });
  }

  Map tally(const Node& node) {
    items_.clear();
    closed_.clear();
    open_.assign(1, 0);
    outline(node, true, items_);
    for (const Item& item : items_) {
      if (item.op == Op::open) {
        open_.push_back(0);
      } else if (item.op == Op::close) {
        const Map inside = open_.back();
        open_.pop_back();
        Map between = 0;
        for (std::size_t i = 1; i != open_.size(); ++i) {
          between = maps_.join(between, open_[i]);
        }
        closed_.push_back({inside, open_.front(), between});
        append(maps_.close(inside));
      } else if (item.is_seen_child() && item.node().has(trait::variables)) {
        append(held_[known_.find(item.node().id) - 1].second);
        item.node().is_variable() ? append(occurrence(item)) : void();
      }
    }
    return open_.back();
  }

  // A bind is a declare in a scope of its own.
  Map occurrence(const Item& item) {
    const bool declares = item.op == Op::bind || item.op == Op::declare;
    return maps_.of({.symbol = symbols_.symbol(Atom{item.node()}),
                     .defines = item.op == Op::def,
                     .declares = declares,
                     .outer = declares ? 0U : 1U});
  }

  void append(Map next) { open_.back() = maps_.join(open_.back(), next); }

  Scopes<>& symbols_;
  TallyMaps maps_;
  IdMap known_;                              // places in `held_`, from 1
  std::vector<std::pair<Ref<>, Map>> held_;  // with the tally of each one's fields
  Ref<> last_;
  std::vector<Item> items_;
  std::vector<Map> open_;
  std::vector<Closed> closed_;
};

}  // namespace pleach::detail
