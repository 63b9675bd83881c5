// A pass. It makes and matches nodes, and generates none of their code.
#include "language.hpp"

calc::Expr calc::fold(const Expr& expr) {
  return pleach::match(
      expr, [&](const Num&) { return expr; },
      [&](const Add& add) -> Expr {
        const Expr lhs = fold(add.lhs), rhs = fold(add.rhs);
        const auto a = pleach::as<Num>(lhs), b = pleach::as<Num>(rhs);
        if (a && b) {
          return expr.factory().make<Num>(a->value + b->value);
        }
        return expr.factory().make<Add>(lhs, rhs);
      });
}
