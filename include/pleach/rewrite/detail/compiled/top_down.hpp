#pragma once

#include <pleach/rewrite/top_down.hpp>
// What the definitions need.
#include <pleach/rewrite/detail/descender.hpp>

namespace pleach::detail {

PLEACH_DETAIL_DEFINE Ref<> top_down(const Ref<>& root, const Rules& rules) {
  return Descender{rules}(root);
}

}  // namespace pleach::detail
