#pragma once

#include <pleach/scalar.hpp>

#include "support/catch.hpp"

#include <cmath>
#include <random>

namespace pleach::scalar::test {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr int unary_count = static_cast<int>(UnaryOp::logical_not) + 1;
inline constexpr int binary_count = static_cast<int>(BinaryOp::logical_or) + 1;

/// Where formulas have their kinks, poles and gaps.
inline constexpr std::array awkward{0.0,  -0.0, 1.0,      -1.0,      2.0,
                                    -2.0, 0.5,  infinity, -infinity, not_a_number};

inline bool same_bits(double a, double b) {
  return Equal{}(a, b) || (std::isnan(a) && std::isnan(b));
}

struct Fixture {
  Engine engine;
  Factory& nodes = engine.factory();
  Expr x = variable(nodes, "x"), y = variable(nodes, "y"), z = variable(nodes, "z");

  double at(const Expr& e, double x_value, double y_value = 0, double z_value = 0) {
    engine.set<Feed>("x", x_value);
    engine.set<Feed>("y", y_value);
    engine.set<Feed>("z", z_value);
    return engine.get<evaluate>(e);
  }

  std::vector<std::string> what_runs_for(const Expr& e) {
    std::vector<std::string> ran;
    engine.observe([&](const QueryCall& call) {
      ran.push_back(to_string(std::get<0>(*call.keys<evaluate>())));
    });
    engine.get<evaluate>(e);
    engine.observe({});
    return ran;
  }

  /// Of every operation, with arithmetic as likely as all the rest, and with shared parts.
  Expr random_formula(std::mt19937& random, int size) {
    const auto below = [&](auto count) { return random() % static_cast<unsigned>(count); };
    std::vector<Expr> made{x, y, z};
    const auto operand = [&](bool may_be_literal) {
      return may_be_literal && below(5) == 0 ? literal(nodes, awkward[below(7)])
             : below(2) == 0                 ? made.back()
                                             : made[below(made.size())];
    };
    for (int i = 0; i != size; ++i) {
      const auto kind = below(10);
      const Expr a = operand(kind >= 3), b = operand(true), c = operand(true);
      if (kind < 3) {
        made.emplace_back(nodes.make<Unary>(static_cast<UnaryOp>(below(unary_count)), a));
      } else if (kind < 9) {
        const auto op = static_cast<BinaryOp>(below(kind < 7 ? 4 : binary_count));
        made.emplace_back(nodes.make<Binary>(op, a, b));
      } else {
        made.push_back(select(a, b, c));
      }
    }
    return made.back();
  }

  /// `x + x`, and that plus itself, and so on.
  Expr doubled(int levels) const {
    Expr e = x;
    for (int level = 0; level != levels; ++level) {
      e = e + e;
    }
    return e;
  }
};

}  // namespace pleach::scalar::test
