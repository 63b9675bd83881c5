// The operations of the scalar DSL. Saved graphs hold their numbers, so new ones go at the end.
#pragma once

namespace pleach::scalar {

/// What a `Unary` can compute.
enum class UnaryOp {
  negate,
  abs,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tanh,
  erf,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  log1p,
  expm1,
  log2,
  log10,
  floor,
  ceil,
  round,
  erfc,
  logical_not
};

/// What a `Binary` can compute.
enum class BinaryOp {
  add,
  subtract,
  multiply,
  divide,
  pow,
  min,
  max,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  atan2,
  fmod,
  hypot,
  logical_and,
  logical_or
};

/// What a simplification or a kernel may assume.
enum class Math {
  exact,  ///< Nothing: every result keeps its bits, but for those that tell NaNs apart.
  real,   ///< That doubles stand for real numbers, so that a result may change.
};

}  // namespace pleach::scalar
