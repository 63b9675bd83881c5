#pragma once

#include <pleach/tensor/operator.hpp>

#include <vector>

// The operators that arrange, select or describe elements. Each is defined beside its type rule
// and kernel.

namespace pleach::tensor::operators {

Operator reshape();
Operator split();
Operator unsqueeze();

inline std::vector<Operator> layout_operators() { return {reshape(), split(), unsqueeze()}; }

}  // namespace pleach::tensor::operators
