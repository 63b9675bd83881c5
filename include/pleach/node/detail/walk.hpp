#pragma once

#include <pleach/detail/id_map.hpp>
#include <pleach/node/ref.hpp>

namespace pleach::detail {

// Calls `visit` on each node under `root` that `enter` accepts, children first and left to right.
// `enter` is asked each time that a node is reached; it refuses one to skip all that is below.
template <class Enter, class Visit>
void walk_post_order(Node& root, Enter&& enter, Visit&& visit, bool ignored_too = false) {
  // A null above a node means that its children are done.
  std::vector<Node*> stack{&root};
  while (!stack.empty()) {
    Node* const node = stack.back();
    if (node == nullptr) {
      stack.pop_back();
      visit(*stack.back());
      stack.pop_back();
    } else if (enter(*node)) {
      stack.push_back(nullptr);
      const auto first = static_cast<std::ptrdiff_t>(stack.size());
      node->type().children(node->value(), stack, ignored_too);
      std::reverse(stack.begin() + first, stack.end());
    } else {
      stack.pop_back();
    }
  }
}

}  // namespace pleach::detail
