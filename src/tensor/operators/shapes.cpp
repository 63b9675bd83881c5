#include "tensor/operators/shapes.hpp"

#include <algorithm>
#include <string>

namespace pleach::tensor::operators {

std::int64_t checked_extent(std::int64_t size) {
  if (size < 0) throw Error("the size " + std::to_string(size) + " is negative");
  if (size > max_extent) throw Error("the size " + std::to_string(size) + " is too large");
  return size;
}

std::int64_t checked_extent(double size) {
  if (size >= 0 && size <= static_cast<double>(max_extent)) return static_cast<std::int64_t>(size);
  throw Error("the size " + to_text(size) + " is out of range");
}

std::optional<std::int64_t> extent(const Dimension& dimension) {
  const std::optional<std::int64_t> size = fixed(dimension);
  return size ? std::optional{checked_extent(*size)} : std::nullopt;
}

std::size_t checked_rank(std::size_t rank) {
  if (rank > max_axes) throw Error("a tensor has at most 64 axes, not " + std::to_string(rank));
  return rank;
}

Dimension product_of(std::span<const Dimension> dimensions) {
  Shape sizes;
  Dimensions open;
  for (const Dimension& dimension : dimensions) {
    fixed(dimension) ? sizes.push_back(*fixed(dimension)) : open.push_back(dimension);
  }
  const std::int64_t count = element_count(sizes);
  if (open.empty() || count == 0) return count;
  return open.size() == 1 && count == 1 ? open.front() : Unknown{};
}

void check_single(const Type& type, std::string_view what) {
  const auto is_not_one = [](const Dimension& dimension) { return differ(dimension, 1); };
  if (std::any_of(type.shape.begin(), type.shape.end(), is_not_one)) {
    throw Error(std::string{what} + " must have one element");
  }
}

void check_shape(const Type& type, const Dimensions& shape, std::string_view what) {
  if (type.ranked && !may_agree(shape, type.shape)) {
    throw Error(std::string{what} + " must be " + to_string(Type{type.element, shape}));
  }
}

void check_index_type(const Type& type, std::string_view what) {
  if (type.element != ElementType::int32 && type.element != ElementType::int64) {
    throw Error(std::string{what} + " must be int32 or int64");
  }
}

void refuse_index(std::int64_t index, std::int64_t size) {
  throw Error("index " + std::to_string(index) + " is out of range for an axis of size " +
              std::to_string(size));
}

void check_index_list(const Type& type, std::string_view what) {
  if ((type.element != ElementType::int32 && type.element != ElementType::int64) ||
      (type.ranked && type.shape.size() != 1)) {
    throw Error(std::string{what} + " must be a vector of int32 or int64");
  }
}

std::optional<std::size_t> list_length(const Type& type) {
  const std::optional<std::int64_t> length = type.ranked ? extent(type.shape[0]) : std::nullopt;
  if (!length) return std::nullopt;
  if (static_cast<std::size_t>(*length) > 2 * max_axes) {
    throw Error("a list of " + std::to_string(*length) +
                " is too long: a tensor has at most 64 axes");
  }
  return static_cast<std::size_t>(*length);
}

std::optional<Dimensions> list_entries(const Operands& in, std::size_t index) {
  const std::optional<std::size_t> length = list_length(in.type(index));
  if (!length) return std::nullopt;
  if (!in.known(index)) return in.at(index).elements.value_or(Dimensions(*length));
  const Indices list{in[index]};
  Dimensions entries(list.size());
  for (std::size_t at = 0; at < list.size(); ++at) entries[at] = list[at];
  return entries;
}

Indices::Indices(const Tensor& tensor) {
  if (tensor.element_type() == ElementType::int32) {
    narrow_ = tensor.elements<std::int32_t>();
  } else {
    wide_ = tensor.elements<std::int64_t>();
  }
}

AxisList::AxisList(std::size_t count, std::size_t rank) {
  for (std::size_t axis = 0; axis < count; ++axis) add(static_cast<std::int64_t>(axis), rank);
}

AxisList::AxisList(const Indices& axes, std::size_t rank) {
  for (std::size_t at = 0; at < axes.size(); ++at) add(axes[at], rank);
}

void AxisList::add(std::int64_t axis, std::size_t rank) {
  const std::size_t index = axis_index(axis, checked_rank(rank));
  if (contains(index)) throw Error("axis " + std::to_string(index) + " is listed twice");
  members_ |= std::uint64_t{1} << index;
  axes_[size_++] = static_cast<std::uint8_t>(index);
}

}  // namespace pleach::tensor::operators
