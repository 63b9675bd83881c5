#pragma once

#include <pleach/onnx/diff.hpp>

#include "onnx/graph.hpp"

// Compares tensors of every element type that ONNX has.

namespace pleach::onnx {

/// Whether type, shape and bits are the same.
bool same_data(const Data& a, const Data& b);

/// How two tensors that are not the same differ, as a cause that has no names yet.
Cause weight_change(const Data& a, const Data& b);

/// Whether `change`, to `weight`, moves floating-point elements by no more than `tolerance`.
bool is_within(std::optional<double> tolerance, const Data& weight, const Cause& change);

}  // namespace pleach::onnx
