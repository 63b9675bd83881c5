#pragma once

#include <pleach/tensor/nodes.hpp>

#include "onnx/proto.hpp"

#include <cstdint>

namespace pleach::onnx {

/// Whether `domain` is ONNX's own.
bool is_standard(std::string_view domain);

/// The version of the standard operators that `model` uses. Throws `Error` if it is not known.
std::int64_t standard_opset(const proto::ModelProto& model);

/// Turns an operation as `opset` spells it into the one form that the tensor layer knows. Throws
/// `Error` for an attribute or an output that the operator does not have in that opset.
void upgrade(Factory& nodes, std::int64_t opset, tensor::Operation& operation);

}  // namespace pleach::onnx
