#pragma once

#include <pleach/tensor/operator.hpp>

#include "support/errors.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What type rules and kernels have in common. Each check throws `Error`.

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

/// Whether two shapes may turn out to be the same.
inline bool may_agree(const Dimensions& a, const Dimensions& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), std::not_fn(differ));
}

/// Whether a type may be that of a scalar, which exporters often write as a vector of one.
inline bool may_be_single(const Type& type) {
  return type.shape.empty() || may_agree(type.shape, {1});
}

/// The number of elements under the axes of a tensor from `first` up to `last`.
inline std::int64_t count_between(const Shape& shape, std::size_t first, std::size_t last) {
  std::int64_t count = 1;
  for (std::size_t axis = first; axis < last; ++axis) count *= shape[axis];
  return count;
}

/// How many elements apart two neighbours along an axis are.
inline std::int64_t stride(const Shape& shape, std::size_t axis) {
  return count_between(shape, axis + 1, shape.size());
}

/// The shape to which NumPy would stretch both.
Dimensions broadcast(const Dimensions& a, const Dimensions& b);

/// The position of `axis` among `rank` axes; a negative one counts from the end.
std::size_t axis_index(std::int64_t axis, std::size_t rank);

/// The same for the attribute `axis`, among the axes of the first input, which must have a rank.
std::size_t stated_axis(const Operands& in);

/// Checks that an input, which errors call `what`, has just one of these element types.
void check_among(ElementType element, std::initializer_list<ElementType> allowed,
                 const std::string& what);

/// Checks that an input, which errors call `what`, is a vector of int64.
void check_list(const Type& type, std::string_view what);

/// The element type that has this number in ONNX. An error starts with `what`.
ElementType element_named(std::int64_t number, std::string_view what);

/// An integer attribute that must be 0 or 1.
bool flag(const Operands& in, std::string_view name);

/// The position among `names` of the string attribute `name`, as an enumerator.
template <class Enum>
Enum named_option(const Operands& in, std::string_view name,
                  std::initializer_list<std::string_view> names) {
  const std::string& value = in.get<std::string>(name);
  const auto* found = std::find(names.begin(), names.end(), value);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  throw Error(std::string{name} + " must be one of " +
              support::joined(names, [](std::string_view each) { return each; }) + ", not " +
              to_text(value));
}

}  // namespace pleach::tensor::operators
