// Prints, indexes and verifies a formula, and draws what an edit to one of its inputs recomputes.
// With a file name as its argument, it writes that drawing there, for Graphviz.
#include <pleach/inspect.hpp>
#include <pleach/query.hpp>

#include <fstream>
#include <iostream>
#include <string>
#include <vector>

using Expr = pleach::Ref<struct Num, struct Var, struct Add, struct Mul, struct Div>;

// clang-format off
struct Num { double value; };
struct Var { std::string name; };
struct Add { Expr lhs, rhs; };
struct Mul { Expr lhs, rhs; };
struct Div { Expr lhs, rhs; };
// clang-format on
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Add, lhs, rhs);
PLEACH_FIELDS(Mul, lhs, rhs);
PLEACH_FIELDS(Div, lhs, rhs);

PLEACH_BINARY_OPERATOR(operator+, Expr, double, Num, Add);
PLEACH_BINARY_OPERATOR(operator*, Expr, double, Num, Mul);
PLEACH_BINARY_OPERATOR(operator/, Expr, double, Num, Div);

pleach::InfixSpelling spell(const Expr& expr) {
  using Spelling = pleach::InfixSpelling;
  return pleach::match(
      expr, [](const Num& n) { return Spelling::atom(pleach::to_text(n.value)); },
      [](const Var& n) { return Spelling::atom(n.name); },
      [](const Add& n) { return Spelling::left(n.lhs, "+", n.rhs, 1); },
      [](const Mul& n) { return Spelling::left(n.lhs, "*", n.rhs, 2); },
      [](const Div& n) { return Spelling::left(n.lhs, "/", n.rhs, 2); });
}

struct ValueOf : pleach::Input<double(std::string)> {};

double eval(pleach::Query& q, const Expr& expr) {
  return pleach::match(
      expr, [](const Num& n) { return n.value; },
      [&](const Var& n) { return q.get<ValueOf>(n.name); },
      [&](const Add& n) { return q.get<eval>(n.lhs) + q.get<eval>(n.rhs); },
      [&](const Mul& n) { return q.get<eval>(n.lhs) * q.get<eval>(n.rhs); },
      [&](const Div& n) { return q.get<eval>(n.lhs) / q.get<eval>(n.rhs); });
}

int main(int argc, char** argv) {
  pleach::Factory nodes;
  const Expr x = nodes.make<Var>("x"), y = nodes.make<Var>("y"), z = nodes.make<Var>("z");
  const Expr sum = x + y, square = sum * sum, scale = z + 1;
  const Expr formula = square / scale;

  const std::string infix = pleach::infix_text(formula, spell);  // (x + y) * (x + y) / (z + 1.0)
  if (infix != "(x + y) * (x + y) / (z + 1.0)") return 1;

  const std::string text = pleach::graph_text(formula);
  std::cout << text;
  if (text != R"(%0 = Add{lhs: Var{name: "x"}, rhs: Var{name: "y"}}
%1 = Div{lhs: Mul{lhs: %0, rhs: %0}, rhs: Add{lhs: Var{name: "z"}, rhs: Num{value: 1.0}}}
)") {
    return 1;
  }

  const pleach::Uses uses{formula};
  const std::size_t count = uses.count(sum);                 // 2
  const std::vector<pleach::Use> users = uses.of(sum);       // square, through lhs and through rhs
  const std::vector<pleach::Path> ways = uses.paths(y, 10);  // lhs.lhs.rhs, lhs.rhs.rhs
  if (count != 2 || users[1] != pleach::Use{square, pleach::Path{"rhs"}}) return 1;
  if (ways != std::vector{pleach::Path{"lhs.lhs.rhs"}, pleach::Path{"lhs.rhs.rhs"}}) return 1;

  pleach::Verifier verify;
  verify.allow_free(x).allow_free(y);
  verify.add([](const Div& div) -> std::string {
    const auto divisor = pleach::as<Num>(div.rhs);
    return divisor && divisor->value == 0 ? "division by zero" : "";
  });
  const Expr broken = x / 0 + z;
  const std::vector<pleach::Problem> problems = verify(broken);
  // at lhs: division by zero
  // at rhs: unbound variable Var{name: "z"}
  const std::vector<pleach::Problem> expected{
      {pleach::Path{"lhs"}, "division by zero"},
      {pleach::Path{"rhs"}, R"(unbound variable Var{name: "z"})"}};
  if (problems != expected) return 1;
  verify.require(square);

  pleach::Engine engine{nodes};
  engine.set<ValueOf>("x", 2.0);
  engine.set<ValueOf>("y", 4.0);
  engine.set<ValueOf>("z", 1.0);
  if (engine.get<eval>(formula) != 18) return 1;

  pleach::Display display;
  engine.observe([&](const pleach::QueryCall& call) {
    if (const auto* keys = call.keys<eval>()) display.highlight.push_back(std::get<0>(*keys));
  });
  engine.set<ValueOf>("z", 3.0);
  engine.get<eval>(formula);
  display.note = [&](const pleach::Ref<>& node) {
    if (pleach::is<Num>(node)) return std::string{};
    return "= " + pleach::to_text(engine.get<eval>(pleach::cast<Expr>(node)));
  };
  const std::string dot = pleach::graphviz(formula, display);

  std::cout << '\n' << pleach::graph_text(formula, display);
  if (argc > 1 && !(std::ofstream{argv[1]} << dot << std::flush)) return 1;
  return display.highlight == std::vector<pleach::Ref<>>{z, scale, formula} ? 0 : 1;
}
