#pragma once

#include <pleach/scalar/print.hpp>
// What the definitions need.
#include <pleach/scalar/detail/formula.hpp>

namespace pleach::scalar {

PLEACH_DETAIL_DEFINE std::string to_string(const Expr& e) { return detail::Formula<>::of(e); }

}  // namespace pleach::scalar
