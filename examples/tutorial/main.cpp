// The code in docs/tutorial.md. check.sh compares its output with the page.
// clang-format off
#include <pleach/inspect.hpp>
#include <pleach/node.hpp>
#include <pleach/query.hpp>
#include <pleach/rewrite.hpp>
#include <pleach/structure.hpp>

#include <iostream>

using Expr = pleach::Ref<struct Num, struct Var, struct Add, struct Mul, struct Let>;
struct Num { double value; };
struct Var { std::string name; };
struct Add { Expr lhs, rhs; };
struct Mul { Expr lhs, rhs; };
struct Let { pleach::Ref<Var> var; Expr value, body; };  // let var = value in body

PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Add, lhs, rhs);
PLEACH_FIELDS(Mul, lhs, rhs);
PLEACH_FIELDS(Let, value, bind(var), body);

Expr operator+(const Expr& a, const Expr& b) { return a.factory().make<Add>(a, b); }
Expr operator*(const Expr& a, const Expr& b) { return a.factory().make<Mul>(a, b); }

void sharing(pleach::Factory& nodes) {
  const Expr x = nodes.make<Var>("x"), one = nodes.make<Num>(1);
  const Expr square = (x + one) * (x + one);
  std::cout << nodes.size() << " nodes\n";
  std::cout << "same node: " << (square == (x + one) * (x + one)) << '\n';
  std::cout << x + one << '\n';
  std::cout << pleach::graph_text(square);
}

std::string show(const Expr& e) {
  return pleach::match(e,
      [](const Num& n) { return pleach::to_text(n.value); },
      [](const Var& v) { return v.name; },
      [](const Add& a) { return "(" + show(a.lhs) + " + " + show(a.rhs) + ")"; },
      [](const Mul& m) { return show(m.lhs) + " * " + show(m.rhs); },
      [](const Let& l) {
        return "(let " + l.var->name + " = " + show(l.value) + " in " + show(l.body) + ")";
      });
}

void reading(pleach::Factory& nodes) {
  const Expr x = nodes.make<Var>("x"), y = nodes.make<Var>("y");
  const Expr e = (x + y) * x;
  std::cout << show(e) << '\n';
  if (const auto product = pleach::as<Mul>(e)) std::cout << "left: " << show(product->lhs) << '\n';
  for (const auto& node : pleach::post_order(e)) std::cout << node.type_name() << ';';
  std::cout << '\n';
}

void renaming(pleach::Factory& nodes) {
  const auto x = nodes.make<Var>("x"), y = nodes.make<Var>("y"), r = nodes.make<Var>("r");
  const Expr a = nodes.make<Let>(x, r + r, x * x);
  const Expr b = nodes.make<Let>(y, r + r, y * y);
  const Expr c = nodes.make<Let>(y, r + r, y * r);
  std::cout << "same node: " << (a == b) << '\n';
  std::cout << "same program: " << pleach::structural_equal(a, b) << '\n';
  if (const auto difference = pleach::first_difference(a, c)) std::cout << *difference << '\n';
  std::cout << show(pleach::substitute(c, r, y)) << '\n';
}

const pleach::Rules& algebra() {
  using namespace pleach::patterns;
  static constexpr Capture<"e", Expr> e;
  static constexpr Capture<"a", double> a;
  static constexpr Capture<"b", double> b;
  static const pleach::Rules rules{
      {"e * 1", either_order(node<Mul>(e, node<Num>(1.0))), e},
      {"e + e", node<Add>(e, e), node<Mul>(node<Num>(2.0), e)},
      {"a + b", node<Add>(node<Num>(a), node<Num>(b)),
       [](const auto& m) { return m.factory().make(Num{m[a] + m[b]}); }}};
  return rules;
}

void rewriting(pleach::Factory& nodes) {
  const Expr x = nodes.make<Var>("x"), one = nodes.make<Num>(1), two = nodes.make<Num>(2);
  const Expr e = (one * x + x) * (one + two);
  std::cout << show(e) << " => " << show(pleach::normalize(e, algebra())) << '\n';
}

struct ValueOf : pleach::Input<double(std::string)> {};

double eval(pleach::Query& q, const Expr& e) {
  return pleach::match(e,
      [](const Num& n) { return n.value; },
      [&](const Var& v) { return q.get<ValueOf>(v.name); },
      [&](const Add& a) { return q.get<eval>(a.lhs) + q.get<eval>(a.rhs); },
      [&](const Mul& m) { return q.get<eval>(m.lhs) * q.get<eval>(m.rhs); },
      [&](const Let& l) {
        const Expr value = q.make<Num>(q.get<eval>(l.value));
        return q.get<eval>(pleach::substitute(l.body, l.var, value));
      });
}

void evaluating(pleach::Factory& nodes) {
  const auto x = nodes.make<Var>("x"), r = nodes.make<Var>("r");
  const Expr e = nodes.make<Let>(x, r + r, x * x);
  pleach::Engine engine{nodes};
  try {
    engine.get<eval>(e);
  } catch (const pleach::MissingInput& error) {
    std::cout << error.what() << '\n';
  }
  engine.set<ValueOf>("r", 3);
  std::cout << engine.get<eval>(e) << '\n';
}

void editing(pleach::Factory& nodes) {
  const Expr x = nodes.make<Var>("x"), y = nodes.make<Var>("y");
  const Expr e = x * x + y * y;
  pleach::Engine engine{nodes};
  engine.set<ValueOf>("x", 3);
  engine.set<ValueOf>("y", 4);
  engine.get<eval>(e);

  engine.observe([](const pleach::QueryCall& call) {
    if (const auto* keys = call.keys<eval>()) std::cout << "ran " << show(get<0>(*keys)) << ", ";
  });
  const auto print = [](double value) { std::cout << "got " << value << '\n'; };
  engine.set<ValueOf>("y", 1);
  print(engine.get<eval>(e));
  engine.set<ValueOf>("y", -1);
  print(engine.get<eval>(e));
  print(engine.get<eval>(e + x * x));
}

#include <pleach/persist.hpp>

void saving(pleach::Factory& nodes) {
  const auto x = nodes.make<Var>("x"), y = nodes.make<Var>("y"), r = nodes.make<Var>("r");
  const std::string bytes = pleach::save(nodes.make<Let>(x, r + r, x * x));

  pleach::Factory elsewhere;
  const Expr loaded = pleach::load<Expr>(elsewhere, bytes);
  std::cout << show(loaded) << '\n';
  std::cout << pleach::digest(loaded).hex() << '\n';
  std::cout << pleach::digest(nodes.make<Let>(y, r + r, y * y)).hex() << '\n';
}

int main() {
  pleach::Factory nodes;
  sharing(nodes);
  reading(nodes);
  renaming(nodes);
  rewriting(nodes);
  evaluating(nodes);
  editing(nodes);
  saving(nodes);
}
