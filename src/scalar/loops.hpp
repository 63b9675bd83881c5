// One operation over many rows.
#pragma once

#include <pleach/scalar/operations.hpp>

#include <cstddef>

namespace pleach::scalar::detail {

struct Argument {
  const double* values;
  bool is_constant;  // Then there is one value.
};

/// `out` may be the values of an argument, but must not overlap them otherwise.
using Loop = void (*)(double* out, const Argument* arguments, std::size_t rows);

/// Those of one instruction set. An operation that has no loop over vectors gets null.
struct Loops {
  Loop (*unary)(UnaryOp, Math);
  Loop (*binary)(BinaryOp, Math);
  Loop select;
};

/// The last two are only for x86-64.
extern const Loops baseline_loops, avx2_loops, avx512_loops;

}  // namespace pleach::scalar::detail
