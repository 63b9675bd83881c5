#pragma once

#include <pleach/onnx/document.hpp>
#include <pleach/persist/digest.hpp>

namespace pleach::onnx {

/// What `hash` sees.
struct HashOptions {
  /// Whether the elements of floating-point initializers count. Their types and shapes always do.
  bool weights = true;
  /// Leaves out all that training decides, whatever `weights` is: also weights that are quantized
  /// or held in attributes, such as a Constant's, and the tables of tree ensembles and SVMs.
  bool architecture = false;
};

/// A fingerprint that is safe to store. It sees through names, the order of nodes and attributes,
/// defaults that are spelled out, metadata and how tensors are stored. Linear in the model's size,
/// and refuses no model.
Digest hash(const Document& document, const HashOptions& options = {});

}  // namespace pleach::onnx
