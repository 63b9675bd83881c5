// What each operator looks like, computes, and differentiates to.
#pragma once

#include <pleach/scalar/detail/slopes.hpp>

#include <cmath>
#include <numbers>

namespace pleach::scalar::detail {

// How tightly the notation binds. A `call` is written as a function.
enum class Precedence { comparison, sum, product, sign, call };

// The condition under which an expression does not vary, though its slope is not known to be flat,
// as `t * x` does not at t = 0. Only operators that are infinitely steep somewhere need to ask.
using Steady = std::function<Expr(const Expr&)>;

// The node `y = f(x)`, and the derivative of its operand.
struct UnaryTerms {
  const Expr &y, &x, &dx;
  const Steady& steady;
};

struct UnaryOperator {
  UnaryOp op;
  std::string_view name;
  Precedence precedence;
  double (*compute)(double);
  Expr (*differentiate)(UnaryTerms);  // null for a step, whose slope is 0
};

// The node `y = f(a, b)`, and the derivatives of its operands.
struct BinaryTerms {
  const Expr &y, &a, &b, &da, &db;
  const Steady& steady;
};

struct BinaryOperator {
  BinaryOp op;
  std::string_view name;
  Precedence precedence;
  double (*compute)(double, double);
  Expr (*differentiate)(BinaryTerms);  // null for a step
};

inline Expr differentiate_pow(BinaryTerms t) {
  if (const auto n = as<Literal>(t.b)) {
    if (is_zero(n->value)) {
      return beside(t.y, 0);
    }
    const Expr slope = scale(t.b * (is_literal(t.b, 2) ? t.a : pow(t.a, n->value - 1)), t.da);
    return rank(n->value) < rank(1) ? zero_if_undefined(t.steady(t.a), slope) : slope;
  }
  const Expr by_base = scale(t.b * pow(t.a, t.b - 1), t.da);
  // A power of 0 or infinity stays 0. One that is 0 only at this exponent does not.
  const Expr rate = t.y * log(t.a);
  const Expr stays_zero = both(equal(t.y, 0), not_equal(rate, rate));
  return sum(zero_if_undefined(any(equal(t.b, 0), t.steady(t.a)), by_base),
             zero_if_undefined(any(stays_zero, t.steady(t.b)), scale(rate, t.db)));
}

// At a tie, only the mean keeps `max(a, b) + min(a, b)` at the slope of `a + b` in any order.
inline Expr differentiate_extreme(BinaryTerms t) {
  return t.da == t.db ? t.da
                      : choose(equal(t.a, t.b), scale(beside(t.y, 0.5), sum(t.da, t.db)),
                               choose(equal(t.y, t.a), t.da, t.db));
}

// For an operator that is infinitely steep somewhere.
inline Expr steep(UnaryTerms t, const Expr& divisor) {
  return zero_if_undefined(t.steady(t.x), over(t.dx, divisor));
}
inline Expr steep(BinaryTerms t, const Expr& by_a, const Expr& by_b) {
  return sum(zero_if_undefined(t.steady(t.a), scale(by_a, t.da)),
             zero_if_undefined(t.steady(t.b), scale(by_b, t.db)));
}

inline Expr differentiate_atan2(BinaryTerms t) {
  const Expr square = t.a * t.a + t.b * t.b;
  return steep(t, t.b / square, -t.a / square);
}

// For each operand, the condition under which the other lets it move the result.
inline std::array<Expr, 2> where_operands_matter(const Binary& n) {
  switch (n.op) {
    case BinaryOp::multiply:
      return {n.rhs, n.lhs};
    case BinaryOp::divide:
      return {beside(n.lhs, 1), n.lhs};
    case BinaryOp::pow:
      return {n.rhs, equals(any(equals(n.lhs, 1), both(equals(n.lhs, 0), n.rhs > 0)), 0)};
    default:
      return {beside(n.lhs, 1), beside(n.lhs, 1)};
  }
}

inline void require_variable(const Expr& x, const Factory& nodes) {
  if (!is<Variable>(x)) {
    throw Error{"cannot differentiate by " + to_text(x) +
                "; pass an expression made by `variable`"};
  }
  if (&x.factory() != &nodes) {
    throw Error{"cannot differentiate by " + to_text(x) + ", which another factory made"};
  }
}

template <class Operation>
double compute(double a, double b) {
  return Operation{}(a, b);
}

// clang-format off
inline constexpr std::array<UnaryOperator, 24> unary_operators{{
  {UnaryOp::negate, "-", Precedence::sign, [](double x) { return -x; },
   [](UnaryTerms t) { return negated(t.dx); }},
  {UnaryOp::abs, "abs", Precedence::call, [](double x) { return std::abs(x); },
   [](UnaryTerms t) { return scale((t.x > 0) - (t.x < 0), t.dx); }},
  {UnaryOp::sqrt, "sqrt", Precedence::call, [](double x) { return std::sqrt(x); },
   [](UnaryTerms t) { return steep(t, 2 * t.y); }},
  {UnaryOp::exp, "exp", Precedence::call, [](double x) { return std::exp(x); },
   [](UnaryTerms t) { return scale(t.y, t.dx); }},
  {UnaryOp::log, "log", Precedence::call, [](double x) { return std::log(x); },
   [](UnaryTerms t) { return steep(t, t.x); }},
  {UnaryOp::sin, "sin", Precedence::call, [](double x) { return std::sin(x); },
   [](UnaryTerms t) { return scale(cos(t.x), t.dx); }},
  {UnaryOp::cos, "cos", Precedence::call, [](double x) { return std::cos(x); },
   [](UnaryTerms t) { return scale(-sin(t.x), t.dx); }},
  {UnaryOp::tanh, "tanh", Precedence::call, [](double x) { return std::tanh(x); },
   [](UnaryTerms t) { return scale(1 - t.y * t.y, t.dx); }},
  {UnaryOp::erf, "erf", Precedence::call, [](double x) { return std::erf(x); },
   [](UnaryTerms t) { return scale(2 * std::numbers::inv_sqrtpi * exp(-(t.x * t.x)), t.dx); }},
  {UnaryOp::tan, "tan", Precedence::call, [](double x) { return std::tan(x); },
   [](UnaryTerms t) { return scale(1 + t.y * t.y, t.dx); }},
  {UnaryOp::asin, "asin", Precedence::call, [](double x) { return std::asin(x); },
   [](UnaryTerms t) { return steep(t, sqrt((1 - t.x) * (1 + t.x))); }},
  {UnaryOp::acos, "acos", Precedence::call, [](double x) { return std::acos(x); },
   [](UnaryTerms t) { return steep(t, -sqrt((1 - t.x) * (1 + t.x))); }},
  {UnaryOp::atan, "atan", Precedence::call, [](double x) { return std::atan(x); },
   [](UnaryTerms t) { return over(t.dx, 1 + t.x * t.x); }},
  {UnaryOp::sinh, "sinh", Precedence::call, [](double x) { return std::sinh(x); },
   [](UnaryTerms t) { return scale(cosh(t.x), t.dx); }},
  {UnaryOp::cosh, "cosh", Precedence::call, [](double x) { return std::cosh(x); },
   [](UnaryTerms t) { return scale(sinh(t.x), t.dx); }},
  {UnaryOp::log1p, "log1p", Precedence::call, [](double x) { return std::log1p(x); },
   [](UnaryTerms t) { return steep(t, 1 + t.x); }},
  {UnaryOp::expm1, "expm1", Precedence::call, [](double x) { return std::expm1(x); },
   [](UnaryTerms t) { return scale(exp(t.x), t.dx); }},
  {UnaryOp::log2, "log2", Precedence::call, [](double x) { return std::log2(x); },
   [](UnaryTerms t) { return steep(t, std::numbers::ln2 * t.x); }},
  {UnaryOp::log10, "log10", Precedence::call, [](double x) { return std::log10(x); },
   [](UnaryTerms t) { return steep(t, std::numbers::ln10 * t.x); }},
  {UnaryOp::floor, "floor", Precedence::call, [](double x) { return std::floor(x); }, nullptr},
  {UnaryOp::ceil, "ceil", Precedence::call, [](double x) { return std::ceil(x); }, nullptr},
  {UnaryOp::round, "round", Precedence::call, [](double x) { return std::round(x); }, nullptr},
  {UnaryOp::erfc, "erfc", Precedence::call, [](double x) { return std::erfc(x); },
   [](UnaryTerms t) { return scale(-2 * std::numbers::inv_sqrtpi * exp(-(t.x * t.x)), t.dx); }},
  {UnaryOp::logical_not, "logical_not", Precedence::call, [](double x) { return is_zero(x) ? 1.0 : 0.0; }, nullptr},
}};

inline constexpr std::array<BinaryOperator, 18> binary_operators{{
  {BinaryOp::add, "+", Precedence::sum, compute<std::plus<>>,
   [](BinaryTerms t) { return sum(t.da, t.db); }},
  {BinaryOp::subtract, "-", Precedence::sum, compute<std::minus<>>,
   [](BinaryTerms t) { return difference(t.da, t.db); }},
  {BinaryOp::multiply, "*", Precedence::product, compute<std::multiplies<>>,
   [](BinaryTerms t) { return sum(scale(t.b, t.da), scale(t.a, t.db)); }},
  {BinaryOp::divide, "/", Precedence::product, compute<std::divides<>>,
   [](BinaryTerms t) { return over(difference(t.da, scale(t.y, t.db)), t.b); }},
  {BinaryOp::pow, "pow", Precedence::call, [](double a, double b) { return std::pow(a, b); },
   differentiate_pow},
  {BinaryOp::min, "min", Precedence::call, extreme<std::less<>>, differentiate_extreme},
  {BinaryOp::max, "max", Precedence::call, extreme<std::greater<>>, differentiate_extreme},
  {BinaryOp::less, "<", Precedence::comparison, compare<std::less<>>, nullptr},
  {BinaryOp::less_equal, "<=", Precedence::comparison, compare<std::less_equal<>>, nullptr},
  {BinaryOp::greater, ">", Precedence::comparison, compare<std::greater<>>, nullptr},
  {BinaryOp::greater_equal, ">=", Precedence::comparison, compare<std::greater_equal<>>, nullptr},
  {BinaryOp::equal, "equal", Precedence::call, compare<std::equal_to<>>, nullptr},
  {BinaryOp::not_equal, "not_equal", Precedence::call, compare<std::not_equal_to<>>, nullptr},
  {BinaryOp::atan2, "atan2", Precedence::call, [](double a, double b) { return std::atan2(a, b); },
   differentiate_atan2},
  {BinaryOp::fmod, "fmod", Precedence::call, [](double a, double b) { return std::fmod(a, b); },
   [](BinaryTerms t) { return difference(t.da, scale(round((t.a - t.y) / t.b), t.db)); }},
  {BinaryOp::hypot, "hypot", Precedence::call, [](double a, double b) { return std::hypot(a, b); },
   [](BinaryTerms t) { return steep(t, t.a / t.y, t.b / t.y); }},
  {BinaryOp::logical_and, "logical_and", Precedence::call, [](double a, double b) { return is_zero(a) || is_zero(b) ? 0.0 : 1.0; }, nullptr},
  {BinaryOp::logical_or, "logical_or", Precedence::call, [](double a, double b) { return is_zero(a) && is_zero(b) ? 0.0 : 1.0; }, nullptr},
}};
// clang-format on

template <class Table>
constexpr bool follows_its_enum(const Table& table) {
  return std::all_of(table.begin(), table.end(), [&](const auto& entry) {
    return &entry == &table[static_cast<std::size_t>(entry.op)];
  });
}
static_assert(follows_its_enum(unary_operators) && follows_its_enum(binary_operators));

inline const UnaryOperator& lookup(UnaryOp op) {
  return unary_operators.at(static_cast<std::size_t>(op));
}
inline const BinaryOperator& lookup(BinaryOp op) {
  return binary_operators.at(static_cast<std::size_t>(op));
}

}  // namespace pleach::scalar::detail
