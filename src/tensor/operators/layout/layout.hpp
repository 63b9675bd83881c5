#pragma once

#include <pleach/tensor/operator.hpp>

#include <vector>

// The operators that arrange, select or describe elements. Each is defined beside its type rule
// and kernel.

namespace pleach::tensor::operators {

Operator choice();
Operator concat();
Operator constant_of_shape();
Operator expand();
Operator flatten();
Operator gather();
Operator identity();
Operator loop();
Operator pad();
Operator range();
Operator reshape();
Operator resize();
Operator shape_of();
Operator size_of();
Operator slice();
Operator split();
Operator squeeze();
Operator transpose();
Operator unsqueeze();

std::vector<Operator> arranging_operators();
std::vector<Operator> indexed_operators();

inline std::vector<Operator> layout_operators() {
  return {choice(), concat(),  constant_of_shape(), expand(),   flatten(),  gather(),  identity(),
          pad(),    range(),   reshape(),           resize(),   shape_of(), size_of(), slice(),
          split(),  squeeze(), transpose(),         unsqueeze()};
}

/// The dimensions that a call of Shape lists. Its input must have a rank.
std::vector<Dimension> listed_dimensions(const Operands& in);

}  // namespace pleach::tensor::operators
