#pragma once

#include "support/errors.hpp"
#include "tensor/call.hpp"
#include "tensor/operators/rules.hpp"
#include "tensor/widening.hpp"

#include <algorithm>
#include <array>
#include <string>

// Checks for operators whose inputs are optional or of several element types.

namespace pleach::tensor::operators {

/// The element types that a kernel computes in. Its operator also takes those that widen to them.
template <Element... Ts>
struct OneOf {
  /// Checks the element type of one input, which errors call `what`.
  static ElementType check(const Type& type, const char* what) {
    if (((widened(type.element) == element_type_of<Ts>) || ...)) return type.element;
    throw Error(std::string{what} + " must be one of " +
                support::joined(std::array{element_type_of<Ts>...}, name_of) +
                ", or a narrower one of that kind");
  }

  /// The element type that the inputs share. Those from `required` on may be left out.
  static ElementType check(const Operands& in, std::size_t required = 1) {
    for (std::size_t index = 1; index < in.size(); ++index) {
      if ((index < required || in.given(index)) && in.type(index).element != in.type(0).element) {
        throw Error("the element types differ");
      }
    }
    return check(in.type(0), "the element type");
  }

  /// Calls `kernel(T{})` for the `T` that an input holds.
  template <class Kernel>
  static void dispatch(const Type& type, const Kernel& kernel) {
    ((type.element == element_type_of<Ts> ? kernel(Ts{}) : void()), ...);
  }
};

using Reals = OneOf<float, double>;
using Signed = OneOf<float, double, std::int32_t, std::int64_t>;
using Numbers = OneOf<float, double, std::int32_t, std::int64_t, std::uint8_t>;
using Whole = OneOf<std::int32_t, std::int64_t, std::uint8_t>;
using Comparable = OneOf<float, double, std::int32_t, std::int64_t, std::uint8_t, bool>;

/// The dimensions of a type that must have `rank` of them if the operation is to succeed.
inline Dimensions shape_or_unknown(const Type& type, std::size_t rank) {
  return type.ranked ? type.shape : Dimensions(rank);
}

/// Checks that an input, which errors call `what`, broadcasts to `shape` without enlarging it.
inline void check_stretches(const Type& type, const Dimensions& shape, const char* what) {
  const auto fits = [](const Dimension& from, const Dimension& to) {
    return fixed(from) == 1 || !differ(from, to);
  };
  if (type.shape.size() > shape.size() ||
      !std::equal(type.shape.rbegin(), type.shape.rend(), shape.rbegin(), fits)) {
    throw Error(std::string{what} + " does not broadcast to the shape of the result");
  }
}

/// A tensor seen as having three axes: those before some neighbouring axes, them, and those after.
struct AroundAxes {
  AroundAxes(const Shape& shape, std::size_t first, std::size_t last)
      : outer{count_between(shape, 0, first)},
        size{count_between(shape, first, last)},
        inner{count_between(shape, last, shape.size())} {}

  std::int64_t outer;
  std::int64_t size;
  std::int64_t inner;
};

/// What `Choose` gives of no elements, in the first input's own type, which is computed in `T`.
template <class Choose, class T>
T extreme_of_none(const Operands& in) {
  return dispatch_any(detail::Call::unwidened(in).type(0).element, []<class Own>(Own) {
    return static_cast<T>(
        Choose::template identity<std::conditional_t<std::is_integral_v<Own>, Own, T>>());
  });
}

}  // namespace pleach::tensor::operators
