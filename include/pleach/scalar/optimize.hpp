// Formulas that are cheaper to evaluate, by equality saturation.
#pragma once

#include <pleach/egraph/saturation.hpp>
#include <pleach/scalar/expr.hpp>

namespace pleach::scalar {

/// About how long the outputs take to compute together, in additions. A shared part counts once,
/// and one that has no variable is free.
PLEACH_DETAIL_DECLARE double evaluation_cost(const std::vector<Expr>& outputs);

/// Formulas that equal `outputs` over the real numbers, with no higher an `evaluation_cost`. They
/// round differently, and may overflow elsewhere. `limits.max_nodes` is beyond the outputs' own.
PLEACH_DETAIL_DECLARE std::vector<Expr> optimize(const std::vector<Expr>& outputs,
                                                 SaturationLimits limits = {.max_nodes = 10'000});

}  // namespace pleach::scalar

#if !defined(PLEACH_COMPILED)
#include <pleach/scalar/detail/compiled/optimize.hpp>
#endif
