#pragma once

#include "onnx/diff/vertices.hpp"

#include <vector>

// Two graphs with some vertices hidden, so that they look alike across fusion and quantisation.
// Every vertex keeps its position and its partner, and what read a hidden one reads past it.

namespace pleach::onnx {

/// Only the inputs, the layers with their weights, and the nodes where paths of data meet.
std::vector<Vertex> outline(std::vector<Vertex> vertices);

/// Without the nodes that quantise, and those whose family only one graph has.
std::vector<Vertex> common_part(std::vector<Vertex> vertices, std::size_t first_of_b);

}  // namespace pleach::onnx
