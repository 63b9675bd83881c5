// Applies a set of rules to a node until none applies, and then to its children.
#pragma once

#include <pleach/rewrite/detail/rule_walk.hpp>

namespace pleach::detail {

template <class = void>
class Descender : RuleWalk<> {
 public:
  explicit Descender(const Rules& rules) : RuleWalk{rules, nullptr} {}

  Ref<> operator()(const Ref<>& root) {
    for (frames_.push_back({&node_of(root)}); !frames_.empty();) {
      const Frame frame = frames_.back();
      if (frame.rule != nullptr) {
        follow(*frame.node);
      } else if (frame.entered) {
        leave(frame);
      } else {
        enter(*frame.node);
      }
    }
    return handle_of(*result_of(node_of(root)));
  }

 private:
  // All else can follow from a replacement of the root, so the limit has to grow with the graph.
  static constexpr std::size_t steps_per_node = 4;

  void enter(Node& node) {
    if (is_done(node)) {
      return frames_.pop_back();
    }
    record(node, nullptr);
    frames_.back().entered = true;
    if (!push_replacement(node, [&] { return steps_per_node * size_of_root(); })) {
      push_children(node);
    }
  }

  // A binder keeps a variable that has become something else, and so needs its fields rewritten.
  void follow(const Node& node) {
    const Node& result = take_replacement();
    node.is_variable() && !result.is_variable() ? push_children(node) : frames_.pop_back();
  }

  void leave(const Frame& frame) {
    Node* const made = rebuilt(*frame.node);
    if (frame.replacement != nullptr) {
      kept_.note(*frame.node, handle_of(*made), *result_of(*frame.node));
    } else {
      record(*frame.node, made);
    }
    frames_.pop_back();
  }

  std::size_t size_of_root() {
    if (size_ == 0) {
      size_ = post_order(handle_of(*frames_.front().node)).size();
    }
    return size_;
  }

  std::size_t size_ = 0;  // until it is needed
};

}  // namespace pleach::detail
