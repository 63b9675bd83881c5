#include "tensor/program/buffers.hpp"

#include <algorithm>

namespace pleach::tensor::detail {

std::size_t Buffers::take(std::size_t bytes) {
  if (free_.empty()) {
    sizes_.push_back(bytes);
    return sizes_.size() - 1;
  }
  auto best = free_.lower_bound(bytes);
  if (best == free_.end()) --best;
  const std::size_t buffer = best->second;
  free_.erase(best);
  sizes_[buffer] = std::max(sizes_[buffer], bytes);
  return buffer;
}

}  // namespace pleach::tensor::detail
