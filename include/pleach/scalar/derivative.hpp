#pragma once

#include <pleach/node/match.hpp>
#include <pleach/query/query.hpp>
#include <pleach/scalar/detail/operators.hpp>

namespace pleach::scalar {

namespace detail {

inline Expr derivative(Query& q, const Expr& e, const Expr& x);
inline Expr steady(Query& q, const Expr& e, const Expr& x);

// Where `y` does not vary, given where its operands do not.
template <class = void>
Expr steady_where(const Expr& y, const Binary& n, const Expr& a, const Expr& b) {
  switch (n.op) {
    case BinaryOp::multiply:
      return any(both(a, any(b, equals(n.lhs, 0))), both(b, equals(n.rhs, 0)));
    case BinaryOp::divide:
      return both(a, any(b, equals(n.lhs, 0)));
    case BinaryOp::pow:
      return any(both(a, any(b, any(equals(n.lhs, 1), both(equals(n.lhs, 0), n.rhs > 0)))),
                 both(b, equals(n.rhs, 0)));
    case BinaryOp::min:
    case BinaryOp::max:
      return either(equal(n.lhs, n.rhs), both(a, b), either(equal(y, n.lhs), a, b));
    default:
      return both(a, b);
  }
}

template <class>
Expr find_steady(Query& q, const Expr& e, const Expr& x) {
  if (is_literal(q.get<derivative>(e, x), 0)) {
    return beside(e, 1);
  }
  const auto of = [&](const Expr& part) -> Expr { return q.get<steady>(part, x); };
  return match(
      e, [&](const Unary& n) { return of(n.operand); },
      [&](const Binary& n) {
        const Expr a = of(n.lhs);
        return steady_where(e, n, a, of(n.rhs));
      },
      [&](const Select& n) {
        const Expr if_true = of(n.if_true);
        return either(n.condition, if_true, of(n.if_false));
      },
      [&](const Expr&) { return beside(e, 0); });
}

template <class>
Expr find_derivative(Query& q, const Expr& e, const Expr& x) {
  if (!is<Variable>(x)) {
    throw Error{"cannot differentiate by " + to_text(x) +
                "; pass an expression made by `variable`"};
  }
  const Steady is_steady = [&](const Expr& part) { return q.get<steady>(part, x); };
  return match(
      e, [&](const Literal&) { return literal(q.factory(), 0); },
      [&](const Variable&) { return literal(q.factory(), e == x ? 1 : 0); },
      [&](const Unary& n) {
        const Expr& dx = q.get<derivative>(n.operand, x);
        return is_literal(dx, 0) ? dx : lookup(n.op).differentiate({e, n.operand, dx, is_steady});
      },
      [&](const Binary& n) {
        const BinaryTerms terms{
            e, n.lhs, n.rhs, q.get<derivative>(n.lhs, x), q.get<derivative>(n.rhs, x), is_steady};
        const bool flat = is_literal(terms.da, 0) && is_literal(terms.db, 0);
        return flat ? terms.da : lookup(n.op).differentiate(terms);
      },
      [&](const Select& n) {
        const Expr& if_true = q.get<derivative>(n.if_true, x);
        return choose(n.condition, if_true, q.get<derivative>(n.if_false, x));
      });
}

// A query is a plain function. As the friend of a template, it is compiled only where it is used.
template <class Later>
class Differentiation {
  friend Expr steady(Query& q, const Expr& e, const Expr& x) { return find_steady<Later>(q, e, x); }
  friend Expr derivative(Query& q, const Expr& e, const Expr& x) {
    return find_derivative<Later>(q, e, x);
  }
};
static_assert(std::is_empty_v<Differentiation<void>>);  // This defines the friends.

}  // namespace detail

/// The query for the derivative of `e` by the input `x`, as an expression:
/// `engine.get<derivative>(e, x)`. It makes a few nodes for each distinct node of `e`. A comparison
/// has slope 0, as has `abs` at 0; `select`, `min` and `max` have that of the operand which they
/// pick, or at a tie the mean of both. A flat branch has slope 0 whatever is around it. Throws
/// `Error` if `x` is not an input.
using detail::derivative;

}  // namespace pleach::scalar
