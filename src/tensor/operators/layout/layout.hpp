#pragma once

#include <pleach/tensor/operator.hpp>

#include <vector>

// The operators that arrange, select or describe elements. Each is defined beside its type rule
// and kernel.

namespace pleach::tensor::operators {

Operator loop();
Operator pad();
Operator resize();

std::vector<Operator> arranging_operators();
std::vector<Operator> choosing_operators();
std::vector<Operator> generating_operators();
std::vector<Operator> indexed_operators();
std::vector<Operator> splitting_operators();
std::vector<Operator> strided_operators();
std::vector<Operator> view_operators();

/// The dimensions that a call of Shape lists. Its input must have a rank.
std::vector<Dimension> listed_dimensions(const Operands& in);

}  // namespace pleach::tensor::operators
