#pragma once

#include <pleach/onnx/model.hpp>

#include "onnx/graph.hpp"

#include <string>

namespace pleach::onnx {

/// The node of the model's file that `operation` was made for, as errors name it, or nothing if
/// there is none. Of equal nodes it is the first that an output needs. Linear in the model's size.
std::string describe_origin(const Model& model, const Ref<tensor::Operation>& operation);

/// The nodes of the file that a model was made from. Throws `Error` if its function has been
/// changed.
const Ref<Root>& root_of(const Model& model);

}  // namespace pleach::onnx
