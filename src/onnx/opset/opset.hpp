#pragma once

#include <pleach/tensor/nodes.hpp>

#include <cstdint>

namespace pleach::onnx {

inline constexpr std::int64_t newest_opset = 27;

/// Turns an operation as `opset` spells it into the one form that the tensor layer knows. Throws
/// `Error` for an attribute or an output that the operator does not have in that opset.
void upgrade(Factory& nodes, std::int64_t opset, tensor::Operation& operation);

}  // namespace pleach::onnx
