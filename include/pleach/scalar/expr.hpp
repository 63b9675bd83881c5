// The nodes of the scalar DSL, and the operators and functions that build them. Each makes one
// node, and one more for a literal, in its operands' factory; it throws as `Factory::make` does.
#pragma once

#include <pleach/node/operators.hpp>
#include <pleach/scalar/operations.hpp>

namespace pleach::scalar {

struct Literal;
struct Variable;
struct Unary;
struct Binary;
struct Select;

/// A formula over doubles. It holds one of the five nodes below.
using Expr = Ref<Literal, Variable, Unary, Binary, Select>;

/// A number.
struct Literal {
  double value;  ///< Any double, NaN included.
};
PLEACH_FIELDS(Literal, value);

/// An input.
struct Variable {
  std::string name;  ///< Its key in `Feed` and `Formula`.
};
PLEACH_FIELDS(Variable, variable(name));

/// A function of one operand.
struct Unary {
  UnaryOp op;    ///< Which function.
  Expr operand;  ///< What it is applied to.
};
PLEACH_FIELDS(Unary, op, operand);

/// A function of two operands.
struct Binary {
  BinaryOp op;  ///< Which function.
  ///@{
  /// What it is applied to.
  Expr lhs, rhs;
  ///@}
};
PLEACH_FIELDS(Binary, op, lhs, rhs);

/// A choice between two formulas.
struct Select {
  ///@{
  /// It is worth `if_true` where `condition` is not zero, and otherwise `if_false`.
  Expr condition, if_true, if_false;
  ///@}
};
PLEACH_FIELDS(Select, condition, if_true, if_false);

/// The input with this name, whose value is the engine's `Feed` or `Formula` for it.
PLEACH_DETAIL_DECLARE Expr variable(Factory& nodes, std::string name);

/// A constant. Beside an expression, a plain number will do.
PLEACH_DETAIL_DECLARE Expr literal(Factory& nodes, double value);

namespace detail {

PLEACH_DETAIL_DECLARE Expr apply(UnaryOp op, const Expr& x);
PLEACH_DETAIL_DECLARE Expr apply(BinaryOp op, const Expr& a, const Expr& b);
PLEACH_DETAIL_DECLARE Expr make_select(const Expr& condition, const Expr& if_true,
                                       const Expr& if_false);

// The operators go through these, so that with `PLEACH_COMPILED` they generate no node's table.
inline Expr constant(Factory& nodes, double value) { return literal(nodes, value); }
inline Expr binary(Factory& /*nodes*/, BinaryOp op, const Expr& a, const Expr& b) {
  return apply(op, a, b);
}

inline const Expr& beside(const Expr& /*other*/, const Expr& operand) { return operand; }
inline Expr beside(const Expr& other, double operand) { return literal(other.factory(), operand); }

// An expression or a number. A `bool` is neither: it is most likely the result of `==` on handles.
template <class T>
concept Operand = std::is_convertible_v<T, Expr> ||
    (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>);

template <class A, class B>
concept Operands =
    Operand<A> && Operand<B> && !(std::is_arithmetic_v<A> && std::is_arithmetic_v<B>);

template <class A, class B>
Expr apply_to_operands(BinaryOp op, const A& a, const B& b) {
  if constexpr (std::is_arithmetic_v<A>) {
    return apply(op, beside(b, a), b);
  } else {
    return apply(op, a, beside(a, b));
  }
}

}  // namespace detail

#define PLEACH_SCALAR_UNARY(name, op) \
  inline Expr name(const Expr& x) { return detail::apply(UnaryOp::op, x); }

///@{
/// The formula for this function of `x`, as `<cmath>` has it.
PLEACH_SCALAR_UNARY(operator-, negate)
PLEACH_SCALAR_UNARY(abs, abs)
PLEACH_SCALAR_UNARY(sqrt, sqrt)
PLEACH_SCALAR_UNARY(exp, exp)
PLEACH_SCALAR_UNARY(log, log)
PLEACH_SCALAR_UNARY(sin, sin)
PLEACH_SCALAR_UNARY(cos, cos)
PLEACH_SCALAR_UNARY(tanh, tanh)
PLEACH_SCALAR_UNARY(erf, erf)
///@}

#undef PLEACH_SCALAR_UNARY

// As templates, these give way to a program's own function of the same name for `Expr`.
#define PLEACH_SCALAR_UNARY(name)               \
  template <class E = Expr>                     \
  Expr name(const std::type_identity_t<E>& x) { \
    return detail::apply(UnaryOp::name, x);     \
  }

///@{
/// The formula for this function of `x`, as `<cmath>` has it.
PLEACH_SCALAR_UNARY(tan)
PLEACH_SCALAR_UNARY(asin)
PLEACH_SCALAR_UNARY(acos)
PLEACH_SCALAR_UNARY(atan)
PLEACH_SCALAR_UNARY(sinh)
PLEACH_SCALAR_UNARY(cosh)
PLEACH_SCALAR_UNARY(log1p)
PLEACH_SCALAR_UNARY(expm1)
PLEACH_SCALAR_UNARY(log2)
PLEACH_SCALAR_UNARY(log10)
PLEACH_SCALAR_UNARY(floor)
PLEACH_SCALAR_UNARY(ceil)
PLEACH_SCALAR_UNARY(round)
PLEACH_SCALAR_UNARY(erfc)
///@}

/// 1 where `x` is zero, and otherwise 0.
PLEACH_SCALAR_UNARY(logical_not)

#undef PLEACH_SCALAR_UNARY

// These name `Expr` itself, so that they are preferred to a `std::min` or `std::max` in scope.
// clang-format off
#define PLEACH_SCALAR_BINARY(name, op) \
  PLEACH_BINARY_OPERATOR(name, Expr, double, detail::constant, detail::binary, BinaryOp::op); /* For `==`, use equal(a, b). */
// clang-format on

///@{
/// Either operand may be a number. `min` and `max` pass over a NaN, and put -0 below 0.
PLEACH_SCALAR_BINARY(operator+, add)
PLEACH_SCALAR_BINARY(operator-, subtract)
PLEACH_SCALAR_BINARY(operator*, multiply)
PLEACH_SCALAR_BINARY(operator/, divide)
PLEACH_SCALAR_BINARY(pow, pow)
PLEACH_SCALAR_BINARY(min, min)
PLEACH_SCALAR_BINARY(max, max)
///@}

///@{
/// A comparison is worth 1 or 0. Since `==` and `!=` say whether two handles are the same node, the
/// expressions for those are `equal` and `not_equal`.
PLEACH_SCALAR_BINARY(operator<, less)
PLEACH_SCALAR_BINARY(operator<=, less_equal)
PLEACH_SCALAR_BINARY(operator>, greater)
PLEACH_SCALAR_BINARY(operator>=, greater_equal)
PLEACH_SCALAR_BINARY(equal, equal)
PLEACH_SCALAR_BINARY(not_equal, not_equal)
///@}

#undef PLEACH_SCALAR_BINARY

#define PLEACH_SCALAR_BINARY(name)                                    \
  template <class A, class B>                                         \
  requires detail::Operands<A, B> Expr name(const A& a, const B& b) { \
    return detail::apply_to_operands(BinaryOp::name, a, b);           \
  }

///@{
/// As in `<cmath>`. Either operand may be a number.
PLEACH_SCALAR_BINARY(atan2)
PLEACH_SCALAR_BINARY(fmod)
PLEACH_SCALAR_BINARY(hypot)
///@}

///@{
/// 1 or 0, where all but zero is true. The second operand is evaluated only if it matters. C++'s
/// own `&&`, `||`, `!` and `?:` build no node: they test whether a handle is null.
PLEACH_SCALAR_BINARY(logical_and)
PLEACH_SCALAR_BINARY(logical_or)
///@}

#undef PLEACH_SCALAR_BINARY

/// Zero would pass for a null handle.
bool operator==(const Expr&, int) = delete;  // To compare values, use equal(a, b).

///@{
/// Makes `a` the handle of the longer formula.
Expr& operator+=(Expr& a, const detail::Operand auto& b) { return a = a + b; }
Expr& operator-=(Expr& a, const detail::Operand auto& b) { return a = a - b; }
Expr& operator*=(Expr& a, const detail::Operand auto& b) { return a = a * b; }
Expr& operator/=(Expr& a, const detail::Operand auto& b) { return a = a / b; }
///@}

/// `if_true` where `condition` is not zero, and otherwise `if_false`. Only that one is evaluated.
Expr select(const Expr& condition, const detail::Operand auto& if_true,
            const detail::Operand auto& if_false) {
  return detail::make_select(condition, detail::beside(condition, if_true),
                             detail::beside(condition, if_false));
}

}  // namespace pleach::scalar

#if !defined(PLEACH_COMPILED)
#include <pleach/scalar/detail/compiled/expr.hpp>
#endif
