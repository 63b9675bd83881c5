#pragma once

#include <pleach/node/match.hpp>
#include <pleach/query/query.hpp>
#include <pleach/scalar/detail/value.hpp>

namespace pleach::scalar {

/// The value of each named input: `engine.set<Feed>("x", 3.0)`.
struct Feed : Input<double(std::string)> {};

namespace detail {

// Only cells.hpp makes this name public, since many programs have a `Formula` of their own.
struct Formula : Input<Expr(std::string)> {};

inline double evaluate(Query& q, const Expr& e) {
  return match(
      e, [](const Literal& n) { return n.value; },
      [&](const Variable& n) {
        if (const double* const fed = q.find<Feed>(n.name)) {
          return *fed;
        }
        const Expr* const formula = q.find<Formula>(n.name);
        return formula != nullptr ? q.get<evaluate>(*formula) : q.get<Feed>(n.name);
      },
      [&](const Unary& n) { return value_of(n.op, q.get<evaluate>(n.operand)); },
      [&](const Binary& n) {
        const double lhs = q.get<evaluate>(n.lhs);
        const bool is_settled =
            n.op == (is_zero(lhs) ? BinaryOp::logical_and : BinaryOp::logical_or);
        return value_of(n.op, lhs, is_settled ? lhs : q.get<evaluate>(n.rhs));
      },
      [&](const Select& n) {
        return q.get<evaluate>(is_zero(q.get<evaluate>(n.condition)) ? n.if_false : n.if_true);
      });
}

}  // namespace detail

/// The query for an expression's value in IEEE arithmetic: `engine.get<evaluate>(e)`. Each distinct
/// node is one cached result. Throws `MissingInput` if an input that it needs is not set, and
/// `CycleError` if a cell needs its own value.
using detail::evaluate;

}  // namespace pleach::scalar
