#pragma once

#include <pleach/tensor/tensor.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace pleach::tensor::operators {

/// A walk over the result of broadcasting two shapes, in rows that are as long as they can be.
class Broadcast {
 public:
  /// An axis of the result, and how far a step along it moves in each operand.
  struct Axis {
    std::int64_t size;
    std::int64_t a_step;
    std::int64_t b_step;
  };

  /// The shapes must broadcast, to a result that is not empty.
  Broadcast(const Shape& a, const Shape& b);

  /// The innermost axis. Each of its steps is 0 or 1, and they are not both 0.
  const Axis& row() const { return axes_.front(); }

  /// Calls `visit(result, a, b)` with the offsets at which each row starts.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    std::array<std::int64_t, max_axes> position;
    std::fill_n(position.begin(), rank_, 0);
    std::int64_t a = 0;
    std::int64_t b = 0;
    for (std::int64_t result = 0; result < size_; result += row().size) {
      visit(result, a, b);
      for (std::size_t index = 1; index < rank_; ++index) {
        const Axis& axis = axes_[index];
        a += axis.a_step;
        b += axis.b_step;
        if (++position[index] < axis.size) break;
        a -= axis.a_step * axis.size;
        b -= axis.b_step * axis.size;
        position[index] = 0;
      }
    }
  }

 private:
  static constexpr std::size_t max_axes = 64;

  std::array<Axis, max_axes> axes_;  // Innermost first.
  std::size_t rank_ = 0;             // at least 1
  std::int64_t size_ = 1;
};

}  // namespace pleach::tensor::operators
