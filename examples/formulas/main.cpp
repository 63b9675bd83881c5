// A formula from text, its gradient, and both over the rows of a table.
#include <pleach/scalar.hpp>
#include <pleach/scalar/gradient.hpp>
#include <pleach/scalar/kernel.hpp>
#include <pleach/scalar/optimize.hpp>
#include <pleach/scalar/parse.hpp>

#include <iostream>

int main() {
  using namespace pleach::scalar;

  pleach::Engine engine;
  pleach::Factory& nodes = engine.factory();
  const Expr a = variable(nodes, "a"), k = variable(nodes, "k"), t = variable(nodes, "t");

  const Expr model = parse(nodes, "t < 0 ? 0 : a * 2^(-k*t)");
  const std::vector<Expr> slopes = gradient(model, {a, k});

  const Kernel kernel{{model, slopes[0], slopes[1]}, {a, k, t}};
  const std::vector<double> height{8}, rate{1}, times{-1, 0, 1, 2};
  std::vector<double> values(4), by_a(4), by_k(4);
  kernel({height, rate, times}, {values, by_a, by_k});  // values: 0, 8, 4, 2

  const std::vector<Expr> outputs{parse(nodes, "a * t^2 + k * t"), parse(nodes, "k + t * a")};
  const std::vector<Expr> cheaper = optimize(outputs);  // the first is now the second times t
  std::cout << evaluation_cost(outputs) << " to " << evaluation_cost(cheaper) << '\n';  // 45 to 3

  engine.set<Formula>("k", parse(nodes, "1 / half_life"));
  const Expr whole = engine.get<expand>(model);
  std::cout << whole << '\n';  // select(t < 0, 0, a * pow(2, -(1 / half_life) * t))

  const bool is_right = evaluation_cost(outputs) == 45 && evaluation_cost(cheaper) == 3 &&
                        values == std::vector<double>{0, 8, 4, 2} &&
                        by_a == std::vector<double>{0, 1, 0.5, 0.25} &&
                        to_string(whole) == "select(t < 0, 0, a * pow(2, -(1 / half_life) * t))";
  return is_right ? 0 : 1;
}
