#pragma once

#include "onnx/graph.hpp"

#include <string>

// Short texts for tensors, types and attributes, as listings and errors show them.

namespace pleach::onnx {

/// Such as `float16[2, 3]` or `sequence of float32[batch]`.
std::string type_text(const Data& data);
std::string type_text(const DeclaredType& type);

/// The type, and the first elements if Pleach can read them.
std::string data_text(const Data& data);

/// A short line for an attribute's value.
std::string setting_text(const Setting& setting);

}  // namespace pleach::onnx
