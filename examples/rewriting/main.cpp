// A rule by hand, rules as patterns, and a pipeline with hooks.
#include <pleach/inspect.hpp>
#include <pleach/rewrite.hpp>

#include <iostream>

// clang-format off
using Expr = pleach::Ref<struct Num, struct Var, struct Binary, struct Call>;
struct Num { int value; };
struct Var { std::string name; };
struct Binary { char op; Expr lhs, rhs; };
struct Call { std::string callee; std::vector<Expr> arguments; };
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Binary, op, lhs, rhs);
PLEACH_FIELDS(Call, callee, arguments);
// clang-format on

PLEACH_BINARY_OPERATOR(operator+, Expr, int, Num, Binary, '+');
PLEACH_BINARY_OPERATOR(operator*, Expr, int, Num, Binary, '*');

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

const pleach::Rules& maxima() {
  using namespace pleach::patterns;
  static constexpr Capture<"x", Expr> x;
  static constexpr Capture<"others", std::vector<Expr>> others;
  const auto max = [](auto arguments) { return node<Call>("max", arguments); };

  static const pleach::Rules rules{
      {"max(x, x, ...)", max(bag(x, x, rest(others))), max(list(x, rest(others)))},
      {"max(x)", max(list(x)), x}};
  return rules;
}

Expr lean_right(const Expr& sum) {
  using namespace pleach::patterns;
  constexpr Capture<"a", Expr> a;
  constexpr Capture<"b", Expr> b;
  constexpr Capture<"c", Expr> c;
  const auto add = [](auto l, auto r) { return node<Binary>('+', l, r); };
  const pleach::Rule rotate{"(a + b) + c", add(add(a, b), c), add(a, add(b, c))};
  return pleach::rewrite_top_down(sum, rotate);  // u + v + 1 + 2 becomes u + (v + (1 + 2))
}

pleach::Ref<> specialize(pleach::Query& q, const pleach::Ref<>& program) {
  return pleach::rewrite<put_in_known>(q, program);
}
Expr simplify(pleach::Query& q, const Expr& program) {
  return pleach::normalize<algebra>(q, program);
}

int main() {
  pleach::Factory nodes;
  const Expr u = nodes.make<Var>("u"), v = nodes.make<Var>("v");

  const Expr doubled = pleach::rewrite(u + 1, [&](const pleach::Ref<Num>& n) {
    return nodes.make<Num>(2 * n->value);  // u + 2
  });
  const Expr simple = pleach::normalize(u * 1 + u, algebra());  // u * 2
  const Expr leaning = lean_right(u + v + 1 + 2);

  const Expr largest = nodes.make(Call{"max", {v, u, u + 1, u}});
  const Expr distinct = pleach::normalize(largest, maxima());  // max(u, v, u + 1)

  pleach::Engine engine{nodes};
  engine.set<pleach::PassRegistry>(
      pleach::Passes{{.name = "Specialize", .level = 1, .run = specialize},
                     {.name = "Simplify",
                      .level = 2,
                      .requirements = {"Specialize"},
                      .run = pleach::typed_pass<simplify>}});
  engine.set<Known>("v", 1);
  const Expr known = pleach::rewrite<put_in_known>(engine, u * v);  // u * 1

  pleach::Verifier verifier;
  verifier.allow_free(u);
  pleach::Pipeline pipeline{.passes = {"Simplify"}, .level = 2};
  pipeline.after.emplace_back([&](const pleach::PassRun& run) {
    std::cout << run.pass.name << " took " << run.seconds << " s\n";
    std::cout << pleach::graph_text(run.output);
    verifier.require(run.output);
  });
  const Expr compiled = pipeline.run(engine, u * v + u);  // u * 2

  const bool right = doubled == u + 2 && simple == u * 2 && compiled == u * 2 && known == u * 1 &&
                     leaning == u + (v + (1 + Expr{nodes.make<Num>(2)})) &&
                     distinct == nodes.make(Call{"max", {u, v, u + 1}});
  return right ? 0 : 1;
}
