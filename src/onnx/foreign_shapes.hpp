#pragma once

#include "onnx/graph.hpp"

namespace pleach::onnx {

/// For an operator that Pleach does not run, the shape of its first output if that follows plainly
/// from its attributes and the types of its inputs. An input that is left out has no rank.
std::optional<std::vector<tensor::Dimension>> foreign_shape(
    const Node& node, const std::vector<tensor::Type>& inputs);

/// Whether that output has the element type of the first input.
bool keeps_element(const Node& node);

}  // namespace pleach::onnx
