#pragma once

#include "onnx/graph.hpp"

#include <string>

// Texts for two values that differ, which show the difference however long the values are.

namespace pleach::onnx {

/// `a -> b`, with "none" for a side that is empty. No text is ever on both sides.
std::string arrow(const std::string& a, const std::string& b);

struct Contrast {
  /// Empty for a side that has nothing there.
  std::string a;
  std::string b;
  /// Where the two are within their values, such as `[16]`. Empty if they are the whole values.
  std::string place = {};
  /// What else differs, such as `, and 2 later elements`.
  std::string rest = {};

  /// What follows the name of the value: `[16] 1 -> 2`, or ` 1 -> 2`.
  std::string text() const { return place + ' ' + arrow(a, b) + rest; }
};

/// For two settings that are not the same. Short ones are shown whole, and others where they first
/// differ. The two texts always differ.
Contrast contrast(const Setting& a, const Setting& b);

}  // namespace pleach::onnx
