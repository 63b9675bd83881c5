// Operators that build nodes, so that a language can be written in C++ as it reads.
#pragma once

#include <pleach/node/factory.hpp>

namespace pleach::detail {

// A macro cannot tell the name of a type from that of a function, but overloading can.
template <class T, class... Members>
Ref<T> make_with(Factory& nodes, const Members&... members) {
  return nodes.make<T>(members...);
}
template <auto Function, class... Members>
auto make_with(Factory& nodes, const Members&... members) {
  return Function(nodes, members...);
}

}  // namespace pleach::detail

/// Defines the operator or function `name` for two of `Handle`, and for one of them with a `Value`
/// on either side. It returns a `Handle` to a `Node`, which is made of any further arguments and
/// then the two operands. A `Value` first becomes a `Constant` node, in the same factory.
///
///     PLEACH_BINARY_OPERATOR(operator+, Expr, int, Num, Binary, '+');
///
/// Write it at namespace scope, after the `PLEACH_FIELDS` of both node types. In place of either
/// type it takes a function, which is called with the factory and the same members. Each overload
/// throws as `Factory::make` does. A `bool` operand is refused unless that is the `Value`, since it
/// is most likely the result of `==` on handles.
// clang-format off
#define PLEACH_BINARY_OPERATOR(name, Handle, Value, Constant, Node, ...)                           \
  [[maybe_unused]] inline Handle name(const Handle& pleach_a, const Handle& pleach_b) {            \
    return ::pleach::detail::make_with<Node>(pleach_a.factory() __VA_OPT__(,) __VA_ARGS__,         \
                                             pleach_a, pleach_b);                                  \
  }                                                                                                \
  [[maybe_unused]] inline Handle name(const Handle& pleach_a, Value pleach_b) {                    \
    const Handle pleach_made = ::pleach::detail::make_with<Constant>(pleach_a.factory(), pleach_b);\
    return name(pleach_a, pleach_made);                                                            \
  }                                                                                                \
  [[maybe_unused]] inline Handle name(Value pleach_a, const Handle& pleach_b) {                    \
    const Handle pleach_made = ::pleach::detail::make_with<Constant>(pleach_b.factory(), pleach_a);\
    return name(pleach_made, pleach_b);                                                            \
  }                                                                                                \
  Handle name(const Handle&, ::std::same_as<bool> auto) = delete; /* `==` builds no node. */       \
  Handle name(::std::same_as<bool> auto, const Handle&) = delete  /* `==` builds no node. */
// clang-format on
