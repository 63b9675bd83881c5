#pragma once

#include "onnx/diff/vertices.hpp"

#include <optional>

// Layers are the convolutions and matrix products, which fusion and quantisation keep, though
// perhaps as another operator.

namespace pleach::onnx {

/// One name for all forms of an operator: "Conv" for a QLinearConv, "Add" for a QLinearAdd.
std::string family_of(const Node& node);

/// Whether a node takes its first input to or from quantised numbers.
bool is_quantizer(const Node& node);

/// Which input of a layer is its weight, or `absent` for any other node.
std::size_t weight_position(const Node& node);

/// The operands of two layers of one family by their parts, or nothing for any other vertices.
std::optional<Alignment> layer_alignment(const Vertex& x, const Vertex& y);

}  // namespace pleach::onnx
