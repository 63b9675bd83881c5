#pragma once

#include <pleach/rewrite/normalize.hpp>
#include <pleach/scalar/detail/gather.hpp>
#include <pleach/scalar/detail/value.hpp>

namespace pleach::scalar {
namespace detail {

// As members of a template, the rules are compiled only by those who use them.
template <Math M>
struct Simplifications {
  static constexpr patterns::Capture<"x", Expr> x{};
  static constexpr patterns::Capture<"y", Expr> y{};
  static constexpr patterns::Capture<"a", double> a{};
  static constexpr patterns::Capture<"b", double> b{};
  static constexpr patterns::Capture<"f", UnaryOp> f{};
  static constexpr patterns::Capture<"op", BinaryOp> op{};

  static auto number(auto value) { return patterns::node<Literal>(value); }
  static auto unary(auto which, auto operand) { return patterns::node<Unary>(which, operand); }
  static auto binary(auto lhs, auto which, auto rhs) {
    return patterns::node<Binary>(which, lhs, rhs);
  }
  static auto choice(auto... parts) { return patterns::node<Select>(parts...); }
  static auto negate(auto operand) { return unary(UnaryOp::negate, operand); }
  static auto abs(auto operand) { return unary(UnaryOp::abs, operand); }

  // clang-format off
  static Rules exact() {
    using enum BinaryOp;
    using patterns::any, patterns::either_order;
    return {
        {"fold f(a)", unary(f, number(a)),
         [](const auto& m) { return literal(m.factory(), value_of(m[f], m[a])); }},
        {"fold a op b", binary(number(a), op, number(b)),
         [](const auto& m) { return literal(m.factory(), value_of(m[op], m[a], m[b])); }},
        {"fold select", choice(number(a), x, y), [](const auto& m) { return is_zero(m[a]) ? m[y] : m[x]; }},
        {"select(c, x, x)", choice(any, x, x), x},
        {"x * 1", either_order(binary(x, multiply, number(1))), x},
        {"x / 1", binary(x, divide, number(1)), x},
        {"x - 0", binary(x, subtract, number(0)), x},
        {"x + -0", either_order(binary(x, add, number(minus_zero()))), x},
        {"-(-x)", negate(negate(x)), x},
        {"abs(-x)", abs(negate(x)), abs(x)},
        {"abs(abs(x))", abs(abs(x)), abs(x)}};
  }

  static Rules real() {
    using enum BinaryOp;
    using patterns::any, patterns::either_order;
    return {
        {"x + 0", either_order(binary(x, add, number(0))), x},
        {"0 - x", binary(number(0), subtract, x), negate(x)},
        {"x * 0", either_order(binary(any, multiply, number(0))), number(0)},
        {"0 / x", binary(number(0), divide, any), number(0)},
        {"x - x", binary(x, subtract, x), number(0)},
        {"x / x", binary(x, divide, x), number(1)},
        {"x + -y", either_order(binary(x, add, negate(y))), binary(x, subtract, y)},
        {"x - -y", binary(x, subtract, negate(y)), binary(x, add, y)},
        {"pow(x, 1)", binary(x, BinaryOp::pow, number(1)), x},
        {"pow(x, 0)", binary(any, BinaryOp::pow, number(0)), number(1)},
        {"pow(1, x)", binary(number(1), BinaryOp::pow, any), number(1)},
        {"log(exp(x))", unary(UnaryOp::log, unary(UnaryOp::exp, x)), x}};
  }
  // clang-format on

  static const Rules& rules() {
    static const Rules all = M == Math::exact ? exact() : exact() + real();
    return all;
  }
};

// `e` with `change` applied to the operands of its chain, where the budget ends the chain early.
template <class Change>
Expr map_chain(const Expr& e, Chain chain, int& budget, const Change& change) {
  return map_children(e, [&](const Expr& part) -> Expr {
    const bool goes_on = chain != Chain::none && chain_of(part) == chain && --budget > 0;
    return goes_on ? detail::map_chain(part, chain, budget, change) : change(part);
  });
}

}  // namespace detail

/// The query that folds constants and drops operations which do nothing:
/// `engine.get<simplify<Math::exact>>(e)`. With `Math::real` it also uses algebra such as
/// `x * 0 = 0`, and gathers constants and like terms. After an edit it works only along the edit.
template <Math M>
Expr simplify(Query& q, const Expr& e) {
  constexpr auto rules = detail::Simplifications<M>::rules;
  if constexpr (M == Math::real) {
    int budget = detail::gathered_at_once;
    const auto simple = [&](const Expr& part) -> Expr { return q.get<simplify<M>>(part); };
    return normalize<rules>(
        q, detail::gathered(detail::map_chain(e, detail::chain_of(e), budget, simple)));
  } else {
    return normalize<rules>(q, e);
  }
}

}  // namespace pleach::scalar
