#pragma once

#include <pleach/node.hpp>
#include <pleach/tensor/tensor.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace pleach::tensor {

/// The node that names a size, such as a batch size. It is a variable, so that two programs can
/// be alike under different names.
struct Symbol {
  std::string name;  ///< As a model spells it, such as `batch`.
};
PLEACH_FIELDS(Symbol, variable(name));

/// A dimension that is known by name, and defined where it is first mentioned.
struct Symbolic {
  Ref<Symbol> symbol;  ///< Dimensions with one symbol have one size.

  friend bool operator==(const Symbolic&, const Symbolic&) = default;
};
PLEACH_FIELDS(Symbolic, def(symbol));

/// A dimension of which nothing is known.
struct Unknown {
  friend bool operator==(const Unknown&, const Unknown&) = default;
};
PLEACH_FIELDS(Unknown);

/// What is known of the size of one axis.
using Dimension = std::variant<Unknown, std::int64_t, Symbolic>;

/// What is known of a tensor before it is computed: `Type{ElementType::float32, {Unknown{}, 3}}`.
struct Type {
  ElementType element = ElementType::float32;  ///< The type of each element.
  std::vector<Dimension> shape = {};           ///< A dimension for each axis.
  /// False when even the number of axes is unknown; `shape` is then empty.
  bool ranked = true;

  friend bool operator==(const Type&, const Type&) = default;
};
PLEACH_FIELDS(Type, element, shape, ranked);

/// The dimension called `name`. Costs and throws as `Factory::make` does.
Dimension symbol(Factory& nodes, std::string name);

/// The type of `value`, with every dimension fixed. O(rank).
Type type_of(const Tensor& value);

/// Whether `value` has the type's element type, rank and fixed dimensions. O(rank).
bool fits(const Tensor& value, const Type& type) noexcept;

/// The same for any tensor of this element type and shape.
bool fits(ElementType element, const Shape& shape, const Type& type) noexcept;

/// The type's shape, if it has a rank and every dimension is fixed. O(rank).
std::optional<Shape> fixed_shape(const Type& type);

/// The type as `float32[N, ?, 3]`, or as `float32[...]` if it has no rank. O(rank).
std::string to_string(const Type& type);

}  // namespace pleach::tensor
