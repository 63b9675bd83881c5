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
  Expr (*differentiate)(UnaryTerms);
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
  Expr (*differentiate)(BinaryTerms);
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
  const Expr by_exponent = scale(t.y * log(t.a), t.db);
  return sum(zero_if_undefined(any(equal(t.b, 0), t.steady(t.a)), by_base),
             zero_if_undefined(any(equal(t.y, 0), t.steady(t.b)), by_exponent));
}

// At a tie, only the mean keeps `max(a, b) + min(a, b)` at the slope of `a + b` in any order.
inline Expr differentiate_extreme(BinaryTerms t) {
  return t.da == t.db ? t.da
                      : choose(equal(t.a, t.b), scale(beside(t.y, 0.5), sum(t.da, t.db)),
                               choose(equal(t.y, t.a), t.da, t.db));
}
inline Expr differentiate_step(BinaryTerms t) { return literal(t.y.factory(), 0); }

template <class Operation>
double compute(double a, double b) {
  return Operation{}(a, b);
}

// clang-format off
inline constexpr std::array<UnaryOperator, 9> unary_operators{{
  {UnaryOp::negate, "-", Precedence::sign, [](double x) { return -x; },
   [](UnaryTerms t) { return negated(t.dx); }},
  {UnaryOp::abs, "abs", Precedence::call, [](double x) { return std::abs(x); },
   [](UnaryTerms t) { return scale((t.x > 0) - (t.x < 0), t.dx); }},
  {UnaryOp::sqrt, "sqrt", Precedence::call, [](double x) { return std::sqrt(x); },
   [](UnaryTerms t) { return zero_if_undefined(t.steady(t.x), over(t.dx, 2 * t.y)); }},
  {UnaryOp::exp, "exp", Precedence::call, [](double x) { return std::exp(x); },
   [](UnaryTerms t) { return scale(t.y, t.dx); }},
  {UnaryOp::log, "log", Precedence::call, [](double x) { return std::log(x); },
   [](UnaryTerms t) { return zero_if_undefined(t.steady(t.x), over(t.dx, t.x)); }},
  {UnaryOp::sin, "sin", Precedence::call, [](double x) { return std::sin(x); },
   [](UnaryTerms t) { return scale(cos(t.x), t.dx); }},
  {UnaryOp::cos, "cos", Precedence::call, [](double x) { return std::cos(x); },
   [](UnaryTerms t) { return scale(-sin(t.x), t.dx); }},
  {UnaryOp::tanh, "tanh", Precedence::call, [](double x) { return std::tanh(x); },
   [](UnaryTerms t) { return scale(1 - t.y * t.y, t.dx); }},
  {UnaryOp::erf, "erf", Precedence::call, [](double x) { return std::erf(x); },
   [](UnaryTerms t) { return scale(2 * std::numbers::inv_sqrtpi * exp(-(t.x * t.x)), t.dx); }},
}};

inline constexpr std::array<BinaryOperator, 13> binary_operators{{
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
  {BinaryOp::min, "min", Precedence::call, [](double a, double b) { return is_nan(a) != is_nan(b) ? number_of(a, b) : std::fmin(a, b); },
   differentiate_extreme},
  {BinaryOp::max, "max", Precedence::call, [](double a, double b) { return is_nan(a) != is_nan(b) ? number_of(a, b) : std::fmax(a, b); },
   differentiate_extreme},
  {BinaryOp::less, "<", Precedence::comparison, compare<std::less<>>, differentiate_step},
  {BinaryOp::less_equal, "<=", Precedence::comparison, compare<std::less_equal<>>, differentiate_step},
  {BinaryOp::greater, ">", Precedence::comparison, compare<std::greater<>>, differentiate_step},
  {BinaryOp::greater_equal, ">=", Precedence::comparison, compare<std::greater_equal<>>, differentiate_step},
  {BinaryOp::equal, "equal", Precedence::call, compare<std::equal_to<>>, differentiate_step},
  {BinaryOp::not_equal, "not_equal", Precedence::call, compare<std::not_equal_to<>>, differentiate_step},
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
