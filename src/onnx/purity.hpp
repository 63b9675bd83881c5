#pragma once

#include <pleach/tensor/operator.hpp>

#include "onnx/data.hpp"
#include "onnx/lowering.hpp"
#include "onnx/opset/opset.hpp"

namespace pleach::onnx {

inline bool is_training(const Node& node, std::int64_t opset) {
  if (node.is("BatchNormalization")) {
    return is_set(node, "training_mode") || node.output_count - node.omitted_outputs.size() > 1 ||
           (opset < 7 && !is_set(node, "is_test"));
  }
  if (!node.is("Dropout")) return false;
  if (opset < 7) return !is_set(node, "is_test");
  if (!has_input(node, 2)) return false;
  const auto mode = as<Initializer>(node.inputs[2]);
  return !mode || mode->data.elements != tensor::Tensor::of<bool>({}, {false});
}

/// Whether Pleach knows the operator, and its inputs and attributes alone decide its results. Any
/// other node is never merged, folded or changed.
inline bool is_pure(const Node& node, std::int64_t opset) {
  return opset <= newest_opset && node.output_count > 0 && is_runnable(node, opset) &&
         !node.is("Loop") && !is_training(node, opset);
}

}  // namespace pleach::onnx
