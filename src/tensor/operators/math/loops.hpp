#pragma once

#include "tensor/operators/broadcast.hpp"

#include <cstdint>

// The inner loops that several kernels share. There is one for each way that a row can step, so
// that each vectorises.

namespace pleach::tensor::operators {

/// Sets each element of `result` to `apply(a, b)`, for the two operands that `walk` broadcasts.
template <class A, class B, class Result, class Apply>
void combine_elements(const Broadcast& walk, const A* a, const B* b, Result* result, Apply apply) {
  const Broadcast::Axis row = walk.row();
  walk.for_each_row([&](std::int64_t result_at, std::int64_t a_at, std::int64_t b_at) {
    const std::int64_t size = row.size;
    const A* x = a + a_at;
    const B* y = b + b_at;
    Result* to = result + result_at;
    if (row.a_step == 0) {
      const A same = *x;
      for (std::int64_t index = 0; index < size; ++index) to[index] = apply(same, y[index]);
    } else if (row.b_step == 0) {
      const B same = *y;
      for (std::int64_t index = 0; index < size; ++index) to[index] = apply(x[index], same);
    } else {
      for (std::int64_t index = 0; index < size; ++index) to[index] = apply(x[index], y[index]);
    }
  });
}

/// Sets each element of `result`, whose `shape` is not empty, to `apply(element, operand)`. The
/// operand must broadcast to that shape.
template <class T, class Apply>
void update_elements(const Shape& shape, T* result, const Tensor& operand, Apply apply) {
  const Broadcast walk{shape, operand.shape()};
  const T* elements = operand.elements<T>().data();
  walk.for_each_row([&](std::int64_t result_at, std::int64_t, std::int64_t operand_at) {
    const std::int64_t size = walk.row().size;
    const T* from = elements + operand_at;
    T* to = result + result_at;
    if (walk.row().b_step == 0) {
      const T same = *from;
      for (std::int64_t index = 0; index < size; ++index) to[index] = apply(to[index], same);
    } else {
      for (std::int64_t index = 0; index < size; ++index) to[index] = apply(to[index], from[index]);
    }
  });
}

/// Combines `term(element)` for a row of elements, in several lanes that each start at `identity`.
template <class Total, class T, class Combine, class Term>
Total fold_row(const T* row, std::int64_t size, Total identity, Combine combine, Term term) {
  constexpr std::int64_t width = 8;
  Total total = identity;
  std::int64_t index = 0;
  if (size >= width) {
    Total lanes[width];
    for (Total& lane : lanes) lane = identity;
    for (; index + width <= size; index += width) {
      for (std::int64_t lane = 0; lane < width; ++lane) {
        lanes[lane] = combine(lanes[lane], term(row[index + lane]));
      }
    }
    for (const Total lane : lanes) total = combine(total, lane);
  }
  for (; index < size; ++index) total = combine(total, term(row[index]));
  return total;
}

/// The same for the elements themselves.
template <class Total, class T, class Combine>
Total fold_row(const T* row, std::int64_t size, Total identity, Combine combine) {
  return fold_row(row, size, identity, combine, [](T x) { return static_cast<Total>(x); });
}

}  // namespace pleach::tensor::operators
