#pragma once

#include "tensor/operators/operands.hpp"

namespace pleach::tensor::operators {

/// The elements along one axis, at one place on all the others.
template <class T>
struct Lane {
  T* first;
  std::int64_t size, step;

  T& operator[](std::int64_t at) const { return first[at * step]; }
};

/// Calls `visit(block, offset)` for each lane, where `lane_of` takes those two.
template <class Visit>
void for_each_lane(const AroundAxes& axes, const Visit& visit) {
  for (std::int64_t block = 0; block < axes.outer; ++block) {
    for (std::int64_t offset = 0; offset < axes.inner; ++offset) visit(block, offset);
  }
}

template <class T>
Lane<T> lane_of(std::span<T> all, std::int64_t size, const AroundAxes& axes, std::int64_t block,
                std::int64_t offset) {
  return {all.data() + block * size * axes.inner + offset, size, axes.inner};
}

}  // namespace pleach::tensor::operators
