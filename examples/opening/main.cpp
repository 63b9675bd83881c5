// clang-format off
#include <pleach/query.hpp>

using Expr = pleach::Ref<struct Num, struct Var, struct Add>;
struct Num { double value; };
struct Var { std::string name; };
struct Add { Expr lhs, rhs; };
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Add, lhs, rhs);

struct ValueOf : pleach::Input<double(std::string)> {};

double eval(pleach::Query& q, const Expr& e) {
  return pleach::match(e,
      [](const Num& n) { return n.value; },
      [&](const Var& v) { return q.get<ValueOf>(v.name); },
      [&](const Add& a) { return q.get<eval>(a.lhs) + q.get<eval>(a.rhs); });
}

int main() {
  pleach::Factory nodes;
  Expr x = nodes.make<Var>("x"), y = nodes.make<Var>("y");
  Expr e = nodes.make<Add>(nodes.make<Add>(x, x), y);

  pleach::Engine engine{nodes};
  engine.set<ValueOf>("x", 3.0);
  engine.set<ValueOf>("y", 1.0);
  double first = engine.get<eval>(e);   // 7
  engine.set<ValueOf>("y", 2.0);
  double second = engine.get<eval>(e);  // 8, without evaluating x + x again
  return first == 7 && second == 8 ? 0 : 1;
}
