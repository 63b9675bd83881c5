#pragma once

#include <pleach/node/match.hpp>
#include <pleach/query/query.hpp>
#include <pleach/scalar/detail/operators.hpp>

namespace pleach::scalar {

namespace detail {

inline Expr derivative(Query& q, const Expr& e, const Expr& x);

// A query is a plain function. As the friend of a template, it is compiled only where it is used.
template <class>
class Differentiation {
  friend Expr derivative(Query& q, const Expr& e, const Expr& x) {
    if (!is<Variable>(x)) {
      throw Error{"cannot differentiate by " + to_text(x) +
                  "; pass an expression made by `variable`"};
    }
    return match(
        e, [&](const Literal&) { return literal(q.factory(), 0); },
        [&](const Variable&) { return literal(q.factory(), e == x ? 1 : 0); },
        [&](const Unary& n) {
          const Expr& dx = q.get<derivative>(n.operand, x);
          return is_literal(dx, 0) ? dx : lookup(n.op).differentiate({e, n.operand, dx});
        },
        [&](const Binary& n) {
          const BinaryTerms terms{e, n.lhs, n.rhs, q.get<derivative>(n.lhs, x),
                                  q.get<derivative>(n.rhs, x)};
          const bool flat = is_literal(terms.da, 0) && is_literal(terms.db, 0);
          return flat ? terms.da : lookup(n.op).differentiate(terms);
        },
        [&](const Select& n) {
          const Expr& if_true = q.get<derivative>(n.if_true, x);
          return either(n.condition, if_true, q.get<derivative>(n.if_false, x));
        });
  }
};
static_assert(std::is_empty_v<Differentiation<void>>);  // This defines the friend.

}  // namespace detail

/// The query for the derivative of `e` by the input `x`, as an expression:
/// `engine.get<derivative>(e, x)`. It makes a few nodes for each distinct node of `e`. A comparison
/// has slope 0, as has `abs` at 0; `select`, `min` and `max` have that of the operand which they
/// pick. Throws `Error` if `x` is not an input.
using detail::derivative;

}  // namespace pleach::scalar
