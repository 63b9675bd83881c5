// What the nodes of a walk ask of their surroundings, which is all that version 1 of the digest
// takes from there. Each node that is being walked owns the top of a stack, and leaves it to its
// parent. That may hold repeats, and uses of the node's own bindings, until it is settled.
#pragma once

#include <pleach/structure/detail/scopes.hpp>

namespace pleach::detail {

// An atom, at an occurrence within the node, and what it stood for.
struct Use {
  // In place of a whole list, if that is too long or has a binder outside every scope.
  static constexpr std::uint64_t unlisted = ~std::uint64_t{0};

  Atom atom;
  std::uint64_t value = 0;  // its binding's tag, or its number, or 0 for neither

  bool is_bound() const { return value >> 32U != 0; }
  bool is_numbered() const { return value != 0 && !is_bound(); }
};

class Uses {
 public:
  static constexpr std::size_t most = 64;

  // A settled list, put by for when a visit is reused.
  struct Kept {
    std::size_t first = 0, count = 0;
  };

  explicit Uses(const Scopes<>& scopes) : scopes_{scopes} {}

  std::size_t size() const { return stack_.size(); }

  void add(Id symbol, const Use& use) {
    push(stack_, static_cast<Id>(met_.size()));
    push(met_, {use, symbol});
  }
  void add_unlisted() { push(stack_, 0); }
  void add(Kept kept) {
    const Id* const first = kept_.data() + kept.first;
    stack_.insert(stack_.end(), first, first + kept.count);
  }

  // Leaves from `first` only the uses that reach outside the node just left, each once, in order.
  // A tag made within a node is lower than any made around it, so the two are never confused.
  void settle(std::size_t first) {
    if (first == stack_.size()) return;
    seen_in_.resize(2 * (scopes_.symbol_count() + 1));
    ++round_;
    std::size_t end = first;
    for (std::size_t i = first; i != stack_.size(); ++i) {
      const auto& [use, symbol] = met_[stack_[i]];
      if (symbol != 0 && !is_new_and_outside(symbol, use)) continue;
      if (symbol == 0 || end - first == most) {
        stack_.resize(first);
        return add_unlisted();
      }
      stack_[end++] = stack_[i];
    }
    stack_.resize(end);
  }

  // These are for what has just been settled from `first`.
  bool is_listed(std::size_t first) const { return first == stack_.size() || stack_[first] != 0; }

  Kept keep(std::size_t first) {
    const Kept kept{kept_.size(), stack_.size() - first};
    kept_.insert(kept_.end(), stack_.data() + first, stack_.data() + stack_.size());
    return kept;
  }

  // The result lasts until the next call.
  std::span<const Use> list(std::size_t first) {
    listed_.clear();
    for (std::size_t i = first; i != stack_.size(); ++i) push(listed_, met_[stack_[i]].use);
    return listed_;
  }

 private:
  struct Met {
    Use use;
    Id symbol = 0;
  };

  // A variable that a def binds for a while may also be numbered, and is then listed for each.
  bool is_new_and_outside(Id symbol, const Use& use) {
    if (use.is_bound()) {
      const Scopes<>::Binding* const binding = scopes_.binding(symbol);
      if (binding == nullptr || binding->value != use.value) return false;
    }
    return std::exchange(seen_in_[2 * symbol + (use.is_numbered() ? 1 : 0)], round_) != round_;
  }

  const Scopes<>& scopes_;
  std::vector<Met> met_{{{{}, Use::unlisted}}};
  std::vector<Id> stack_, kept_;  // of places in `met_`
  std::vector<Use> listed_;
  std::vector<std::uint64_t> seen_in_;
  std::uint64_t round_ = 0;
};

}  // namespace pleach::detail
