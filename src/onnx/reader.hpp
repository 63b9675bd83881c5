#pragma once

#include "onnx/graph.hpp"

// What the reader does beside `read_document`.

namespace pleach::onnx {

/// The document of a model that is in memory and has no external data.
Document read_message(std::shared_ptr<const proto::ModelProto> model);

/// The name of the function's attribute that this one stands for, or nothing.
std::string reference_in(const Encoded& attribute);

/// The value of an attribute that was kept as its message.
Setting decoded(const Encoded& attribute);

}  // namespace pleach::onnx
