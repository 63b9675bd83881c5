#pragma once

#include "onnx/lowering.hpp"

// The nodes that stand for a graph: calls of functions, and Loops.

namespace pleach::onnx {

/// The outputs of `function`, inlined for the call `node`.
std::vector<tensor::Expr> lower_call(const Lowering& lowering, const LocalFunction& function,
                                     const Node& node, const Lowering::ExprOf& expr_of);

/// The tensor layer's Loop, whose further inputs are what the body reads from outside.
tensor::Operation lower_loop(const Lowering& lowering, const Node& node,
                             const Lowering::ExprOf& expr_of);

}  // namespace pleach::onnx
