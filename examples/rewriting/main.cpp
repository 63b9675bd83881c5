// A rule by hand, rules as patterns, and a pipeline with hooks.
#include <pleach/inspect.hpp>
#include <pleach/rewrite.hpp>

#include <iostream>

// clang-format off
using Expr = pleach::Ref<struct Num, struct Var, struct Binary>;
struct Num { int value; };
struct Var { std::string name; };
struct Binary { char op; Expr lhs, rhs; };
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Binary, op, lhs, rhs);
// clang-format on

Expr operator+(const Expr& a, const Expr& b) { return a.factory().make<Binary>('+', a, b); }
Expr operator*(const Expr& a, const Expr& b) { return a.factory().make<Binary>('*', a, b); }

struct Known : pleach::Input<int(std::string)> {};

Expr put_in_known(pleach::Query& q, const pleach::Ref<Var>& var) {
  const int* value = q.find<Known>(var->name);
  return value != nullptr ? Expr{q.make<Num>(*value)} : var;
}

const pleach::Rules& algebra() {
  using namespace pleach::patterns;
  static constexpr Capture<"x", Expr> x;
  static constexpr Capture<"a", int> a;
  static constexpr Capture<"b", int> b;
  const auto num = [](auto value) { return node<Num>(value); };
  const auto add = [](auto l, auto r) { return either_order(node<Binary>('+', l, r)); };
  const auto mul = [](auto l, auto r) { return either_order(node<Binary>('*', l, r)); };

  static const pleach::Rules rules{
      {"x * 1", mul(x, num(1)), x},
      {"x + x", add(x, x), node<Binary>('*', x, num(2))},
      {"a + b, where it cannot overflow",
       when(add(num(a), num(b)), [](const auto& m) { return m[a] < 0 && m[b] >= 0; }),
       [](const auto& m) { return m.factory().make(Num{m[a] + m[b]}); }}};
  return rules;
}

pleach::Ref<> specialize(pleach::Query& q, const pleach::Ref<>& program) {
  return pleach::rewrite<put_in_known>(q, program);
}
pleach::Ref<> simplify(pleach::Query& q, const pleach::Ref<>& program) {
  return pleach::normalize<algebra>(q, program);
}

int main() {
  pleach::Factory nodes;
  const Expr u = nodes.make<Var>("u"), v = nodes.make<Var>("v");
  const Expr one = nodes.make<Num>(1), two = nodes.make<Num>(2);

  const Expr doubled = pleach::rewrite(u + one, [&](const pleach::Ref<Num>& n) {
    return nodes.make<Num>(2 * n->value);  // u + 2
  });
  const Expr simple = pleach::normalize(u * one + u, algebra());  // u * 2

  pleach::Engine engine{nodes};
  engine.set<pleach::PassRegistry>(pleach::Passes{
      {.name = "Specialize", .level = 1, .run = specialize},
      {.name = "Simplify", .level = 2, .requirements = {"Specialize"}, .run = simplify}});
  engine.set<Known>("v", 1);

  pleach::Verifier verifier;
  verifier.allow_free(u);
  pleach::Pipeline pipeline{.passes = {"Simplify"}, .level = 2};
  pipeline.after.emplace_back([&](const pleach::PassRun& run) {
    std::cout << run.pass.name << " took " << run.seconds << " s\n";
    std::cout << pleach::graph_text(run.output);
    verifier.require(run.output);
  });
  const Expr compiled = pipeline.run(engine, u * v + u);  // u * 2

  return doubled == u + two && simple == u * two && compiled == u * two ? 0 : 1;
}
