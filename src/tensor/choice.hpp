#pragma once

#include <pleach/tensor/operator.hpp>

#include <cstddef>

// What the engine and programs both ask of an operator that `is_choice`.

namespace pleach::tensor {

/// Throws as `Operator::check` does, and unless there is a condition and two inputs an output.
void check_choice(const Operator& definition, const Operation& operation);

/// The input that is the first output; the others follow it. Throws `Error` unless `condition` is
/// one bool.
std::size_t first_chosen(const Operation& operation, const Tensor& condition);

}  // namespace pleach::tensor
