// Where the values of a substitution land. A binder is renamed just when a value that mentions its
// variable lands in its scope. That lies ahead of the walk, but it depends only on how the targets
// are bound. So each node is first surveyed, and the walk looks ahead from there.
#pragma once

#include <pleach/structure/detail/scopes.hpp>

namespace pleach::detail {

// A set of targets. Only one whose value mentions a variable that the graph binds needs a bit. Any
// beyond the first 63 share the last, and are taken to land wherever they occur.
using Targets = std::uint64_t;
inline constexpr Targets other_targets = Targets{1} << 63U;

// What a variable is to a substitution.
struct Stake {
  const Ref<>* value = nullptr;   // if it is a target
  Targets own = 0;                // its bit
  Targets threats = 0;            // those whose values mention it
  bool is_bound = false;          // anywhere in the graph
  bool defined_by_value = false;  // outside every scope of that value
  bool value_defines = false;     // any variable in that way
};

// `StakeOf(node)` is the stake of a node that is a variable with one, and otherwise null.
template <class StakeOf>
class Landings {
 public:
  // What happens in a node's fields to the targets that are free there.
  struct Outcome {
    Targets land = 0;
    Targets get_bound = 0;  // in the scope around the node
    Targets threats = 0;    // to all that it may bind there
  };

  explicit Landings(StakeOf stake_of) : stake_of_{stake_of} {}

  // Children come first.
  void survey(const Node& node, std::span<const Item> items) {
    if (std::any_of(items.begin(), items.end(), [&](const Item& item) {
          return item.is_seen_child() && (of(item.node(), false) || stake_of_(item.node()));
        })) {
      const auto ignore = [](std::size_t, Targets) {};
      outcomes_.push_back({foresee(items, false, 0, ignore), foresee(items, true, 0, ignore)});
      surveyed_.assign(node.id, static_cast<Id>(outcomes_.size()));
    }
  }

  // Null for a node whose fields have no variable with a stake.
  const Outcome* of(const Node& node, bool in_scope) const {
    const Id at = surveyed_.find(node.id);
    return at != 0 ? &outcomes_[at - 1][in_scope ? 1 : 0] : nullptr;
  }

  // Finds for each of a node's items what lands after it, in the scope that is innermost there.
  // `later` is the same for the node itself.
  void look_ahead(std::span<const Item> items, bool in_scope, Targets bound, Targets later,
                  std::span<Targets> ahead) {
    std::fill(ahead.begin(), ahead.end(), 0);
    foresee(items, in_scope, bound, [&](std::size_t i, Targets land) { ahead[i] = land; });
    for (std::size_t i = items.size(); i-- != 0;) {
      const Targets here = std::exchange(ahead[i], later);
      if (items[i].op == Op::close) {
        outer_.push_back(std::exchange(later, 0));
      } else if (items[i].op == Op::open) {
        later |= outer_.back();
        outer_.pop_back();
      } else {
        later |= here;
      }
    }
  }

 private:
  // Follows the targets through a node's items, and tells `on_item` what lands in each.
  template <class OnItem>
  Outcome foresee(std::span<const Item> items, bool open, Targets bound, OnItem&& on_item) {
    Outcome whole;
    for (std::size_t i = 0; i != items.size(); ++i) {
      const Item& item = items[i];
      if (item.op == Op::open) {
        outer_.push_back(bound);
      } else if (item.op == Op::close) {
        bound = outer_.back();
        outer_.pop_back();
      } else if (item.is_seen_child()) {
        const Outcome part = outcome_of(item, open || !outer_.empty());
        on_item(i, part.land & ~bound);
        whole.land |= part.land & ~bound;
        whole.threats |= outer_.empty() ? part.threats : 0;
        bound |= part.get_bound;
      }
    }
    whole.get_bound = bound;
    return whole;
  }

  // A child's fields, and then its name.
  Outcome outcome_of(const Item& item, bool in_scope) {
    const Outcome* const fields = of(item.node(), in_scope);
    Outcome all = fields != nullptr ? *fields : Outcome{};
    if (const Stake* const stake = stake_of_(item.node()); stake == nullptr) {
      return all;
    } else if (item.is_binder() && in_scope) {
      all.get_bound |= stake->own & ~other_targets;
      all.threats |= stake->threats;
    } else {
      all.land |= stake->own & ~all.get_bound;
    }
    return all;
  }

  StakeOf stake_of_;
  IdMap surveyed_;
  std::vector<std::array<Outcome, 2>> outcomes_;  // outside every scope, and inside one
  std::vector<Targets> outer_;                    // for each scope that is open in a node
};

}  // namespace pleach::detail
