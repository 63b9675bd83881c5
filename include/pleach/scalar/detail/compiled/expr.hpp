#pragma once

#include <pleach/scalar/expr.hpp>

namespace pleach::scalar {

PLEACH_DETAIL_DEFINE Expr variable(Factory& nodes, std::string name) {
  return nodes.make<Variable>(std::move(name));
}

PLEACH_DETAIL_DEFINE Expr literal(Factory& nodes, double value) {
  return nodes.make<Literal>(value);
}

namespace detail {

PLEACH_DETAIL_DEFINE Expr apply(UnaryOp op, const Expr& x) {
  return x.factory().make<Unary>(op, x);
}

PLEACH_DETAIL_DEFINE Expr apply(BinaryOp op, const Expr& a, const Expr& b) {
  return a.factory().make<Binary>(op, a, b);
}

PLEACH_DETAIL_DEFINE Expr make_select(const Expr& condition, const Expr& if_true,
                                      const Expr& if_false) {
  return condition.factory().make<Select>(condition, if_true, if_false);
}

}  // namespace detail

}  // namespace pleach::scalar
