#pragma once

#include "onnx/graph.hpp"

#include <optional>

// What a node of ONNX's own may leave out, and still mean the same.

namespace pleach::onnx {

/// The value that a single-valued attribute of `node` has when it is left out, if that is known.
std::optional<Setting> default_of(const Node& node, std::string_view attribute, std::int64_t opset);

/// Removes the omitted inputs and outputs at the end of an operator of ONNX's own.
void drop_trailing_omissions(Node& node);

/// Does that, and removes the attributes that only spell out a default.
void drop_defaults(Node& node, std::int64_t opset);

}  // namespace pleach::onnx
