#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace pleach::tensor::detail {

/// Decides which values share a buffer. It is told of each value as a run would make and drop it.
class Buffers {
 public:
  /// The number of a buffer for `bytes`: the smallest free one that is large enough, or else the
  /// largest free one, grown. O(log buffers).
  std::size_t take(std::size_t bytes);

  void give_back(std::size_t buffer) { free_.emplace(sizes_[buffer], buffer); }

  const std::vector<std::size_t>& sizes() const { return sizes_; }

 private:
  std::vector<std::size_t> sizes_;
  std::multimap<std::size_t, std::size_t> free_;
};

}  // namespace pleach::tensor::detail
