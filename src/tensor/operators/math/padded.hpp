#pragma once

#include "tensor/operators/math/window.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace pleach::tensor::operators {

/// A layout for a copy of a plane, in which a window meets no edges and takes no strides: each tap
/// of each output reads at the sum of an offset for the tap and one for the output, and outputs
/// that are neighbours in a row have neighbouring offsets. So vectors can read it. Rows run along
/// the last axis that has several outputs, which is innermost in the copy.
///
/// Each axis is cut into *strips*, which each hold every `stride`th element from some start, with
/// zeros for padding. There is a strip for each remainder of the stride, or if that takes more
/// room, for each tap.
class PaddedLayout {
 public:
  /// At most a vector of outputs with neighbouring offsets.
  struct Chunk {
    std::int64_t offset;
    std::int64_t output;
  };

  /// The window's input must not be empty.
  PaddedLayout(const Window& window, Results& out);

  /// What `size()` would be, which may be more than an integer holds.
  static double size_for(const Window& window);

  /// The elements in the copy of one plane.
  std::int64_t size() const { return size_; }

  /// The offset of each tap.
  std::span<const std::int64_t> taps() const { return taps_; }

  /// Zeros for `planes` copies side by side, and for a vector that starts at their last element.
  template <class T>
  T* room(std::int64_t planes, Results& out) const;

  /// Copies a plane into such room, and leaves the padding as it is.
  template <class T>
  void copy(const T* plane, T* to) const;

  /// Cuts `count` outputs from `first` on into chunks of at most `lanes`, in order, and numbers
  /// them from 0. There must be room for `most_chunks`.
  std::span<const Chunk> chunks(std::int64_t first, std::int64_t count, std::int64_t lanes,
                                Chunk* room) const;

  /// The most chunks that `count` neighbouring outputs can take.
  std::int64_t most_chunks(std::int64_t count, std::int64_t lanes) const;

 private:
  // Elements of a plane that lie `stride_` apart, and become neighbours.
  struct Move {
    std::int64_t from;
    std::int64_t to;
    std::int64_t count;
  };
  class Strips;

  std::int64_t size_;
  std::int64_t stride_ = 1;
  std::int64_t width_;  // of a row of outputs
  std::span<std::int64_t> taps_;
  std::span<std::int64_t> rows_;  // the offset of the first output of each
  std::span<Move> moves_;
};

}  // namespace pleach::tensor::operators
