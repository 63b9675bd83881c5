#pragma once

#include <pleach/tensor/evaluate.hpp>

#include <string>
#include <vector>

// What evaluation, inference and the passes all ask about an operator.

namespace pleach::tensor {

/// Pleach's own operator of that name, or null.
const Operator* built_in(const std::string& name);

/// The engine's `Definition` of `name`, or else Pleach's own. Throws `Error` if there is neither.
const Operator& operator_named(Query& q, const std::string& name);

/// Whether `name` stands for Pleach's own operator, so that a rule may rely on what it means.
bool is_built_in(Query& q, const std::string& name);

/// Throws `Error` unless the operator has the functions that running it takes.
void check_runnable(const Operator& definition);

/// One type for each output. Throws `Error` if the type rule is missing, refuses or miscounts.
std::vector<Type> apply_type_rule(const Operator& definition, const Operands& operands);

}  // namespace pleach::tensor
