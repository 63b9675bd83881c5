#pragma once

#include "tensor/operators/rules.hpp"
#include "tensor/widening.hpp"

#include <array>
#include <span>

// Sizes, and the lists of sizes and axes that operators take. Each check throws `Error`.

namespace pleach::tensor::operators {

/// No tensor exceeds these, so a few sizes can be added without overflow.
inline constexpr std::size_t max_axes = 64;
inline constexpr std::int64_t max_extent = std::int64_t{1} << 56;

/// The most inputs or outputs of an operator that takes any number.
inline constexpr std::size_t max_parts = 1 << 20;

/// Returns `size`, which must be one that an axis can have.
std::int64_t checked_extent(std::int64_t size);

/// The same for a whole number in floating point.
std::int64_t checked_extent(double size);

/// The size of a dimension, if it is fixed. A type may claim any number, so it is checked.
std::optional<std::int64_t> extent(const Dimension& dimension);

/// Returns `rank`, which must be one that a tensor can have.
std::size_t checked_rank(std::size_t rank);

/// A type of which only the element and the rank are known.
inline Type with_rank(ElementType element, std::size_t rank) {
  return {element, Dimensions(checked_rank(rank))};
}

/// What is known of the number of elements under these axes.
Dimension product_of(std::span<const Dimension> dimensions);

/// Checks that an input, which errors call `what`, may have exactly one element.
void check_single(const Type& type, std::string_view what);

/// Checks that an input may have this shape.
void check_shape(const Type& type, const Dimensions& shape, std::string_view what);

/// Checks that an input holds int32 or int64.
void check_index_type(const Type& type, std::string_view what);

[[noreturn]] void refuse_index(std::int64_t index, std::int64_t size);

/// The place along an axis of this size. A negative index counts from the end.
inline std::int64_t checked_index(std::int64_t index, std::int64_t size) {
  if (index < -size || index >= size) refuse_index(index, size);
  return index < 0 ? index + size : index;
}

/// Checks that an input is a vector of int32 or int64.
void check_index_list(const Type& type, std::string_view what);

/// The length of an input that is a vector, if it is fixed. It may be at most two for each axis.
std::optional<std::size_t> list_length(const Type& type);

/// What is known of each element of a vector of integers, if its length is.
std::optional<Dimensions> list_entries(const Operands& in, std::size_t index);

/// An element of a tensor of float32 or float64.
inline double real_at(const Tensor& values, std::int64_t index) {
  if (values.element_type() == ElementType::float32) return values.elements<float>()[index];
  return values.elements<double>()[index];
}

/// The elements of a tensor of int32 or int64, which must outlive this.
class Indices {
 public:
  explicit Indices(const Tensor& tensor);
  explicit Indices(const Integers& list) : wide_{list} {}

  std::size_t size() const { return narrow_.size() + wide_.size(); }
  std::int64_t operator[](std::size_t at) const { return wide_.empty() ? narrow_[at] : wide_[at]; }

 private:
  std::span<const std::int32_t> narrow_;
  std::span<const std::int64_t> wide_;
};

/// Which of `rank` axes an operator works on, in the order of its other lists.
class AxisList {
 public:
  /// The first `count` axes.
  AxisList(std::size_t count, std::size_t rank);

  /// The axes listed, none of them twice. A negative one counts from the end.
  AxisList(const Indices& axes, std::size_t rank);

  std::size_t size() const { return size_; }
  std::size_t operator[](std::size_t at) const { return axes_[at]; }
  bool contains(std::size_t axis) const { return (members_ >> axis & 1U) != 0; }

 private:
  void add(std::int64_t axis, std::size_t rank);

  std::array<std::uint8_t, max_axes> axes_{};
  std::size_t size_ = 0;
  std::uint64_t members_ = 0;
};

}  // namespace pleach::tensor::operators
