#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/layout/resample.hpp"
#include "tensor/operators/shapes.hpp"

#include <array>
#include <cmath>
#include <string>

namespace pleach::tensor::operators {
namespace {

enum Input : std::size_t { roi_input = 1, scales_input, sizes_input };

enum class Policy { stretch, not_larger, not_smaller };

Policy policy_of(const Operands& in) {
  return named_option<Policy>(in, "keep_aspect_ratio_policy",
                              {"stretch", "not_larger", "not_smaller"});
}

Sampling sampling_of(const Operands& in) {
  return {.mode = named_option<Sampling::Mode>(in, "mode", {"nearest", "linear", "cubic"}),
          .rounding = named_option<Sampling::Rounding>(
              in, "nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}),
          .coordinates = named_option<Sampling::Coordinates>(
              in, "coordinate_transformation_mode",
              {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
               "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"}),
          .ceil_when_shrinking = flag(in, "ceil_when_shrinking"),
          .antialias = flag(in, "antialias"),
          .exclude_outside = flag(in, "exclude_outside"),
          .cubic_coefficient = in.get<float>("cubic_coeff_a"),
          .extrapolation_value = in.get<float>("extrapolation_value")};
}

bool crops(const Sampling& sampling) {
  return sampling.coordinates == Sampling::Coordinates::tf_crop_and_resize;
}

// An empty list of any type stands for one that is left out.
bool has(const Operands& in, std::size_t index) {
  return in.given(index) &&
         !(in.type(index).shape.size() == 1 && fixed(in.type(index).shape[0]) == 0);
}

AxisList resized_axes(const Operands& in, std::size_t rank) {
  const auto* axes = in.find<Integers>("axes");
  return axes != nullptr ? AxisList{Indices{*axes}, rank} : AxisList{rank, rank};
}

void check_vector(const Type& type, bool has_element, const char* message) {
  if (!has_element || (type.ranked && type.shape.size() != 1)) throw Error(message);
}

void check_inputs(const Operands& in) {
  const bool scaled = has(in, scales_input);
  const bool sized = has(in, sizes_input);
  if (scaled) {
    const Type& scales = in.type(scales_input);
    check_vector(scales, scales.element == ElementType::float32,
                 "the scales must be a vector of float32");
  }
  if (sized) check_list(in.type(sizes_input), "the sizes");
  if (!scaled && !sized) throw Error("it needs the scales or the sizes");
  if (scaled && sized && list_length(in.type(scales_input)) && list_length(in.type(sizes_input))) {
    throw Error("it takes the scales or the sizes, not both");
  }
  if (!crops(sampling_of(in))) return;
  if (!has(in, roi_input)) throw Error("tf_crop_and_resize needs the roi");
  const Type& roi = in.type(roi_input);
  check_vector(roi, roi.element == ElementType::float32 || roi.element == ElementType::float64,
               "the roi must be a vector of float32 or float64");
}

// The input that decides the new sizes. If both may, it is the one whose length is known.
std::size_t deciding_input(const Operands& in) {
  if (!has(in, sizes_input)) return scales_input;
  return has(in, scales_input) && !list_length(in.type(sizes_input)) ? scales_input : sizes_input;
}

void check_length(const Type& list, std::size_t count, std::string_view what) {
  if (list_length(list).value_or(count) != count) {
    throw Error(std::string{what} + " must have " + support::counted(count, "element"));
  }
}

// The product is a float wherever a float can count elements, so that 10 * 0.7 is 7.
Dimension scaled_size(const Dimension& size, float scale) {
  if (!(scale > 0) || std::isinf(scale)) {
    throw Error("a scale must be positive and finite, not " + to_text(scale));
  }
  if (scale == 1) return size;
  if (!fixed(size)) return Unknown{};
  const double exact = static_cast<double>(*extent(size)) * scale;
  return checked_extent(std::floor(exact < 0x1p23 ? static_cast<float>(exact) : exact));
}

// The one scale of all the resized axes, whose sizes and wanted sizes must be known.
Scale common_scale(const Operands& in, const AxisList& axes, Policy policy) {
  const Indices sizes{in[sizes_input]};
  Scale best;
  for (std::size_t at = 0; at < axes.size(); ++at) {
    const Scale scale{static_cast<double>(sizes[at]),
                      static_cast<double>(*extent(in.type(0).shape[axes[at]]))};
    if (scale.denominator == 0) throw Error("an empty axis has no aspect ratio to keep");
    const bool is_smaller = scale.value() < best.value();
    if (at == 0 || is_smaller == (policy == Policy::not_larger)) best = scale;
  }
  return best;
}

Dimensions proportional_sizes(const Operands& in, const AxisList& axes, Policy policy) {
  Dimensions sizes(axes.size());
  for (std::size_t at = 0; at < axes.size(); ++at) {
    if (!in.known(sizes_input) || !fixed(in.type(0).shape[axes[at]])) return sizes;
  }
  const Scale scale = common_scale(in, axes, policy);
  for (std::size_t at = 0; at < axes.size(); ++at) {
    const auto size = static_cast<double>(*fixed(in.type(0).shape[axes[at]]));
    sizes[at] = checked_extent(std::floor(size * scale.numerator / scale.denominator + 0.5));
  }
  return sizes;
}

// The new size of each of `axes`, of which `shape` gives the old.
Dimensions new_sizes(const Operands& in, const Dimensions& shape, const AxisList& axes) {
  const Policy policy = policy_of(in);
  Dimensions sizes(axes.size());
  if (deciding_input(in) == scales_input) {
    check_length(in.type(scales_input), axes.size(), "the scales");
    for (std::size_t at = 0; in.known(scales_input) && at < axes.size(); ++at) {
      sizes[at] = scaled_size(shape[axes[at]], in[scales_input].elements<float>()[at]);
    }
    return sizes;
  }
  check_length(in.type(sizes_input), axes.size(), "the sizes");
  const Dimensions wanted = list_entries(in, sizes_input).value_or(sizes);
  std::for_each(wanted.begin(), wanted.end(), extent);
  if (policy == Policy::stretch) return wanted;
  return in.type(0).ranked ? proportional_sizes(in, axes, policy) : sizes;
}

std::vector<Type> type_rule(const Operands& in) {
  check_inputs(in);
  Type result = in.type(0);
  if (!result.ranked) {
    const std::optional<std::size_t> rank = list_length(in.type(deciding_input(in)));
    if (!rank || in.find<Integers>("axes") != nullptr) return {result};
    result = with_rank(result.element, *rank);
  }
  const AxisList axes = resized_axes(in, result.shape.size());
  if (crops(sampling_of(in))) check_length(in.type(roi_input), 2 * axes.size(), "the roi");
  const Dimensions sizes = new_sizes(in, result.shape, axes);
  for (std::size_t at = 0; at < axes.size(); ++at) {
    Dimension& size = result.shape[axes[at]];
    if (fixed(size) == 0 && differ(sizes[at], 0)) throw Error("an empty axis cannot grow");
    size = sizes[at];
  }
  return {result};
}

double roi_bound(const Tensor& roi, std::size_t at) {
  const double bound = real_at(roi, static_cast<std::int64_t>(at));
  if (!std::isfinite(bound)) throw Error("the roi must be finite");
  return bound;
}

void kernel(const Operands& in, Results& out) {
  const Shape& shape = in[0].shape();
  const Sampling sampling = sampling_of(in);
  const Policy policy = policy_of(in);
  const AxisList axes = resized_axes(in, shape.size());
  std::array<ResizedAxis, max_axes> all;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    all[axis] = {shape[axis], out.shape()[axis]};
  }
  for (std::size_t at = 0; at < axes.size(); ++at) {
    ResizedAxis& axis = all[axes[at]];
    axis.is_scaled = deciding_input(in) == scales_input;
    if (axis.is_scaled) {
      axis.scale = {in[scales_input].elements<float>()[at]};
    } else if (policy == Policy::stretch) {
      axis.scale = {static_cast<double>(axis.new_size), static_cast<double>(axis.size)};
    } else {
      axis.scale = common_scale(in, axes, policy);
    }
    if (crops(sampling)) {
      axis.start = roi_bound(in[roi_input], at);
      axis.end = roi_bound(in[roi_input], axes.size() + at);
    }
  }
  resample(in[0], std::span{all}.first(shape.size()), sampling, out);
}

}  // namespace

// `ceil_when_shrinking` is for opset 10, whose nearest mode rounds up on an axis that shrinks.
Operator resize() {
  return {.name = "Resize",
          .inputs = {1, 4},
          .attributes = {{"antialias", AttributeType::integer, 0},
                         {"axes", AttributeType::integers},
                         {"ceil_when_shrinking", AttributeType::integer, 0},
                         {"coordinate_transformation_mode", AttributeType::string, "half_pixel"},
                         {"cubic_coeff_a", AttributeType::real, -0.75F},
                         {"exclude_outside", AttributeType::integer, 0},
                         {"extrapolation_value", AttributeType::real, 0.0F},
                         {"keep_aspect_ratio_policy", AttributeType::string, "stretch"},
                         {"mode", AttributeType::string, "nearest"},
                         {"nearest_mode", AttributeType::string, "round_prefer_floor"}},
          .type_rule = type_rule,
          .kernel = kernel,
          .widens = true};
}

}  // namespace pleach::tensor::operators
