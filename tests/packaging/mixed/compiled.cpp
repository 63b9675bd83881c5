#include "shared.hpp"

using namespace pleach::scalar;

pleach::Ref<Pair> square_and_slope(pleach::Factory& nodes, pleach::Engine& engine) {
  const Expr x = variable(nodes, "x");
  return nodes.make<Pair>(x * x, engine.get<derivative>(x * x, x));
}

double total_at(pleach::Engine& engine, const pleach::Ref<Pair>& pair, double x) {
  engine.set<Feed>("x", x);
  return engine.get<total>(pair);
}
