#pragma once

#include <pleach/node/detail/store/links.hpp>
#include <pleach/node/detail/transform.hpp>
#include <pleach/structure/strip.hpp>

namespace pleach::detail {

// Each node that is entered gets a link to its result, which also marks it as seen.
PLEACH_DETAIL_DEFINE Ref<> stripped(Node& root) {
  std::vector<Ref<>> held;  // so that a collection on another thread breaks no link that is needed
  std::vector<Node*> children;
  const auto result_of = [](Node& node) {
    return node.has(trait::inexact) ? peek_link(node) : &node;
  };
  walk_post_order(
      root,
      [&](const Node& node) {
        Ref<> known = node.has(trait::inexact) ? follow_link(node) : nullptr;
        if (!known) {
          return node.has(trait::inexact);
        }
        held.push_back(std::move(known));
        return false;
      },
      [&](const Node& node) {
        const bool changed = child_results(node, children, result_of);
        held.push_back(changed || node.form().holds(Role::ignore)
                           ? edited(node, {children.data(), true})
                           : handle_of(node));
        set_link(node, held.back());
      });
  return handle_of(*result_of(root));
}

}  // namespace pleach::detail
