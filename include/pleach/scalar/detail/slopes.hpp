// Arithmetic on derivatives. A literal zero means "does not vary", and so absorbs anything, even an
// infinity. A slope that is such a zero only on some branches is kept as `select(varies, slope,
// 0)`, with all else inside, so that it absorbs there too.
#pragma once

#include <pleach/scalar/detail/ieee.hpp>
#include <pleach/scalar/expr.hpp>

namespace pleach::scalar::detail {

inline bool is_literal(const Expr& e, double value) {
  const auto constant = as<Literal>(e);
  return constant && rank(constant->value) == rank(value);
}

// `select`, with no choice that is already made.
inline Expr either(const Expr& condition, const Expr& a, const Expr& b) {
  if (is<Literal>(condition) || a == b) {
    return is_literal(condition, 0) ? b : a;
  }
  return select(condition, a, b);
}

// On conditions.
inline Expr both(const Expr& a, const Expr& b) {
  return a == b || is_literal(b, 1) ? a : either(a, b, beside(a, 0));
}
inline Expr any(const Expr& a, const Expr& b) {
  return a == b || is_literal(b, 0) ? a : either(a, beside(a, 1), b);
}
inline Expr equals(const Expr& e, double value) {
  return is<Literal>(e) ? beside(e, is_literal(e, value) ? 1 : 0) : equal(e, value);
}

struct Branched {
  Expr varies, slope;
};

inline Branched branched(const Expr& slope) {
  const auto choice = as<Select>(slope);
  if (choice && is_literal(choice->if_false, 0)) {
    return {choice->condition, choice->if_true};
  }
  if (choice && is_literal(choice->if_true, 0)) {
    return {equal(choice->condition, 0), choice->if_false};
  }
  return {beside(slope, is_literal(slope, 0) ? 0 : 1), slope};
}

// The slope of `select`.
inline Expr choose(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  const Branched a = branched(if_true);
  const Branched b = branched(if_false);
  if (is<Literal>(condition) || if_true == if_false ||
      (is<Literal>(a.varies) && is<Literal>(b.varies))) {
    return either(condition, if_true, if_false);
  }
  const Expr slope = is_literal(b.slope, 0)   ? a.slope
                     : is_literal(a.slope, 0) ? b.slope
                                              : either(condition, a.slope, b.slope);
  return either(either(condition, a.varies, b.varies), slope, beside(slope, 0));
}

// `change(slope)` where it varies.
template <class Change>
Expr where_it_varies(const Expr& slope, Change change) {
  if (!is<Select>(slope)) {
    return is_literal(slope, 0) ? slope : change(slope);
  }
  const Branched parts = branched(slope);
  return choose(parts.varies, change(parts.slope), beside(slope, 0));
}

inline Expr scale(const Expr& factor, const Expr& slope) {
  if (is_literal(factor, 1) || is_literal(factor, 0)) {
    return is_literal(factor, 1) ? slope : factor;
  }
  return where_it_varies(slope,
                         [&](const Expr& d) { return is_literal(d, 1) ? factor : factor * d; });
}
inline Expr over(const Expr& slope, const Expr& divisor) {
  return where_it_varies(slope, [&](const Expr& d) { return d / divisor; });
}
inline Expr negated(const Expr& slope) {
  return where_it_varies(slope, [](const Expr& d) { return -d; });
}

// `joined` is made of the slopes `a` and `b`.
inline Expr where_either_varies(const Expr& a, const Expr& b, const Expr& joined) {
  if (!is<Select>(a) || !is<Select>(b)) {
    return joined;
  }
  return either(any(branched(a).varies, branched(b).varies), joined, beside(a, 0));
}
inline Expr sum(const Expr& a, const Expr& b) {
  if (is_literal(a, 0) || is_literal(b, 0)) {
    return is_literal(a, 0) ? b : a;
  }
  return where_either_varies(a, b, a + b);
}
inline Expr difference(const Expr& a, const Expr& b) {
  if (is_literal(a, 0) || is_literal(b, 0)) {
    return is_literal(b, 0) ? a : negated(b);
  }
  return where_either_varies(a, b, a - b);
}

// A term that is zero times infinity where it should be zero, as `condition` says. Anywhere else it
// stays as it is, even if it is zero, so that its own derivatives are right.
inline Expr zero_if_undefined(const Expr& condition, const Expr& term) {
  if (is_literal(condition, 0)) {
    return term;
  }
  return where_it_varies(term, [&](const Expr& d) {
    return either(either(condition, equal(d, d), beside(d, 1)), d, beside(d, 0));
  });
}

}  // namespace pleach::scalar::detail
