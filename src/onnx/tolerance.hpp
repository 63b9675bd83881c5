#pragma once

#include <pleach/onnx/compare.hpp>

#include <cmath>

namespace pleach::onnx {

inline void check_bounds(const Tolerance& tolerance) {
  for (const double bound : {tolerance.relative, tolerance.absolute}) {
    if (!std::isfinite(bound) || bound < 0)
      throw Error("a tolerance must be finite and not negative");
  }
}

inline bool is_within(double actual, double expected, const Tolerance& tolerance) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (!std::isfinite(actual) || !std::isfinite(expected)) return actual == expected;
  return std::abs(actual - expected) <=
         tolerance.absolute + tolerance.relative * std::abs(expected);
}

}  // namespace pleach::onnx
