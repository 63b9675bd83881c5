// What each operator computes, without the tables that say so.
#pragma once

#include <pleach/scalar/detail/ieee.hpp>
#include <pleach/scalar/expr.hpp>

namespace pleach::scalar::detail {

PLEACH_DETAIL_DECLARE double value_of(UnaryOp op, double x);
PLEACH_DETAIL_DECLARE double value_of(BinaryOp op, double a, double b);

}  // namespace pleach::scalar::detail

#if !defined(PLEACH_COMPILED)
#include <pleach/scalar/detail/compiled/value.hpp>
#endif
