// Integer arithmetic with calls, lets and random draws.
#pragma once

#include <pleach/rewrite.hpp>

namespace arithmetic {

using Expr =
    pleach::Ref<struct Num, struct Var, struct Binary, struct Call, struct Let, struct Draw>;

// clang-format off
struct Num { std::int64_t value; int line = 0; };
struct Var { std::string name; std::optional<Expr> bound{}; };
struct Binary { char op; Expr lhs, rhs; };
struct Call { std::string callee; std::vector<Expr> arguments; };
struct Let { pleach::Ref<Var> var; Expr value, body; };
struct Draw { pleach::Identity id; Expr limit; };
struct Label { pleach::Ref<Num> number; };
// clang-format on

PLEACH_FIELDS(Num, ignore(line), value);
PLEACH_FIELDS(Var, variable(name), bound);
PLEACH_FIELDS(Binary, lhs, op, rhs);
PLEACH_FIELDS(Call, callee, arguments);
PLEACH_FIELDS(Let, value, bind(var), body);
PLEACH_FIELDS(Draw, id, limit);
PLEACH_FIELDS(Label, number);

inline Expr binary(const Expr& a, char op, const Expr& b) {
  return a.factory().make<Binary>(op, a, b);
}
inline Expr operator+(const Expr& a, const Expr& b) { return binary(a, '+', b); }
inline Expr operator-(const Expr& a, const Expr& b) { return binary(a, '-', b); }
inline Expr operator*(const Expr& a, const Expr& b) { return binary(a, '*', b); }

struct Writer {
  pleach::Engine engine;
  pleach::Factory& nodes = engine.factory();
  pleach::Ref<Var> u = nodes.make<Var>("u"), v = nodes.make<Var>("v"), w = nodes.make<Var>("w");

  Expr num(std::int64_t value) { return nodes.make<Num>(value); }
  Expr call(std::string callee, std::vector<Expr> arguments) {
    return nodes.make(Call{std::move(callee), std::move(arguments)});
  }

  // The sum of `leaf(first)` up to `leaf(last - 1)`, as a balanced tree.
  template <class Leaf>
  Expr sum(int first, int last, const Leaf& leaf) {
    const int middle = (first + last) / 2;
    return last - first == 1 ? leaf(first) : sum(first, middle, leaf) + sum(middle, last, leaf);
  }

  template <class Work>
  std::uint64_t runs_of(const Work& work) {
    const pleach::Counters before = engine.counters();
    work();
    return (engine.counters() - before).runs;
  }
};

namespace pattern {

using namespace pleach::patterns;

inline constexpr Capture<"x", Expr> x;
inline constexpr Capture<"y", Expr> y;
inline constexpr Capture<"z", Expr> z;
inline constexpr Capture<"a", std::int64_t> a;
inline constexpr Capture<"b", std::int64_t> b;
inline constexpr Capture<"others", std::vector<Expr>> others;

auto num(auto value) { return node<Num>(value); }
auto add(auto lhs, auto rhs) { return node<Binary>(lhs, '+', rhs); }
auto sub(auto lhs, auto rhs) { return node<Binary>(lhs, '-', rhs); }
auto mul(auto lhs, auto rhs) { return node<Binary>(lhs, '*', rhs); }

}  // namespace pattern
}  // namespace arithmetic
