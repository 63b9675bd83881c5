#pragma once

#include <pleach/node/detail/transform.hpp>
#include <pleach/structure/strip.hpp>

namespace pleach::detail {

PLEACH_DETAIL_DEFINE Ref<> stripped(Node& root) {
  return transform(
      root, [](const Node& node) { return node.has(trait::inexact); },
      [](const Node& node, Node* const* children, bool changed) {
        return changed || node.form().holds(Role::ignore) ? edited(node, {children, true})
                                                          : nullptr;
      });
}

}  // namespace pleach::detail
