#pragma once

#include "onnx/graph.hpp"

// The form in which models that `hash` calls the same are structurally equal.

namespace pleach::onnx {

/// The model without what `drop_defaults` removes, and with what is unused in an order that depends
/// on content alone. Names are kept.
Ref<Root> canonical(const Ref<Root>& root);

}  // namespace pleach::onnx
