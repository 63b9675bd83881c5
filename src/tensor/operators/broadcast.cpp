#include "tensor/operators/broadcast.hpp"

#include <algorithm>

namespace pleach::tensor::operators {
namespace {

std::int64_t size_from_end(const Shape& shape, std::size_t index) {
  return index < shape.size() ? shape[shape.size() - 1 - index] : 1;
}

// Whether a step along `outer` is the same as running off the end of `inner`.
bool continues(const Broadcast::Axis& inner, const Broadcast::Axis& outer) {
  return outer.a_step == inner.a_step * inner.size && outer.b_step == inner.b_step * inner.size;
}

}  // namespace

Broadcast::Broadcast(const Shape& a, const Shape& b) {
  std::int64_t a_step = 1;
  std::int64_t b_step = 1;
  for (std::size_t index = 0; index < std::max(a.size(), b.size()); ++index) {
    const std::int64_t a_size = size_from_end(a, index);
    const std::int64_t b_size = size_from_end(b, index);
    const Axis axis{std::max(a_size, b_size), a_size == 1 ? 0 : a_step, b_size == 1 ? 0 : b_step};
    if (axis.size == 1) continue;
    if (rank_ != 0 && continues(axes_[rank_ - 1], axis)) {
      axes_[rank_ - 1].size *= axis.size;
    } else {
      axes_[rank_++] = axis;
    }
    a_step *= a_size;
    b_step *= b_size;
    size_ *= axis.size;
  }
  if (rank_ == 0) axes_[rank_++] = {1, 1, 1};
}

}  // namespace pleach::tensor::operators
