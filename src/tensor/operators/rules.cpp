#include "tensor/operators/rules.hpp"

#include <algorithm>
#include <string>

namespace pleach::tensor::operators {
namespace {

Dimension broadcast(const Dimension& a, const Dimension& b) {
  if (a == b || fixed(b) == 1) return a;
  if (fixed(a) == 1) return b;
  if (differ(a, b)) throw Error("the shapes do not broadcast");
  // A dimension that is not fixed can only turn out to be 1 or the size of one that is.
  if (fixed(a)) return a;
  if (fixed(b)) return b;
  return Unknown{};
}

}  // namespace

Dimensions broadcast(const Dimensions& a, const Dimensions& b) {
  Dimensions result = a.size() >= b.size() ? a : b;
  const Dimensions& shorter = a.size() >= b.size() ? b : a;
  std::transform(shorter.rbegin(), shorter.rend(), result.rbegin(), result.rbegin(),
                 [](const Dimension& x, const Dimension& y) { return broadcast(x, y); });
  return result;
}

std::size_t axis_index(std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) {
    throw Error("axis " + std::to_string(axis) + " is out of range for rank " +
                std::to_string(rank));
  }
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

std::size_t stated_axis(const Operands& in) {
  return axis_index(in.get<std::int64_t>("axis"), in.type(0).shape.size());
}

void check_among(ElementType element, std::initializer_list<ElementType> allowed,
                 const std::string& what) {
  if (std::count(allowed.begin(), allowed.end(), element) == 0) {
    throw Error(what + " must be one of " + support::joined(allowed, name_of));
  }
}

void check_list(const Type& type, std::string_view what) {
  if (type.element != ElementType::int64 || (type.ranked && type.shape.size() != 1)) {
    throw Error(std::string{what} + " must be a vector of int64");
  }
}

ElementType element_named(std::int64_t number, std::string_view what) {
  const auto type = static_cast<ElementType>(number & 0xff);
  if (static_cast<std::int64_t>(type) != number || name_of(type) == "unknown") {
    throw Error(std::string{what} + " element type " + std::to_string(number) +
                " is not supported");
  }
  return type;
}

bool flag(const Operands& in, std::string_view name) {
  const std::int64_t value = in.get<std::int64_t>(name);
  if (value != 0 && value != 1) {
    throw Error(std::string{name} + " must be 0 or 1, not " + std::to_string(value));
  }
  return value == 1;
}

}  // namespace pleach::tensor::operators
