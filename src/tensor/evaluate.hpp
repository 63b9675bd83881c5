#pragma once

#include <pleach/tensor/evaluate.hpp>

namespace pleach::tensor {

/// Where an operation came from, for an error. Empty if that is not known.
using Locator = std::function<std::string(const Ref<Operation>&)>;

/// `evaluate_all`, which adds the place of an operation that fails to its `Error`.
/// `locate` is called only then, and may use the engine.
std::vector<Tensor> evaluate_all(Engine& engine, const std::vector<Expr>& outputs,
                                 const std::function<void(std::size_t, std::size_t)>& progress,
                                 const Locator& locate);

}  // namespace pleach::tensor
