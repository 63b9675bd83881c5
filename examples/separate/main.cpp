#include "language.hpp"

#include <iostream>

int main() {
  using namespace calc;
  pleach::Factory nodes;
  const Expr sum = nodes.make<Add>(nodes.make<Num>(1), nodes.make<Num>(2));
  const Expr folded = fold(nodes.make<Add>(sum, sum));

  std::cout << folded << '\n';
  return folded == nodes.make<Num>(6) ? 0 : 1;
}
