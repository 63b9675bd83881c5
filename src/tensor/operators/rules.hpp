#pragma once

#include <pleach/tensor/operator.hpp>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What type rules have in common. Each check throws `Error`.

namespace pleach::tensor::operators {

using Dimensions = std::vector<Dimension>;

/// A type of which only the element is known.
inline Type unranked(ElementType element) { return {element, {}, false}; }

/// The size of a dimension, if it is fixed.
inline std::optional<std::int64_t> fixed(const Dimension& dimension) {
  const auto* size = std::get_if<std::int64_t>(&dimension);
  return size == nullptr ? std::nullopt : std::optional{*size};
}

/// Whether two dimensions are known to differ.
inline bool differ(const Dimension& a, const Dimension& b) {
  return fixed(a) && fixed(b) && a != b;
}

/// The shape to which NumPy would stretch both.
Dimensions broadcast(const Dimensions& a, const Dimensions& b);

/// The position of `axis` among `rank` axes; a negative one counts from the end.
std::size_t axis_index(std::int64_t axis, std::size_t rank);

/// Checks that an input, which errors call `what`, has just one of these element types.
void check_among(ElementType element, std::initializer_list<ElementType> allowed,
                 const std::string& what);

/// Checks that an input, which errors call `what`, is a vector of int64.
void check_list(const Type& type, std::string_view what);

/// The element type that has this number in ONNX. An error starts with `what`.
ElementType element_named(std::int64_t number, std::string_view what);

/// An integer attribute that must be 0 or 1.
bool flag(const Operands& in, std::string_view name);

}  // namespace pleach::tensor::operators
