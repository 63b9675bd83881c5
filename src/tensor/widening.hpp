#pragma once

#include <pleach/tensor/tensor.hpp>

#include <span>

// Kernels are written for six element types. Each of the others is computed in one of those.

namespace pleach::tensor {

/// float32 for a float of 16 bits, int32 or int64 for another integer, and otherwise `type`.
constexpr ElementType widened(ElementType type) {
  using enum ElementType;
  return type == float16 || type == bfloat16               ? float32
         : type == int8 || type == int16 || type == uint16 ? int32
         : type == uint32 || type == uint64                ? int64
                                                           : type;
}

constexpr bool is_floating(ElementType type) {
  return widened(type) == ElementType::float32 || type == ElementType::float64;
}

/// Writes the elements of `source` as a `type`, by the rules of Cast.
void convert(const Tensor& source, ElementType type, std::span<std::byte> target);

/// The same as a new tensor, or `source` if it has that type.
Tensor converted(const Tensor& source, ElementType type);

/// The elements as `T`s, for what only moves them. A `T` must have their size.
template <class T>
std::span<const T> raw(const Tensor& tensor) {
  return {reinterpret_cast<const T*>(tensor.bytes().data()), tensor.bytes().size() / sizeof(T)};
}
template <class T>
std::span<T> raw(std::span<std::byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// Calls `move(T{})` for the unsigned `T` that has the size of an element.
template <class Move>
void by_width(ElementType type, const Move& move) {
  const std::size_t width = byte_count(type, {});
  width == 1   ? move(std::uint8_t{})
  : width == 2 ? move(std::uint16_t{})
  : width == 4 ? move(std::uint32_t{})
               : move(std::uint64_t{});
}

}  // namespace pleach::tensor
