// The result of a rule as steps over classes, so that a match makes no real node.
#pragma once

#include <pleach/egraph/detail/state.hpp>

namespace pleach::detail::egraph {

class Recipe {
 public:
  // In `result`, a hole's slot is the number of a capture.
  Recipe(const Ref<>& result, Operators& operators) {
    IdMap places;
    const auto is_new = [&](const Node& node) { return places.find(node.id) == 0; };
    walk_post_order(node_of(result), is_new, [&](const Node& node) {
      std::vector<Node*> children;
      node.append_children(children);
      const Hole* const hole = operators.as_hole(node);
      Step step{hole != nullptr ? 0 : operators.add(node, children.size()),
                hole != nullptr ? hole->slot : 0};
      for (const Node* const child : children) {
        step.operands.push_back(places.find(child->id) - 1);
      }
      given_.resize(std::max(given_.size(), children.size()));
      steps_.push_back(std::move(step));
      places.assign(node.id, static_cast<Id>(steps_.size()));
    });
  }

  // Makes the result equal to `root`. `captured(number)` gives the class of a capture.
  template <class Captured>
  void apply(Classes& classes, Id root, Captured captured) {
    root = classes.leader(root);
    for (Step& step : steps_) {
      if (step.op == 0) {
        step.value = classes.leader(captured(step.capture));
        continue;
      }
      Id* end = given_.data();
      for (const Id operand : step.operands) {
        *end++ = steps_[operand].value;
      }
      const Id row = classes.add(step.op, {given_.data(), end}, &step == &steps_.back() ? root : 0);
      step.value = classes.leader(classes[row].owner);
    }
    if (steps_.back().value != root) {
      classes.unite(root, steps_.back().value, [] { return Proofs::Equality{}; });
    }
  }

 private:
  struct Step {
    Id op, capture;
    std::vector<Id> operands{};
    Id value = 0;
  };

  std::vector<Step> steps_;
  std::vector<Id> given_;
};

}  // namespace pleach::detail::egraph
