// A language over unsigned numbers, whose arithmetic is exact, with one node of each awkward kind.
#pragma once

#include <pleach/collections.hpp>
#include <pleach/egraph.hpp>
#include <pleach/structure.hpp>

#include "support/catch.hpp"

#include <random>

namespace ring {

using Expr = pleach::Ref<struct Num, struct Var, struct Bin, struct Call, struct Many, struct Draw,
                         struct Lambda, struct Local, struct Block>;
struct Num {
  unsigned value;
};
struct Var {
  std::string name;
};
struct Bin {
  char op;
  Expr lhs, rhs;
  int line = 0;
};
struct Call {
  std::string name;
  std::vector<Expr> arguments;
};
struct Many {
  pleach::Seq<Expr> items;
};
struct Draw {
  pleach::Identity identity;
  pleach::Ref<Num> size;
};
struct Lambda {
  pleach::Ref<Var> param;
  Expr body;
};
struct Local {
  Expr value;
  pleach::Ref<Var> var;
};
struct Block {
  std::vector<Expr> statements;
};
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Bin, op, lhs, rhs, ignore(line));
PLEACH_FIELDS(Call, name, arguments);
PLEACH_FIELDS(Many, items);
PLEACH_FIELDS(Draw, identity, size);
PLEACH_FIELDS(Lambda, bind(param), body);
PLEACH_FIELDS(Local, value, declare(var));
PLEACH_FIELDS(Block, scope(statements));

inline Expr bin(char op, const Expr& a, const Expr& b) { return a.factory().make<Bin>(op, a, b); }
inline Expr operator+(const Expr& a, const Expr& b) { return bin('+', a, b); }
inline Expr operator-(const Expr& a, const Expr& b) { return bin('-', a, b); }
inline Expr operator*(const Expr& a, const Expr& b) { return bin('*', a, b); }

inline constexpr pleach::patterns::Capture<"a", Expr> a;
inline constexpr pleach::patterns::Capture<"b", Expr> b;
inline constexpr pleach::patterns::Capture<"c", Expr> c;
inline constexpr pleach::patterns::Capture<"i", unsigned> i;
inline constexpr pleach::patterns::Capture<"j", unsigned> j;

auto op(char sign, auto lhs, auto rhs) { return pleach::patterns::node<Bin>(sign, lhs, rhs); }
auto number(auto value) { return pleach::patterns::node<Num>(value); }

inline pleach::Rule commute(char sign) { return {"commute", op(sign, a, b), op(sign, b, a)}; }
inline pleach::Rule associate(char sign) {
  return {"associate", op(sign, op(sign, a, b), c), op(sign, a, op(sign, b, c))};
}
inline pleach::Rule unit(char sign, unsigned value) {
  return {"unit", op(sign, a, number(value)), a};
}
inline pleach::Rule cancel() { return {"a - a", op('-', a, a), number(0U)}; }

struct World {
  Expr num(unsigned value) { return nodes.make<Num>(value); }
  pleach::Ref<Var> var(std::string name) { return nodes.make<Var>(std::move(name)); }
  Expr call(std::string name, std::vector<Expr> arguments) {
    return nodes.make<Call>(std::move(name), std::move(arguments));
  }
  Expr fn(const Expr& param, const Expr& body) {
    return nodes.make<Lambda>(pleach::cast<Var>(param), body);
  }

  Expr sum_of(int names) {
    Expr sum = var("v0");
    for (int k = 1; k != names; ++k) sum = sum + var("v" + std::to_string(k));
    return sum;
  }

  Expr random_term(int leaves) {
    if (leaves == 1)
      return random() % 2 == 0 ? num(random() % 3) : std::array{x, y, z}[random() % 3];
    const int left = 1 + static_cast<int>(random() % (leaves - 1));
    const char sign = "++*-"[random() % 4];
    const Expr lhs = random_term(left);
    return bin(sign, lhs, random_term(leaves - left));
  }

  pleach::Factory nodes;
  Expr x = var("x"), y = var("y"), z = var("z");
  pleach::EGraph graph{nodes};
  std::mt19937 random{7};
};

inline double tree_size(const pleach::Ref<>& term) {
  double size = 1;
  for (const pleach::Ref<>& child : pleach::children(term)) size += tree_size(child);
  return size;
}

}  // namespace ring
