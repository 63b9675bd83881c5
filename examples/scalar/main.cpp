// A formula, its value and its derivative, before and after an edit.
#include <pleach/scalar.hpp>

#include <iostream>

int main() {
  using namespace pleach::scalar;

  pleach::Engine engine;
  const Expr x = variable(engine.factory(), "x");
  const Expr y = variable(engine.factory(), "y");
  const Expr distance = sqrt(x * x + y * y);

  engine.set<Feed>("x", 3);
  engine.set<Feed>("y", 4);
  std::cout << distance << " = " << engine.get<evaluate>(distance) << '\n';  // ... = 5

  const Expr slope = engine.get<derivative>(distance, x);
  std::cout << slope << " = " << engine.get<evaluate>(slope) << '\n';  // ... = 0.6

  const Expr capped = select(logical_and(x > 0, y > 0), min(distance, 4.5), 0);  // now 4.5
  const Expr tidy = engine.get<simplify<Math::real>>(2 * x * 3 + y - y);         // 6 * x
  if (engine.get<evaluate>(capped) != 4.5 || tidy != 6 * x) return 1;

  engine.set<Feed>("y", -4);  // Only y and y * y run again.
  const pleach::Counters before = engine.counters();
  const double unchanged = engine.get<evaluate>(slope);

  return unchanged == 0.6 && (engine.counters() - before).runs == 2 ? 0 : 1;
}
