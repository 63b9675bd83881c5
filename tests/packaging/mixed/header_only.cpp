// Succeeds if the nodes and results that either file makes serve the other.
#include "shared.hpp"

using namespace pleach::scalar;

int main() {
  pleach::Factory nodes;
  pleach::Engine engine{nodes};
  int runs = 0;
  engine.observe([&](const pleach::QueryCall&) { ++runs; });

  const Expr x = variable(nodes, "x");
  const pleach::Ref<Pair> pair = square_and_slope(nodes, engine);
  bool right = pair == nodes.make<Pair>(x * x, x + x) && total_at(engine, pair, 3) == 15;

  // The library itself asked for the first of these.
  runs = 0;
  right = right && engine.get<derivative>(x, x) == literal(nodes, 1) &&
          engine.get<total>(pair) == 15 && runs == 0;

  engine.set<Feed>("x", 4.0);
  right = right && engine.get<total>(pair) == 24;
  runs = 0;
  right = right && total_at(engine, pair, 4) == 24 && runs == 0;

  nodes.collect();
  return right && to_string(pleach::cast<Expr>(pair->first)) == "x * x" ? 0 : 1;
}
