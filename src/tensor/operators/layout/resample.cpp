#include "tensor/operators/layout/resample.hpp"

#include "tensor/operators/layout/copy_rows.hpp"
#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace pleach::tensor::operators {
namespace {

using Coordinates = Sampling::Coordinates;
using Mode = Sampling::Mode;
using Rounding = Sampling::Rounding;

// A quotient by a float scale is rounded to a float, so that 1 / float(1/3) is 3 and not just
// under.
double unscaled(const ResizedAxis& axis, double place, const Sampling& sampling) {
  const double exact = place * axis.scale.denominator / axis.scale.numerator;
  const bool rounds = axis.is_scaled && sampling.mode == Mode::nearest && std::abs(exact) < 0x1p20;
  return rounds ? static_cast<float>(exact) : exact;
}

// Where in the input the output's element at `index` lies.
double place_of(const ResizedAxis& axis, std::int64_t index, const Sampling& sampling) {
  const auto at = static_cast<double>(index);
  const auto size = static_cast<double>(axis.size);
  const auto new_size = static_cast<double>(axis.new_size);
  const double width = size * axis.scale.numerator / axis.scale.denominator;
  const bool single = axis.new_size == 1;
  switch (sampling.coordinates) {
    case Coordinates::half_pixel:
      return unscaled(axis, at + 0.5, sampling) - 0.5;
    case Coordinates::half_pixel_symmetric:
      return size / 2 + unscaled(axis, at + 0.5 - new_size / 2, sampling) - 0.5;
    case Coordinates::pytorch_half_pixel:
      return single ? 0 : unscaled(axis, at + 0.5, sampling) - 0.5;
    case Coordinates::align_corners:
      return single ? 0 : at * (size - 1) / ((axis.is_scaled ? width : new_size) - 1);
    case Coordinates::asymmetric:
      return unscaled(axis, at, sampling);
    case Coordinates::tf_half_pixel_for_nn:
      return unscaled(axis, at + 0.5, sampling);
    case Coordinates::tf_crop_and_resize:
      break;
  }
  if (single) return 0.5 * (axis.start + axis.end) * (size - 1);
  return axis.start * (size - 1) + at * (axis.end - axis.start) * (size - 1) / (new_size - 1);
}

// The same, brought near the input, as a region of interest may lie anywhere.
double bounded_place(const ResizedAxis& axis, std::int64_t index, const Sampling& sampling) {
  return std::fmin(std::fmax(place_of(axis, index, sampling), -1), static_cast<double>(axis.size));
}

std::int64_t nearest_index(const ResizedAxis& axis, double place, const Sampling& sampling) {
  const bool up = sampling.ceil_when_shrinking && axis.scale.value() < 1;
  const Rounding rounding = up ? Rounding::ceil : sampling.rounding;
  const double index = rounding == Rounding::round_prefer_floor  ? std::ceil(place - 0.5)
                       : rounding == Rounding::round_prefer_ceil ? std::floor(place + 0.5)
                       : rounding == Rounding::floor             ? std::floor(place)
                                                                 : std::ceil(place);
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(index), 0, axis.size - 1);
}

// An element of the input, and its share in one of the output.
struct Tap {
  std::int64_t index;
  double weight;
};

// The taps of each output along one axis.
class Filter {
 public:
  Filter(const ResizedAxis& axis, const Sampling& sampling)
      : axis_{axis},
        sampling_{sampling},
        squeeze_{sampling.antialias ? std::min(axis.scale.value(), 1.0) : 1.0},
        radius_{(sampling.mode == Mode::cubic ? 2 : 1) / squeeze_} {}

  std::int64_t width() const {
    return sampling_.mode == Mode::nearest ? 1 : static_cast<std::int64_t>(std::ceil(2 * radius_));
  }

  void write(std::int64_t index, std::span<Tap> taps) const {
    const double place = bounded_place(axis_, index, sampling_);
    if (sampling_.mode == Mode::nearest) {
      taps[0] = {nearest_index(axis_, place, sampling_), 1};
      return;
    }
    auto next = static_cast<std::int64_t>(std::floor(place - radius_));
    double total = 0;
    for (Tap& tap : taps) {
      tap.index = std::clamp<std::int64_t>(++next, 0, axis_.size - 1);
      const bool excluded = sampling_.exclude_outside && tap.index != next;
      tap.weight = excluded ? 0 : weight(std::abs(static_cast<double>(next) - place) * squeeze_);
      total += tap.weight;
    }
    if (total == 0 || !(sampling_.antialias || sampling_.exclude_outside)) return;
    for (Tap& tap : taps) tap.weight /= total;
  }

 private:
  double weight(double distance) const {
    if (sampling_.mode == Mode::linear) return std::max(1 - distance, 0.0);
    const double a = sampling_.cubic_coefficient;
    if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
    return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
  }

  const ResizedAxis& axis_;
  const Sampling& sampling_;
  double squeeze_;
  double radius_;
};

// Writes `run` elements, each from those that lie a multiple of `run` after it in `source`.
template <class T>
void apply_taps(std::span<const Tap> taps, const T* source, std::int64_t run, T* target) {
  if constexpr (std::is_floating_point_v<T>) {
    if (taps.size() > 1) {
      for (std::int64_t at = 0; at < run; ++at) {
        double sum = 0;
        for (const Tap& tap : taps) {
          // An infinity that has no share must not make a NaN.
          if (tap.weight != 0) sum += tap.weight * source[tap.index * run + at];
        }
        target[at] = static_cast<T>(sum);
      }
      return;
    }
  }
  copy_run(source + taps[0].index * run, run, target);
}

// Resizes one axis at a time, those that shrink first, so that no step has more elements than both
// the input and the output.
class Resampler {
 public:
  Resampler(std::span<const ResizedAxis> axes, const Sampling& sampling, Results& out)
      : sampling_{sampling}, out_{out} {
    for (const bool shrinking : {true, false}) {
      for (std::size_t index = axes.size(); index-- > 0;) {
        const ResizedAxis& axis = axes[index];
        if (changes(axis) && (axis.new_size < axis.size) == shrinking) add_step(axes, index);
      }
    }
  }

  bool changes_nothing() const { return count_ == 0; }

  template <class T>
  void run(const T* source, T* target) const {
    std::int64_t largest = 0;
    for (std::size_t index = 0; index + 1 < count_; ++index) {
      const Step& step = steps_[index];
      largest = std::max(largest, step.rows * step.axis->new_size * step.run);
    }
    const std::array buffers = {out_.scratch<T>(count_ > 1 ? largest : 0).data(),
                                out_.scratch<T>(count_ > 2 ? largest : 0).data()};
    for (std::size_t index = 0; index < count_; ++index) {
      T* next = index + 1 == count_ ? target : buffers[index % 2];
      run_step(steps_[index], source, next);
      source = next;
    }
  }

 private:
  struct Step {
    const ResizedAxis* axis;
    std::int64_t rows;
    std::int64_t run;
  };

  static bool changes(const ResizedAxis& axis) {
    return axis.size != axis.new_size || axis.scale.value() != 1 || axis.start != 0 ||
           axis.end != 1;
  }

  void add_step(std::span<const ResizedAxis> axes, std::size_t index) {
    Step step{&axes[index], 1, 1};
    for (std::size_t other = 0; other < axes.size(); ++other) {
      const std::int64_t size = done_[other] ? axes[other].new_size : axes[other].size;
      if (other != index) (other < index ? step.rows : step.run) *= size;
    }
    done_[index] = true;
    steps_[count_++] = step;
  }

  // The taps are worked out for a block of outputs at a time, and used for every row.
  template <class T>
  void run_step(const Step& step, const T* source, T* target) const {
    constexpr std::int64_t table_size = 4096;
    const ResizedAxis& axis = *step.axis;
    const Filter filter{axis, sampling_};
    const std::int64_t width = filter.width();
    const std::int64_t block = std::clamp<std::int64_t>(table_size / width, 1, axis.new_size);
    const std::span<Tap> table = out_.scratch<Tap>(block * width);
    for (std::int64_t first = 0; first < axis.new_size; first += block) {
      const std::int64_t last = std::min(first + block, axis.new_size);
      const auto taps = [&](std::int64_t at) { return table.subspan((at - first) * width, width); };
      for (std::int64_t at = first; at < last; ++at) filter.write(at, taps(at));
      for (std::int64_t row = 0; row < step.rows; ++row) {
        for (std::int64_t at = first; at < last; ++at) {
          apply_taps<T>(taps(at), source + row * axis.size * step.run, step.run,
                        target + (row * axis.new_size + at) * step.run);
        }
      }
    }
  }

  const Sampling& sampling_;
  Results& out_;
  std::array<Step, max_axes> steps_{};
  std::array<bool, max_axes> done_{};
  std::size_t count_ = 0;
};

// Integers are interpolated as doubles, and rounded once.
template <class T>
void interpolate_integers(const Resampler& resampler, std::span<const T> source, Results& out) {
  const std::span<T> target = out.elements<T>();
  const std::span<double> before = out.scratch<double>(source.size());
  const std::span<double> after = out.scratch<double>(target.size());
  std::transform(source.begin(), source.end(), before.begin(),
                 [](T element) { return static_cast<double>(element); });
  resampler.run<double>(before.data(), after.data());
  std::transform(after.begin(), after.end(), target.begin(), nearest_element<T>);
}

template <class T>
void extrapolate(std::span<const ResizedAxis> axes, const Sampling& sampling, std::span<T> target) {
  const T value = nearest_element<T>(sampling.extrapolation_value);
  std::int64_t rows = 1;
  for (const ResizedAxis& axis : axes) {
    const std::int64_t run = std::ssize(target) / rows / axis.new_size;
    // Rounding must not push the last place out of a region that is inside.
    const bool inside = std::min(axis.start, axis.end) >= 0 && std::max(axis.start, axis.end) <= 1;
    for (std::int64_t at = 0; !inside && at < axis.new_size; ++at) {
      const double place = place_of(axis, at, sampling);
      if (place >= 0 && place <= static_cast<double>(axis.size - 1)) continue;
      for (std::int64_t row = 0; row < rows; ++row) {
        std::fill_n(target.data() + (row * axis.new_size + at) * run, run, value);
      }
    }
    rows *= axis.new_size;
  }
}

}  // namespace

void resample(const Tensor& source, std::span<const ResizedAxis> axes, const Sampling& sampling,
              Results& out) {
  const Resampler resampler{axes, sampling, out};
  if (resampler.changes_nothing()) return out.share(source);
  dispatch(source.element_type(), [&]<class T>(T) {
    if (std::is_floating_point_v<T> || sampling.mode == Mode::nearest) {
      resampler.run(source.elements<T>().data(), out.elements<T>().data());
    } else {
      interpolate_integers(resampler, source.elements<T>(), out);
    }
    extrapolate(axes, sampling, out.elements<T>());
  });
}

}  // namespace pleach::tensor::operators
