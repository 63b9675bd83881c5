// Rules that get in each other's way when they are greedy, applied all at once.
#include <pleach/egraph.hpp>

#include <iostream>

using Expr = pleach::Ref<struct Num, struct Var, struct Binary>;
struct Num {
  int value;
};
struct Var {
  std::string name;
};
struct Binary {
  char op;
  Expr lhs, rhs;
};
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Binary, op, lhs, rhs);

std::string text(const pleach::Ref<>& e) {
  return pleach::match(
      pleach::cast<Expr>(e), [](const Num& n) { return std::to_string(n.value); },
      [](const Var& v) { return v.name; },
      [](const Binary& b) {
        return '(' + text(b.lhs) + ' ' + std::string(b.op == '<' ? 2 : 1, b.op) + ' ' +
               text(b.rhs) + ')';
      });
}

const pleach::Analysis<bool> is_nonzero{
    [](const pleach::Ref<>& node, std::span<const bool> children) {
      if (const auto n = pleach::as<Num>(node)) {
        return n->value != 0;
      }
      const auto binary = pleach::as<Binary>(node);
      return binary && binary->op == '*' && children[0] && children[1];
    },
    [](bool one, bool other) { return one || other; }};

const pleach::Rules& algebra() {
  using namespace pleach::patterns;
  static constexpr Capture<"x", Expr> x;
  static constexpr Capture<"y", Expr> y;
  static constexpr Capture<"z", Expr> z;
  const auto num = [](int value) { return node<Num>(value); };
  const auto op = [](char sign, auto l, auto r) { return node<Binary>(sign, l, r); };

  static const pleach::Rules rules{
      {"shift", op('*', x, num(2)), op('<', x, num(1))},
      {"regroup", op('/', op('*', x, y), z), op('*', x, op('/', y, z))},
      {"2 / 2", op('/', num(2), num(2)), num(1)},
      {"x * 1", op('*', x, num(1)), x}};
  return rules;
}

pleach::Rule cancelling() {
  using namespace pleach::patterns;
  static constexpr Capture<"x", Expr> x;
  const auto is_safe = [](const auto& m) { return m.graph().value(is_nonzero, m[x]); };
  return {"x / x", when(node<Binary>('/', x, x), is_safe), node<Num>(1)};
}

double cycles(const pleach::Ref<>& node, std::span<const double> children) {
  const auto binary = pleach::as<Binary>(node);
  const double own = !binary ? 0 : binary->op == '/' ? 20 : binary->op == '*' ? 3 : 1;
  return std::accumulate(children.begin(), children.end(), own);
}

int main() {
  pleach::Factory nodes;
  const Expr a = nodes.make<Var>("a"), two = nodes.make<Num>(2);
  const Expr doubled = nodes.make<Binary>('*', a, two);
  const Expr expr = nodes.make<Binary>('/', doubled, two);  // (a * 2) / 2

  const Expr greedy = pleach::normalize(expr, algebra());  // (a << 1) / 2

  pleach::EGraph graph{nodes};
  const pleach::EClass root = graph.add(expr);
  const pleach::Saturation end =
      graph.saturate(algebra(), {.max_rounds = 30, .max_nodes = 100'000});
  const Expr best = graph.extract<Expr>(root);  // a

  const Expr quickest = graph.extract<Expr>(doubled, cycles);  // a << 1
  std::cout << end << '\n' << pleach::graphviz(graph);

  const Expr four = nodes.make<Binary>('*', two, two);
  const pleach::EClass ratio = graph.add(nodes.make<Binary>('/', four, four));
  graph.track(is_nonzero);
  graph.saturate({cancelling()});

  pleach::EGraph proved{nodes, {.explanations = true}};
  proved.add(expr);
  proved.saturate(algebra());
  std::string chain;
  for (const pleach::ProofStep& step : proved.explain(expr, a)) {
    chain += text(step.term) + "  " + step.rule + '\n';
  }
  std::cout << chain;

  pleach::Engine engine{nodes};
  engine.set<pleach::PassRegistry>(
      pleach::Passes{{.name = "Algebra", .run = pleach::saturating<algebra, cycles>}});
  const Expr compiled = pleach::Pipeline{.passes = {"Algebra"}}.run(engine, expr);  // a

  const bool is_right =
      text(greedy) == "((a << 1) / 2)" && end.saturated && best == a &&
      text(quickest) == "(a << 1)" && text(graph.extract(ratio)) == "1" && compiled == a &&
      chain == "((a * 2) / 2)  \n(a * (2 / 2))  regroup\n(a * 1)  2 / 2\na  x * 1\n";
  return is_right ? 0 : 1;
}
