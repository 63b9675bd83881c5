#pragma once

#include <pleach/scalar/derivative.hpp>
// What the definitions need.
#include <pleach/scalar/detail/operators.hpp>

namespace pleach::scalar::detail {

// Where `y` does not vary, given where its operands do not.
inline Expr steady_where(const Expr& y, const Binary& n, const Expr& a, const Expr& b) {
  if (n.op == BinaryOp::min || n.op == BinaryOp::max) {
    return either(equal(n.lhs, n.rhs), both(a, b), either(equal(y, n.lhs), a, b));
  }
  const auto [lhs_matters, rhs_matters] = where_operands_matter(n);
  return any(both(a, any(b, equals(rhs_matters, 0))), both(b, equals(lhs_matters, 0)));
}

PLEACH_DETAIL_DEFINE Expr find_steady(Query& q, const Expr& e, const Expr& x, Asking ask) {
  if (is_literal(ask.derivative(q, e, x), 0)) {
    return beside(e, 1);
  }
  const auto of = [&](const Expr& part) -> Expr { return ask.steady(q, part, x); };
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

PLEACH_DETAIL_DEFINE Expr find_derivative(Query& q, const Expr& e, const Expr& x, Asking ask) {
  require_variable(x, q.factory());
  const Steady is_steady = [&](const Expr& part) { return ask.steady(q, part, x); };
  return match(
      e, [&](const Literal&) { return literal(q.factory(), 0); },
      [&](const Variable&) { return literal(q.factory(), e == x ? 1 : 0); },
      [&](const Unary& n) {
        if (lookup(n.op).differentiate == nullptr) {
          return literal(q.factory(), 0);
        }
        const Expr& dx = ask.derivative(q, n.operand, x);
        return is_literal(dx, 0) ? dx : lookup(n.op).differentiate({e, n.operand, dx, is_steady});
      },
      [&](const Binary& n) {
        if (lookup(n.op).differentiate == nullptr) {
          return literal(q.factory(), 0);
        }
        const BinaryTerms terms{
            e, n.lhs, n.rhs, ask.derivative(q, n.lhs, x), ask.derivative(q, n.rhs, x), is_steady};
        const bool flat = is_literal(terms.da, 0) && is_literal(terms.db, 0);
        return flat ? terms.da : lookup(n.op).differentiate(terms);
      },
      [&](const Select& n) {
        const Expr& if_true = ask.derivative(q, n.if_true, x);
        return choose(n.condition, if_true, ask.derivative(q, n.if_false, x));
      });
}

}  // namespace pleach::scalar::detail
