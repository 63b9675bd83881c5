#pragma once

#include <pleach/tensor/operator.hpp>

#include <optional>
#include <vector>

// What inference knows of the values of small tensors, above all of shapes and arithmetic on them.

namespace pleach::tensor {

/// What is known of each element of a scalar or vector of up to 64 int32s, int64s or bools.
std::optional<std::vector<Dimension>> elements_of(const Operand& operand);

/// Gives `outputs`, whose types the rule has given, the `value` or `elements` that follow from the
/// operands. It reads and computes no tensor of over 64 elements, and what fails stays unknown.
void add_known_values(const Operator& definition, const Operation& operation, const Operands& in,
                      std::vector<Operand>& outputs);

}  // namespace pleach::tensor
