#pragma once

#include <pleach/scalar/print.hpp>
// What the definitions need.
#include <pleach/scalar/detail/notation.hpp>

namespace pleach::scalar {

PLEACH_DETAIL_DEFINE std::string to_string(const Expr& e) {
  return infix_text(e, [](const Expr& part) { return detail::Notation<>::spell(part); });
}

}  // namespace pleach::scalar
