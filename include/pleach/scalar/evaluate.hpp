#pragma once

#include <pleach/node/match.hpp>
#include <pleach/query/query.hpp>
#include <pleach/scalar/detail/value.hpp>

namespace pleach::scalar {

/// The value of each named input: `engine.set<Feed>("x", 3.0)`.
struct Feed : Input<double(std::string)> {};

namespace detail {

inline double evaluate(Query& q, const Expr& e) {
  return match(
      e, [](const Literal& n) { return n.value; },
      [&](const Variable& n) { return q.get<Feed>(n.name); },
      [&](const Unary& n) { return value_of(n.op, q.get<evaluate>(n.operand)); },
      [&](const Binary& n) {
        const double lhs = q.get<evaluate>(n.lhs);
        return value_of(n.op, lhs, q.get<evaluate>(n.rhs));
      },
      [&](const Select& n) {
        return q.get<evaluate>(is_zero(q.get<evaluate>(n.condition)) ? n.if_false : n.if_true);
      });
}

}  // namespace detail

/// The query for an expression's value in IEEE arithmetic: `engine.get<evaluate>(e)`. Each distinct
/// node is one cached result. Throws `MissingInput` if an input that it needs is not set.
using detail::evaluate;

}  // namespace pleach::scalar
