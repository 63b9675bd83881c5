#pragma once

#include <pleach/tensor/operator.hpp>

#include <vector>

// The operators that compute new elements. Each is defined beside its type rule and kernel.

namespace pleach::tensor::operators {

Operator bias_add();
Operator conv();
Operator conv_transpose();
Operator einsum();
Operator non_max_suppression();
Operator top_k();

std::vector<Operator> activation_operators();
std::vector<Operator> arithmetic_operators();
std::vector<Operator> lane_operators();
std::vector<Operator> matrix_operators();
std::vector<Operator> normalizing_operators();
std::vector<Operator> pooling_operators();
std::vector<Operator> quantizing_operators();
std::vector<Operator> recurrent_operators();
std::vector<Operator> reducing_operators();
std::vector<Operator> selecting_operators();
std::vector<Operator> unary_operators();

/// Those of ONNX whose kernels need other element types widened, and the two that take any.
inline std::vector<Operator> math_operators() {
  std::vector<Operator> all = {conv(), conv_transpose(), einsum(), top_k()};
  for (const auto& group :
       {activation_operators(), arithmetic_operators(), lane_operators(), matrix_operators(),
        normalizing_operators(), pooling_operators(), recurrent_operators(), reducing_operators(),
        selecting_operators(), unary_operators()}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  for (Operator& each : all) each.widens = each.name != "Cast" && each.name != "Where";
  return all;
}

}  // namespace pleach::tensor::operators
