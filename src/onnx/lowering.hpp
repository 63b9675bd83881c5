#pragma once

#include <pleach/tensor/operator.hpp>

#include "onnx/graph.hpp"

#include <functional>
#include <vector>

// From the nodes of a file to expressions of the tensor layer.

namespace pleach::onnx {

/// The value of a Constant node. Throws `Error` unless it has one attribute, of a known name.
Data constant_of(const Node& node);

struct Lowering {
  Factory& nodes;
  std::int64_t opset;
  const tensor::Operators& operators;

  /// Whether there is an operator for `node`.
  bool knows(const Node& node) const;

  /// The expression for each output of a node that it knows, given those for what the node reads.
  /// Throws `Error` for an input, an attribute or an output that the operator does not have.
  std::vector<tensor::Expr> lower(const Node& node,
                                  const std::function<tensor::Expr(const Value&)>& expr_of) const;

  /// The type, with `element` in place of its own.
  tensor::Type lower(const DeclaredType& type, tensor::ElementType element) const;
};

}  // namespace pleach::onnx
