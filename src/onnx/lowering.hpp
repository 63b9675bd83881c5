#pragma once

#include <pleach/query.hpp>
#include <pleach/tensor/operator.hpp>

#include "onnx/graph.hpp"

#include <functional>
#include <vector>

// From the nodes of a file to expressions of the tensor layer.

namespace pleach::onnx {

/// The value of a Constant node. Throws `Error` unless it has one attribute, of a known name.
Data constant_of(const Node& node);

/// Whether a node is a standard operator that Pleach runs, by a kernel or by ONNX's body for it.
bool is_runnable(const Node& node, std::int64_t opset);

/// What all the lowering of one model shares.
struct Inlining {
  /// Where the local functions are, if they are to be inlined.
  const Root* root = nullptr;
  /// For the element types that some bodies depend on. One is made if it is needed and not given.
  Engine* types = nullptr;
  std::unique_ptr<Engine> own_types = {};
  std::size_t nodes_inlined = 0;
};

struct Lowering {
  using ExprOf = std::function<tensor::Expr(const Value&)>;

  Factory& nodes;
  std::int64_t opset;
  const tensor::Operators& operators;
  Inlining& inlining;
  /// The attributes of the call that is being inlined, and how many calls are around it.
  Settings arguments = {};
  int depth = 0;

  /// The local function that `node` calls, or null.
  const LocalFunction* function_for(const Node& node) const;

  /// Whether there is an operator or a function for `node`.
  bool knows(const Node& node) const;

  /// The expression for each output of a node that it knows, given those for what the node reads.
  /// That includes the outputs of an If's branches, but nothing within a Loop's body. Throws
  /// `Error` for an input, an attribute or an output that the operator does not have.
  std::vector<tensor::Expr> lower(const Node& node, const ExprOf& expr_of) const;

  /// The type, with `element` in place of its own.
  tensor::Type lower(const DeclaredType& type, tensor::ElementType element) const;

  /// Nothing if `expr` has no type.
  std::optional<tensor::ElementType> element_of(const tensor::Expr& expr) const;
};

}  // namespace pleach::onnx
