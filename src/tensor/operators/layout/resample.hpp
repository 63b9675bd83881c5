#pragma once

#include <pleach/tensor/operator.hpp>

#include <cstdint>
#include <span>

// The arithmetic of Resize, apart from the many ways to ask for it.

namespace pleach::tensor::operators {

/// How a value is found for a place in the input. Enumerators have the names that ONNX uses.
struct Sampling {
  enum class Mode { nearest, linear, cubic };
  enum class Rounding { round_prefer_floor, round_prefer_ceil, floor, ceil };
  enum class Coordinates {
    half_pixel,
    half_pixel_symmetric,
    pytorch_half_pixel,
    align_corners,
    asymmetric,
    tf_half_pixel_for_nn,
    tf_crop_and_resize,
  };

  Mode mode;
  Rounding rounding;
  Coordinates coordinates;
  bool ceil_when_shrinking;
  bool antialias;
  bool exclude_outside;
  double cubic_coefficient;
  double extrapolation_value;
};

/// A scale as a fraction, so that a place that falls on an element or between two does so exactly.
struct Scale {
  double numerator = 1;
  double denominator = 1;

  double value() const { return numerator / denominator; }
};

/// How one axis changes. Neither size is 0, and `size * scale` is within 1 of `new_size`.
struct ResizedAxis {
  std::int64_t size = 1;
  std::int64_t new_size = 1;
  Scale scale = {};
  /// Whether the scale was given as a float, and the new size follows from it.
  bool is_scaled = false;
  /// The region of interest, as finite fractions of the axis.
  double start = 0;
  double end = 1;
};

/// Writes the first output from `source`, with one entry of `axes` for each of its axes. Time and
/// scratch memory are linear in the larger of the two, for each axis that changes.
void resample(const Tensor& source, std::span<const ResizedAxis> axes, const Sampling& sampling,
              Results& out);

}  // namespace pleach::tensor::operators
