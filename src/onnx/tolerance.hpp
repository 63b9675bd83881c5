#pragma once

#include <pleach/onnx/compare.hpp>

#include <cmath>
#include <string>

namespace pleach::onnx {

/// Throws `Error`, which calls them `what`, unless both bounds are finite and not negative.
inline void check_bounds(const Tolerance& tolerance, const std::string& what = "a tolerance") {
  for (const double bound : {tolerance.relative, tolerance.absolute}) {
    if (!std::isfinite(bound) || bound < 0) throw Error(what + " must be finite and not negative");
  }
}

inline bool is_within(double actual, double expected, const Tolerance& tolerance) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (!std::isfinite(actual) || !std::isfinite(expected)) return actual == expected;
  return std::abs(actual - expected) <=
         tolerance.absolute + tolerance.relative * std::abs(expected);
}

}  // namespace pleach::onnx
