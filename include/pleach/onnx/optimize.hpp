#pragma once

#include <pleach/onnx/document.hpp>

#include <cstddef>
#include <map>
#include <string>

namespace pleach::onnx {

/// What `optimize` may change.
struct OptimizeOptions {
  /// Turns each input that has a default into a constant, and so removes it from the inputs.
  bool freeze_initializers = false;
  /// Leaves out the fusions, which change rounding.
  bool exact = false;
  /// Folds constants even where that makes the file larger, as storing a fill does.
  bool fold_all = false;
};

/// What `optimize` made, and how.
struct Optimized {
  Document document;  ///< The optimised model.
  /// How often each kind of change was made, by its description. Empty if the model is as it was.
  std::map<std::string, std::size_t> changes = {};
  ///@{
  /// The nodes of the graph and its subgraphs.
  std::size_t nodes_before = 0;
  std::size_t nodes_after = 0;
  ///@}
};

/// An equivalent model with fewer nodes, and the same inputs, outputs, metadata and opset. What
/// Pleach cannot run passes through, so no model is refused. Optimising the result changes nothing.
/// It repeats passes, each linear in the model's size, until one makes no change.
Optimized optimize(const Document& document, const OptimizeOptions& options = {});

}  // namespace pleach::onnx
