#pragma once

#include "onnx/graph.hpp"

// ONNX defines some operators by a function of others, and its library holds those.

namespace pleach::onnx {

bool has_standard_body(const Node& node, std::int64_t opset);

/// A document whose one function is the body for such a node, given ONNX's number for the element
/// type of each input, or 0. Throws `Error` if ONNX has none for those.
Document standard_body(const Node& node, std::int64_t opset,
                       const std::vector<std::int32_t>& elements);

}  // namespace pleach::onnx
