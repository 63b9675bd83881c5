#pragma once

#include <pleach/rewrite/normalize.hpp>
// What the definitions need.
#include <pleach/rewrite/detail/normalizer.hpp>

namespace pleach::detail {

PLEACH_DETAIL_DEFINE Ref<> normal_form(const Ref<>& root, const Rules& rules, Query* q,
                                       std::function<bool(const Ref<>&)> is_normal) {
  return Normalizer{rules, q, std::move(is_normal)}(root);
}

}  // namespace pleach::detail
