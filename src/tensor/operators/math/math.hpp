#pragma once

#include <pleach/tensor/operator.hpp>

#include <vector>

// The operators that compute new elements. Each is defined beside its type rule and kernel.

namespace pleach::tensor::operators {

Operator bias_add();
Operator conv();

std::vector<Operator> arithmetic_operators();
std::vector<Operator> matrix_operators();
std::vector<Operator> normalizing_operators();
std::vector<Operator> pooling_operators();
std::vector<Operator> reducing_operators();
std::vector<Operator> selecting_operators();
std::vector<Operator> unary_operators();

/// Those that ONNX has.
inline std::vector<Operator> math_operators() {
  std::vector<Operator> all = {conv()};
  for (const auto& group :
       {arithmetic_operators(), matrix_operators(), normalizing_operators(), pooling_operators(),
        reducing_operators(), selecting_operators(), unary_operators()}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

}  // namespace pleach::tensor::operators
