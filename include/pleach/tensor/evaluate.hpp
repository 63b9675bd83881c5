#pragma once

#include <pleach/query.hpp>
#include <pleach/tensor/nodes.hpp>
#include <pleach/tensor/operator.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace pleach::tensor {

/// The value of every variable of a name: `engine.set<Feed>("x", tensor)`.
struct Feed : Input<Tensor(std::string)> {};

/// The operator that a name stands for: `engine.set<Definition>("Gelu", gelu)`. A name that is not
/// set stands for Pleach's own operator of that name. Setting or erasing one recomputes the
/// values, types and passes that used it.
struct Definition : Input<Operator(std::string)> {};

/// The most bytes that one output of an operator, or its scratch memory, may take. While it is not
/// set, that is `default_max_result`. Changing it recomputes every value.
struct MaxResult : Input<std::size_t()> {};

/// The query for the value of an expression: `engine.get<evaluate>(y)`. It runs only the operations
/// whose inputs or definitions have changed. Throws `MissingInput` for a variable with no value,
/// and `Error` for a value that does not fit its variable, an unknown operator, or operands that
/// an operator refuses.
Tensor evaluate(Query& q, const Expr& expr);

/// The query for all the outputs of an operation, on which `evaluate` is built. It runs once for
/// each run of an operator, so it is the one to observe. Throws as `evaluate` does.
std::vector<Tensor> compute(Query& q, const Ref<Operation>& operation);

/// The values of `outputs`, as `evaluate` gives them. Whatever the engine's byte budget, it runs no
/// operation twice, and none whose value is ready in the engine or only leads to such a value: it
/// goes in post-order, and holds each value just until its last reader has run. `progress` is told
/// how many operations are settled, of how many; that counts the branches that are not taken.
/// With `Threads`, operations that do not need each other run side by side.
/// Linear in the operations. Throws as `evaluate` does.
std::vector<Tensor> evaluate_all(
    Engine& engine, const std::vector<Expr>& outputs,
    const std::function<void(std::size_t done, std::size_t total)>& progress = {});

}  // namespace pleach::tensor
