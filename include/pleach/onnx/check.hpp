#pragma once

#include <pleach/tensor/operator.hpp>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace pleach::onnx {

/// How `check_folder` runs and compares.
struct CheckOptions {
  /// A floating-point element may be off by the absolute tolerance plus this share of the one
  /// expected. A NaN or an infinity matches only itself, and other elements must be equal.
  double relative_tolerance = 1e-3;
  double absolute_tolerance = 1e-4;  ///< How far it may be off beyond that share.
  /// The most bytes that one output of an operator, its scratch memory, or a sparse tensor that is
  /// made dense may take.
  std::size_t max_result = tensor::default_max_result;
  /// Told how many operations of a data set are settled, of how many.
  std::function<void(std::size_t done, std::size_t total)> progress = {};
};

/// What `check_folder` finds.
struct Checked {
  std::size_t data_sets = 0;  ///< How many data sets the folder has.
  /// A line with the place and the cause for each data set that fails, or one for the whole folder
  /// if it cannot be read. Empty if the folder passes.
  std::vector<std::string> failures = {};
};

/// Runs a folder's `model.onnx` on each `test_data_set_*` in it, and compares the outputs. It costs
/// one run for each, and keeps no result longer than it is needed. Throws `Error` only for a
/// tolerance that is negative or not finite.
Checked check_folder(const std::filesystem::path& folder, const CheckOptions& options = {});

}  // namespace pleach::onnx
