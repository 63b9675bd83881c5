#include <pleach/tensor/type.hpp>

#include "support/errors.hpp"

#include <algorithm>
#include <utility>

namespace pleach::tensor {
namespace {

std::string dimension_text(const Dimension& dimension) {
  if (const auto* size = std::get_if<std::int64_t>(&dimension)) return std::to_string(*size);
  if (const auto* named = std::get_if<Symbolic>(&dimension)) return printable(named->symbol->name);
  return "?";
}

}  // namespace

Dimension symbol(Factory& nodes, std::string name) {
  return Symbolic{nodes.make<Symbol>(std::move(name))};
}

Type type_of(const Tensor& value) {
  return {value.element_type(), {value.shape().begin(), value.shape().end()}};
}

bool fits(const Tensor& value, const Type& type) noexcept {
  return fits(value.element_type(), value.shape(), type);
}

bool fits(ElementType element, const Shape& shape, const Type& type) noexcept {
  const auto allows = [](const Dimension& dimension, std::int64_t size) {
    const auto* fixed = std::get_if<std::int64_t>(&dimension);
    return fixed == nullptr || *fixed == size;
  };
  return element == type.element &&
         (!type.ranked ||
          std::equal(type.shape.begin(), type.shape.end(), shape.begin(), shape.end(), allows));
}

std::optional<Shape> fixed_shape(const Type& type) {
  if (!type.ranked) return std::nullopt;
  Shape shape;
  shape.reserve(type.shape.size());
  for (const Dimension& dimension : type.shape) {
    const auto* size = std::get_if<std::int64_t>(&dimension);
    if (size == nullptr) return std::nullopt;
    shape.push_back(*size);
  }
  return shape;
}

std::string to_string(const Type& type) {
  const std::string shape = type.ranked ? support::joined(type.shape, dimension_text) : "...";
  return std::string{name_of(type.element)} + '[' + shape + ']';
}

}  // namespace pleach::tensor
