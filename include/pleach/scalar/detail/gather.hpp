// Gathers the constants and like terms of a sum, and the constants and opposite factors of a
// product. What has nothing to gather keeps its shape, and so what it shares.
#pragma once

#include <pleach/scalar/expr.hpp>

namespace pleach::scalar::detail {

// How many operators of a long sum or product are taken at once. With no limit, a sum whose every
// prefix is in use would take quadratic time.
inline constexpr int gathered_at_once = 256;

enum class Chain { none, sum, product };

PLEACH_DETAIL_DECLARE Chain chain_of(const Expr& e);

// The operands of `e` must be gathered already.
PLEACH_DETAIL_DECLARE Expr gathered(const Expr& e);

}  // namespace pleach::scalar::detail

#if !defined(PLEACH_COMPILED)
#include <pleach/scalar/detail/compiled/gather.hpp>
#endif
