#pragma once

#include <pleach/node/match.hpp>
#include <pleach/query/query.hpp>
#include <pleach/scalar/expr.hpp>

namespace pleach::scalar {

namespace detail {

// The two queries, as the caller has them. An engine knows a query by its address, and a shared
// library's own copy would have another.
struct Asking {
  const Expr& (*derivative)(Query&, const Expr& e, const Expr& x);
  const Expr& (*steady)(Query&, const Expr& e, const Expr& x);
};

template <auto F>
const Expr& ask_for(Query& q, const Expr& e, const Expr& x) {
  return q.get<F>(e, x);
}

PLEACH_DETAIL_DECLARE Expr find_derivative(Query& q, const Expr& e, const Expr& x, Asking ask);
PLEACH_DETAIL_DECLARE Expr find_steady(Query& q, const Expr& e, const Expr& x, Asking ask);

inline Expr steady(Query& q, const Expr& e, const Expr& x);

inline Expr derivative(Query& q, const Expr& e, const Expr& x) {
  return find_derivative(q, e, x, {ask_for<derivative>, ask_for<steady>});
}

inline Expr steady(Query& q, const Expr& e, const Expr& x) {
  return find_steady(q, e, x, {ask_for<derivative>, ask_for<steady>});
}

}  // namespace detail

/// The query for the derivative of `e` by the input `x`, as an expression:
/// `engine.get<derivative>(e, x)`. It makes a few nodes for each distinct node of `e`. A comparison
/// has slope 0, as has `abs` at 0; `select`, `min` and `max` have that of the operand which they
/// pick, or at a tie the mean of both. A flat branch has slope 0 whatever is around it. Throws
/// `Error` if `x` is not an input.
using detail::derivative;

}  // namespace pleach::scalar

#if !defined(PLEACH_COMPILED)
#include <pleach/scalar/detail/compiled/derivative.hpp>
#endif
