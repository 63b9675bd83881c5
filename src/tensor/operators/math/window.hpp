#pragma once

#include "tensor/operators/rules.hpp"

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace pleach::tensor::operators {

/// The attributes that every operator with a sliding window takes, after its `own`.
std::vector<Parameter> window_parameters(std::vector<Parameter> own);

/// One of them that is a list of `size`, checked. Its elements default to the `least` they may be.
Integers window_list(const Operands& in, const std::string& name, std::size_t size,
                     std::int64_t least);

enum class AutoPad { not_set, valid, same_upper, same_lower };

AutoPad auto_pad(const Operands& in);

/// Whether the padding follows from the output's size, which the stride alone decides.
constexpr bool pads_to_fit(AutoPad mode) { return mode >= AutoPad::same_upper; }

/// A window that slides over the spatial axes of the first input, as in convolution and pooling.
///
/// A *plane* is one channel of one image, and a *tap* is one element of the window; both are
/// flattened in row-major order. Kernels see the window only as runs or through a `PaddedLayout`,
/// so they are the same for any rank, padding and dilation.
class Window {
 public:
  enum class Use { convolution, pooling };

  struct Axis {
    std::int64_t input;
    std::int64_t kernel;
    std::int64_t stride;
    std::int64_t dilation;
    /// The padding at each end. A pool's is negative where it leaves part of the input unread.
    std::int64_t before;
    std::int64_t after;
    std::int64_t output;

    /// Whether each output reads just the input at its own position.
    bool pointwise() const {
      return kernel == 1 && before == 0 && output == input && (stride == 1 || input == 1);
    }

    /// The first tap of output `at` that falls on or after position `low` of the input, and the
    /// first that falls on or after `high`.
    std::pair<std::int64_t, std::int64_t> taps_between(std::int64_t at, std::int64_t low,
                                                       std::int64_t high) const;
  };

  /// What one tap reads for `count` neighbouring outputs: an element every `stride()` from `input`.
  struct Run {
    std::int64_t tap;
    std::int64_t input;
    std::int64_t output;
    std::int64_t count;
  };

  /// The spatial dimensions of the result, for a type rule. Throws `Error` for bad attributes.
  static Dimensions output_shape(const Operands& in, const Dimensions& input,
                                 const Dimensions& kernel, Use use);

  /// For a kernel, whose operands `output_shape` has accepted.
  Window(const Operands& in, const Shape& kernel, Use use);

  std::span<const Axis> axes() const { return axes_; }
  std::int64_t taps() const { return taps_; }
  std::int64_t input_size() const { return input_size_; }
  std::int64_t output_size() const { return output_size_; }
  std::int64_t stride() const { return axes_.back().stride; }

  /// No output reads more inputs than this, however many taps there are.
  std::int64_t most_reads() const { return most_reads_; }

  /// Writes, for each output, how many of its taps fall on the input, or on the `padded` input.
  void count_taps(bool padded, double* counts) const;

  /// Whether every axis is pointwise.
  bool pointwise() const;

  /// Room for the runs of any `outputs` neighbouring outputs.
  std::span<Run> room(std::int64_t outputs, Results& out) const;

  /// Every read made by the outputs from `first` up to `last`, which are numbered from 0 in the
  /// runs. Each output meets its taps in order, and taps that fall on padding are left out, at no
  /// cost.
  std::span<const Run> runs(std::int64_t first, std::int64_t last, std::span<Run> room) const;

 private:
  // The outputs from `low` up to `high` in one row, which runs along the last axis. The runs number
  // the row's first output `start`.
  struct Segment {
    std::int64_t low;
    std::int64_t high;
    std::int64_t start;
  };
  class Settings;

  Run* add_rows(std::size_t index, std::int64_t rows, std::int64_t row, Run base,
                const Segment& segment, Run* next) const;
  Run* add_row(Run base, const Segment& segment, Run* next) const;

  std::vector<Axis> axes_;
  std::int64_t taps_;
  std::int64_t most_reads_ = 1;
  std::int64_t input_size_ = 1;
  std::int64_t output_size_ = 1;
};

}  // namespace pleach::tensor::operators
