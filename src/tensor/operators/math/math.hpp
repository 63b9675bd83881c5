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

}  // namespace pleach::tensor::operators
