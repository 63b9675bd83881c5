#pragma once

#include <pleach/onnx/run.hpp>

namespace pleach::onnx {

/// How far a floating-point element may be from another: `absolute` plus this share of the other. A
/// NaN or an infinity matches only itself, and other elements must be equal.
struct Tolerance {
  double relative = 1e-3;  ///< The share.
  double absolute = 1e-4;  ///< What is allowed even beside zero.
};

/// How a value of the second model stands to its counterpart in the first.
struct Deviation {
  ///@{
  /// What each file calls the value, and its type there.
  std::string a, b;
  tensor::Type type_a, type_b;
  ///@}
  /// The node of the second file that gives it, such as `Conv node "stem"`, if any does.
  std::string source = {};
  /// A value that this is computed from, in either file, and that has no counterpart in the other.
  std::string after = {};
  /// How many elements are beyond the tolerance. If the shapes differ, that is all, and at least 1.
  std::int64_t beyond = 0;
  /// How many elements are a NaN in either.
  std::int64_t nans = 0;
  ///@{
  /// The largest difference of two elements that are numbers, and the largest finite element of the
  /// first. Both are without their signs.
  double largest = 0, scale = 0;
  ///@}
};

/// What `compare` finds.
struct Comparison {
  /// The values that differ though none before them does, in the order of the second file.
  std::vector<Deviation> first;
  /// One for each pair of outputs, whether or not they differ.
  std::vector<Deviation> outputs;
  /// The outputs that only one model has.
  std::vector<std::string> unpaired;
  ///@{
  /// How many pairs of values were compared, and how many of those differ.
  std::size_t compared = 0, differing = 0;
  ///@}
  ///@{
  /// How many operators ran for each model. What they share counts for the first.
  std::size_t computed_a = 0, computed_b = 0;
  ///@}

  /// Whether nothing differs, and every output has a counterpart.
  bool agree() const { return differing == 0 && unpaired.empty(); }
};

/// Runs two models of one factory, and compares each value of their main graphs with its
/// counterpart: the value of the same name, or that of the node which `diff` pairs it with. It
/// holds all of those in memory at once. Throws as `Runner::run` does, and for a tolerance that is
/// negative.
Comparison compare(Runner& runner, const Model& a, const Feeds& feeds_a, const Model& b,
                   const Feeds& feeds_b, const Tolerance& tolerance = {});

/// A line for each first difference, up to 20, one for each output, and one that sums up. It is
/// safe to show on a terminal.
std::string to_string(const Comparison& comparison);

}  // namespace pleach::onnx
