#pragma once

#include <pleach/scalar/detail/value.hpp>
// What the definitions need.
#include <pleach/scalar/detail/operators.hpp>

namespace pleach::scalar::detail {

PLEACH_DETAIL_DEFINE double value_of(UnaryOp op, double x) { return lookup(op).compute(x); }

PLEACH_DETAIL_DEFINE double value_of(BinaryOp op, double a, double b) {
  return lookup(op).compute(a, b);
}

}  // namespace pleach::scalar::detail
