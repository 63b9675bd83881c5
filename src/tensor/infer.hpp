#pragma once

#include <pleach/tensor/infer.hpp>

#include <optional>
#include <vector>

namespace pleach::tensor {

// What these three queries say holds whenever the expression can be evaluated. Each is O(1) once
// the operation has been typed, and gives nothing where `infer_type` would throw.

/// The type of `expr`.
std::optional<Type> try_infer_type(Query& q, const Expr& expr);

/// The value of a constant, or of a tensor of up to 64 elements that follows from constants and
/// fixed dimensions.
std::optional<Tensor> infer_value(Query& q, const Expr& expr);

/// What is known of each element of a scalar or vector of up to 64 int32s or int64s. A number may
/// be negative; a symbol stands for the size of an axis.
std::optional<std::vector<Dimension>> infer_elements(Query& q, const Expr& expr);

/// The input that an output of `operation` is, if that is a choice whose condition is known; or
/// else null.
Expr chosen_value(Query& q, const Ref<Operation>& operation, std::size_t index);

/// Types every output of `function`. Throws as `infer_type` does, with a path from the function.
void check_types(Query& q, const Ref<Function>& function);

}  // namespace pleach::tensor
