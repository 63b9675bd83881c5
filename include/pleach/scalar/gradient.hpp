#pragma once

#include <pleach/scalar/cells.hpp>

namespace pleach::scalar {

/// The derivative of `e` by each of `variables`, from one sweep down the expression. Time and new
/// nodes are linear in the size of `e`, however many variables there are. Kinks and flat branches
/// count as for `derivative`. Throws `Error` for what is no variable of the factory of `e`.
PLEACH_DETAIL_DECLARE std::vector<Expr> gradient(const Expr& e, const std::vector<Expr>& variables);

}  // namespace pleach::scalar

#if !defined(PLEACH_COMPILED)
#include <pleach/scalar/detail/compiled/gradient.hpp>
#endif
