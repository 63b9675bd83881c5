#pragma once

#include "tensor/operators/layout/copy_rows.hpp"
#include "tensor/operators/shapes.hpp"

#include <array>
#include <utility>

namespace pleach::tensor::operators {

/// Copies elements that lie a fixed step apart along each axis of a result that is not empty.
class Walk {
 public:
  /// Adds an axis of the output inside those so far. A step along it moves `step` in the input.
  void add(std::int64_t size, std::int64_t step) {
    if (size == 1) return;
    if (rank_ != 0 && axes_[rank_ - 1].step == step * size) {
      axes_[rank_ - 1] = {axes_[rank_ - 1].size * size, step};
    } else {
      axes_[rank_++] = {size, step};
    }
  }

  void copy(const Tensor& source, std::int64_t start, std::span<std::byte> target) {
    // The last two axes are copied together, so there must be two.
    for (; rank_ < 2; ++rank_) axes_[1] = std::exchange(axes_[0], {1, 1});
    by_width(source.element_type(), [&]<class T>(T) {
      copy_from(0, raw<T>(source).data() + start, raw<T>(target).data());
    });
  }

 private:
  struct Axis {
    std::int64_t size;
    std::int64_t step;
  };

  // Returns the end of what it wrote.
  template <class T>
  T* copy_from(std::size_t axis, const T* source, T* target) const {
    const auto [size, step] = axes_[axis];
    if (axis + 2 == rank_) {
      const Axis row = axes_[axis + 1];
      copy_rows<T>({source, size, row.size, step, row.step}, target, row.size);
      return target + size * row.size;
    }
    for (std::int64_t at = 0; at < size; ++at) {
      target = copy_from(axis + 1, source + at * step, target);
    }
    return target;
  }

  std::array<Axis, max_axes> axes_{};
  std::size_t rank_ = 0;
};

}  // namespace pleach::tensor::operators
