#pragma once

#include <pleach/tensor/operator.hpp>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

// What type rules have in common. Each check throws `Error`.

namespace pleach::tensor::operators {

using Dimensions = std::vector<Dimension>;

/// The element type that all the inputs share, which must be one of `allowed`.
ElementType common_element(const Operands& in, std::initializer_list<ElementType> allowed);

/// The element types that an operator takes: one list for both its type rule and its kernel.
template <Element... Ts>
struct Elements {
  static ElementType check(const Operands& in) {
    return common_element(in, {element_type_of<Ts>...});
  }

  /// Calls `kernel(T{})` for the `T` that the first input holds.
  template <class Kernel>
  static void dispatch(const Operands& in, const Kernel& kernel) {
    ((in.type(0).element == element_type_of<Ts> ? kernel(Ts{}) : void()), ...);
  }
};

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

/// Checks that an input, which errors call `what`, is a vector of int64.
void check_list(const Type& type, std::string_view what);

/// The element type that has this number in ONNX. An error starts with `what`.
ElementType element_named(std::int64_t number, std::string_view what);

/// An integer attribute that must be 0 or 1.
bool flag(const Operands& in, std::string_view name);

}  // namespace pleach::tensor::operators
