#pragma once

#include <pleach/scalar/optimize.hpp>
// What the definitions need.
#include <pleach/egraph/egraph.hpp>
#include <pleach/scalar/detail/tape.hpp>
#include <pleach/scalar/simplify.hpp>

#include <unordered_map>

namespace pleach::scalar {
namespace detail {

// A power by products and a root, or null if that would take too many.
inline Expr small_power(const Expr& base, double exponent) {
  const double size = std::abs(exponent);
  if (!is_finite(exponent) || size > 8 || size == 0 || 2 * size != std::floor(2 * size)) {
    return nullptr;
  }
  if (exponent < 0) {
    return 1 / pow(base, size);
  }
  const double half = std::floor(size / 2);
  return size == 1          ? base
         : size == 0.5      ? sqrt(base)
         : size == 2 * half ? pow(base, half) * pow(base, half)
                            : base * pow(base, size - 1);
}

// Each is an identity even where a divisor is 0, and none rounds a constant. So no chain of them
// makes two different numbers equal, which would spread to every formula in the graph, and none
// divides by what the outputs did not.
// clang-format off
inline Rules algebra() {
  using S = Simplifications<Math::real>;
  const auto infix = [](BinaryOp op) { return [op](auto a, auto b) { return S::binary(a, op, b); }; };
  const auto add = infix(BinaryOp::add), sub = infix(BinaryOp::subtract), pow = infix(BinaryOp::pow),
             mul = infix(BinaryOp::multiply), div = infix(BinaryOp::divide);
  const auto exp = [](auto a) { return S::unary(UnaryOp::exp, a); };
  const auto neg = [](auto a) { return S::negate(a); };
  const auto num = [](double value) { return S::number(value); };
  const auto [x, y, z] = std::tuple{S::x, S::y, patterns::Capture<"z", Expr>{}};

  std::vector<Rule> rules;
  for (const auto& op : {add, mul}) {
    rules.emplace_back("commute", op(x, y), op(y, x));
    rules.emplace_back("associate", op(op(x, y), z), op(x, op(y, z)));
  }
  for (const auto& op : {add, sub}) {
    rules.emplace_back("common factor", op(mul(x, z), mul(y, z)), mul(op(x, y), z));
    rules.emplace_back("common divisor", op(div(x, z), div(y, z)), div(op(x, y), z));
  }
  for (const auto& op : {mul, div}) {
    rules.emplace_back("sign out of the left", op(neg(x), y), neg(op(x, y)));
    rules.emplace_back("sign into the left", neg(op(x, y)), op(neg(x), y));
    rules.emplace_back("sign out of the right", op(x, neg(y)), neg(op(x, y)));
    rules.emplace_back("by 1", op(x, num(1)), x);
  }
  return Rules{std::move(rules)} + Rules{
      {"x + 0", add(x, num(0)), x},
      {"x - 0", sub(x, num(0)), x},
      {"x * 0", mul(x, num(0)), num(0)},
      {"x - x", sub(x, x), num(0)},
      {"-(-x)", neg(neg(x)), x},
      {"x + -y", add(x, neg(y)), sub(x, y)},
      {"x - y", sub(x, y), add(x, neg(y))},
      {"-(x - y)", neg(sub(x, y)), sub(y, x)},
      {"x * y + x", add(mul(x, y), x), mul(x, add(y, num(1)))},
      {"x / y", div(x, y), mul(x, div(num(1), y))},
      {"x * (y / z)", mul(x, div(y, z)), div(mul(x, y), z)},
      {"1 / (x * y)", div(num(1), mul(x, y)), mul(div(num(1), x), div(num(1), y))},
      {"x / y / z", div(div(x, y), z), div(x, mul(y, z))},
      {"exp(x) * exp(y)", mul(exp(x), exp(y)), exp(add(x, y))},
      {"exp(x) / exp(y)", div(exp(x), exp(y)), exp(sub(x, y))},
      {"small power", pow(x, S::number(S::a)), [](const auto& m) { return small_power(m[S::x], m[S::a]); }}};
}
// clang-format on

// Round figures for vector code on a current processor.
inline double cost_alone(const Ref<>& node) {
  return match(
      cast<Expr>(node),
      [](const Unary& n) {
        const bool is_quick = n.op == UnaryOp::negate || n.op == UnaryOp::abs ||
                              n.op == UnaryOp::floor || n.op == UnaryOp::ceil ||
                              n.op == UnaryOp::logical_not;
        return is_quick ? 1.0 : n.op == UnaryOp::sqrt ? 6.0 : 20.0;
      },
      [](const Binary& n) {
        const bool is_slow = n.op == BinaryOp::pow || n.op == BinaryOp::atan2 ||
                             n.op == BinaryOp::fmod || n.op == BinaryOp::hypot;
        return is_slow ? 40.0 : n.op == BinaryOp::divide ? 4.0 : 1.0;
      },
      [](const Select&) { return 1.0; }, [](const Expr&) { return 0.0; });
}

// With each constant part as one literal.
inline std::vector<Expr> folded(const std::vector<Expr>& outputs) {
  std::unordered_map<Ref<>, Ref<>> results;
  for (const Ref<>& node : distinct_nodes(outputs)) {
    results[node] = Simplifications<Math::exact>::rules()(
        map_children(node, [&](const Ref<>& part) { return results.at(part); }));
  }
  std::vector<Expr> all;
  for (const Expr& output : outputs) {
    all.push_back(cast<Expr>(results.at(output)));
  }
  return all;
}

// The value of each node that has no variable under it, found once.
class Constants {
 public:
  double cost(const Ref<>& node) { return value(node) ? 0 : cost_alone(node); }

  // Whether it is a product or a quotient of constants that overflows or underflows.
  bool is_lost(const Ref<>& node) {
    const auto n = as<Binary>(node);
    const auto is_ordinary = [this](const Ref<>& part) {
      const double number = value(part).value_or(0);
      return is_finite(number) && !is_zero(number);
    };
    return n && (n->op == BinaryOp::multiply || n->op == BinaryOp::divide) && is_ordinary(n->lhs) &&
           is_ordinary(n->rhs) && !std::isnormal(value(node).value_or(0));
  }

 private:
  std::optional<double> value(const Ref<>& root) {
    for (const Ref<>& node :
         post_order({root}, [this](const Ref<>& each) { return !known_.contains(each); })) {
      std::vector<double> of;
      for (const Ref<>& part : children(node)) {
        known_[part] ? of.push_back(known_[part].value_or(0)) : void();
      }
      known_[node] = match(
          cast<Expr>(node), [](const Literal& n) { return std::optional{n.value}; },
          [&](const Unary& n) {
            return of.size() == 1 ? std::optional{value_of(n.op, of[0])} : std::nullopt;
          },
          [&](const Binary& n) {
            return of.size() == 2 ? std::optional{value_of(n.op, of[0], of[1])} : std::nullopt;
          },
          [&](const Expr&) {
            return of.size() == 3 ? std::optional{of[is_zero(of[0]) ? 2 : 1]} : std::nullopt;
          });
    }
    return known_[root];
  }

  std::unordered_map<Ref<>, std::optional<double>> known_;
};

}  // namespace detail

PLEACH_DETAIL_DEFINE double evaluation_cost(const std::vector<Expr>& outputs) {
  detail::Constants constants;
  double total = 0;
  for (const Ref<>& node : detail::distinct_nodes(outputs)) {
    total += constants.cost(node);
  }
  return total;
}

PLEACH_DETAIL_DEFINE std::vector<Expr> optimize(const std::vector<Expr>& outputs,
                                                SaturationLimits limits) {
  if (outputs.empty()) {
    return {};
  }
  EGraph graph{outputs[0].factory()};
  std::vector<EClass> roots;
  for (const Expr& output : outputs) {
    roots.push_back(graph.add(output));
  }
  limits.max_nodes += std::min(graph.node_count(), SIZE_MAX - limits.max_nodes);
  static const Rules rules = detail::algebra();
  graph.saturate(rules, limits);

  detail::Constants constants;
  std::vector<Expr> best = graph.extract_shared<Expr>(roots, [&](const Ref<>& node, auto) {
    return constants.is_lost(node) ? 1e6 : constants.cost(node);
  });
  best = detail::folded(best);
  return evaluation_cost(best) < evaluation_cost(outputs) ? best : outputs;
}

}  // namespace pleach::scalar
