// Applies a set of rules until none applies, innermost first. A node's normal form is found once.
#pragma once

#include <pleach/rewrite/detail/rule_walk.hpp>

namespace pleach::detail {

template <class = void>
class Normalizer : RuleWalk<> {
 public:
  Normalizer(const Rules& rules, Query* q, std::function<bool(const Ref<>&)> is_normal)
      : RuleWalk{rules, q}, is_normal_{std::move(is_normal)} {}

  Ref<> operator()(const Ref<>& root) {
    for (frames_.push_back({&node_of(root)}); !frames_.empty();) {
      const Frame frame = frames_.back();
      if (frame.rule != nullptr) {
        kept_.note(*frame.node, handle_of(*frame.given), take_replacement());
        frames_.pop_back();
      } else if (frame.entered) {
        apply(*frame.node);
      } else {
        enter(*frame.node);
      }
    }
    return handle_of(*result_of(node_of(root)));
  }

 private:
  void enter(Node& node) {
    if (is_done(node)) {
      frames_.pop_back();
    } else if (is_normal_ && frames_.size() > 1 && is_normal_(handle_of(node))) {
      record(node, &node);
      frames_.pop_back();
    } else {
      record(node, nullptr);
      frames_.back().entered = true;
      push_children(node);
    }
  }

  void apply(Node& node) {
    Node* const given = rebuilt(node);
    if (!push_replacement(*given, [] { return std::size_t{0}; })) {
      record(node, given);
      record(*given, given);
      frames_.pop_back();
    }
  }

  std::function<bool(const Ref<>&)> is_normal_;
};

}  // namespace pleach::detail
