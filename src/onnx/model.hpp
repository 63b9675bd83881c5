#pragma once

#include <pleach/onnx/model.hpp>

#include <string>

namespace pleach::onnx {

/// The node of the model's file that `operation` was made for, as errors name it, or nothing if
/// there is none. Of equal nodes it is the first that an output needs. Linear in the model's size.
std::string describe_origin(const Model& model, const Ref<tensor::Operation>& operation);

}  // namespace pleach::onnx
