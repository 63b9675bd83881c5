#pragma once

#include <pleach/query.hpp>
#include <pleach/tensor/nodes.hpp>

// To add a standard pass, define it in a file of its own, declare it here, and list it in
// passes.cpp. Each is given a function whose types have been checked, but a branch of an If that
// need not be taken may still hold operations that have none.

namespace pleach::tensor::passes {

Ref<Function> canonicalize_ops(Query& q, const Ref<Function>& function);
Ref<Function> fold_constants(Query& q, const Ref<Function>& function);
Ref<Function> simplify(Query& q, const Ref<Function>& function);

}  // namespace pleach::tensor::passes
