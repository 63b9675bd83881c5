#pragma once

#include "onnx/inference.hpp"

#include <string>
#include <unordered_map>
#include <vector>

namespace pleach::onnx {

/// The outputs of a node that have names.
std::vector<Value> results_of(const Ref<Node>& node);

/// The types of one graph and its subgraphs: inferred where they can be, and otherwise as declared.
class Types {
 public:
  Types(const Ref<Graph>& graph, const Opsets& opsets);

  std::string text(const Value& value);
  std::string text(const Ref<Node>& node);

  /// Why a node of the main graph refuses its inputs' types, or nothing if it does not.
  std::string error(const Ref<Node>& node);

 private:
  const DeclaredType* declared(const Value& value) const;
  void declare(const Value& value, const DeclaredType& type);
  void add_declarations(const Ref<Graph>& graph);

  std::unordered_map<Value, DeclaredType> declared_;
  // A declaration may be stale, so a refusal is an error only if this one has it too.
  Inference undeclared_;
  Inference inference_;
};

}  // namespace pleach::onnx
