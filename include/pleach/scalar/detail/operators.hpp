// What each operator looks like, computes, and differentiates to.
#pragma once

#include <pleach/scalar/expr.hpp>

#include <cmath>
#include <numbers>

namespace pleach::scalar::detail {

// How tightly the notation binds. A `call` is written as a function.
enum class Precedence { comparison, sum, product, sign, call };

inline bool is_literal(const Expr& e, double value) {
  const auto constant = as<Literal>(e);
  return constant && constant->value == value;
}

// Arithmetic on derivatives, where a literal zero means "does not vary" and so absorbs anything.
template <class = void>
Expr scale(const Expr& factor, const Expr& slope) {
  if (is_literal(slope, 0) || is_literal(factor, 1)) {
    return slope;
  }
  return is_literal(slope, 1) || is_literal(factor, 0) ? factor : factor * slope;
}
template <class = void>
Expr over(const Expr& slope, const Expr& divisor) {
  return is_literal(slope, 0) ? slope : slope / divisor;
}
template <class = void>
Expr sum(const Expr& a, const Expr& b) {
  if (is_literal(a, 0)) {
    return b;
  }
  return is_literal(b, 0) ? a : a + b;
}
template <class = void>
Expr difference(const Expr& a, const Expr& b) {
  if (is_literal(b, 0)) {
    return a;
  }
  return is_literal(a, 0) ? -b : a - b;
}
template <class = void>
Expr either(const Expr& condition, const Expr& a, const Expr& b) {
  return a == b ? a : select(condition, a, b);
}

// The node `y = f(x)`, and the derivative of its operand.
struct UnaryTerms {
  const Expr &y, &x, &dx;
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
};

struct BinaryOperator {
  BinaryOp op;
  std::string_view name;
  Precedence precedence;
  double (*compute)(double, double);
  Expr (*differentiate)(BinaryTerms);
};

// Each term is left out where the power is flat, because there its formula is zero times infinity.
template <class = void>
Expr differentiate_pow(BinaryTerms t) {
  Expr slope = literal(t.y.factory(), 0);
  if (const auto n = as<Literal>(t.b)) {
    return n->value == 0 ? slope
                         : scale(t.b * (n->value == 2 ? t.a : pow(t.a, n->value - 1)), t.da);
  }
  if (!is_literal(t.da, 0)) {
    slope = scale(select(equal(t.b, 0), 0, t.b * pow(t.a, t.b - 1)), t.da);
  }
  return is_literal(t.db, 0) ? slope
                             : sum(slope, scale(select(equal(t.y, 0), 0, t.y * log(t.a)), t.db));
}

template <class = void>
Expr differentiate_extreme(BinaryTerms t) {
  return either(equal(t.y, t.a), t.da, t.db);
}
template <class = void>
Expr differentiate_step(BinaryTerms t) {
  return literal(t.y.factory(), 0);
}

template <class Operation>
double compute(double a, double b) {
  return static_cast<double>(Operation{}(a, b));
}

// clang-format off
template <class = void>
inline constexpr std::array<UnaryOperator, 9> unary_operators{{
  {UnaryOp::negate, "-", Precedence::sign, [](double x) { return -x; },
   [](UnaryTerms t) { return -t.dx; }},
  {UnaryOp::abs, "abs", Precedence::call, [](double x) { return std::abs(x); },
   [](UnaryTerms t) { return scale((t.x > 0) - (t.x < 0), t.dx); }},
  {UnaryOp::sqrt, "sqrt", Precedence::call, [](double x) { return std::sqrt(x); },
   [](UnaryTerms t) { return over(t.dx, 2 * t.y); }},
  {UnaryOp::exp, "exp", Precedence::call, [](double x) { return std::exp(x); },
   [](UnaryTerms t) { return scale(t.y, t.dx); }},
  {UnaryOp::log, "log", Precedence::call, [](double x) { return std::log(x); },
   [](UnaryTerms t) { return over(t.dx, t.x); }},
  {UnaryOp::sin, "sin", Precedence::call, [](double x) { return std::sin(x); },
   [](UnaryTerms t) { return scale(cos(t.x), t.dx); }},
  {UnaryOp::cos, "cos", Precedence::call, [](double x) { return std::cos(x); },
   [](UnaryTerms t) { return scale(-sin(t.x), t.dx); }},
  {UnaryOp::tanh, "tanh", Precedence::call, [](double x) { return std::tanh(x); },
   [](UnaryTerms t) { return scale(1 - t.y * t.y, t.dx); }},
  {UnaryOp::erf, "erf", Precedence::call, [](double x) { return std::erf(x); },
   [](UnaryTerms t) { return scale(2 * std::numbers::inv_sqrtpi * exp(-(t.x * t.x)), t.dx); }},
}};

template <class = void>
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
   differentiate_pow<>},
  {BinaryOp::min, "min", Precedence::call, [](double a, double b) { return std::fmin(a, b); },
   differentiate_extreme<>},
  {BinaryOp::max, "max", Precedence::call, [](double a, double b) { return std::fmax(a, b); },
   differentiate_extreme<>},
  {BinaryOp::less, "<", Precedence::comparison, compute<std::less<>>, differentiate_step<>},
  {BinaryOp::less_equal, "<=", Precedence::comparison, compute<std::less_equal<>>, differentiate_step<>},
  {BinaryOp::greater, ">", Precedence::comparison, compute<std::greater<>>, differentiate_step<>},
  {BinaryOp::greater_equal, ">=", Precedence::comparison, compute<std::greater_equal<>>, differentiate_step<>},
  {BinaryOp::equal, "equal", Precedence::call, compute<std::equal_to<>>, differentiate_step<>},
  {BinaryOp::not_equal, "not_equal", Precedence::call, compute<std::not_equal_to<>>, differentiate_step<>},
}};
// clang-format on

template <class Table>
constexpr bool follows_its_enum(const Table& table) {
  return std::all_of(table.begin(), table.end(), [&](const auto& entry) {
    return &entry == &table[static_cast<std::size_t>(entry.op)];
  });
}

template <class Later = void>
const UnaryOperator& lookup(UnaryOp op) {
  static_assert(follows_its_enum(unary_operators<Later>));
  return unary_operators<Later>.at(static_cast<std::size_t>(op));
}
template <class Later = void>
const BinaryOperator& lookup(BinaryOp op) {
  static_assert(follows_its_enum(binary_operators<Later>));
  return binary_operators<Later>.at(static_cast<std::size_t>(op));
}

}  // namespace pleach::scalar::detail
