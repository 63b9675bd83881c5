#pragma once

#include <pleach/tensor/operator.hpp>

#include <vector>

// The operators that compute new elements. Each is defined beside its type rule and kernel.

namespace pleach::tensor::operators {

Operator add();
Operator bias_add();
Operator conv();
Operator matmul();
Operator max_pool();
Operator mul();
Operator relu();
Operator sub();

/// Those that ONNX has.
inline std::vector<Operator> math_operators() {
  return {add(), conv(), matmul(), max_pool(), mul(), relu(), sub()};
}

}  // namespace pleach::tensor::operators
