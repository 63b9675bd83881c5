#include "tensor/operators/math/gemm.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/math/operands.hpp"
#include "tensor/operators/math/window.hpp"

#include <algorithm>

// Convolution as matrix multiplication: the patch that each output reads becomes one column of a
// matrix, which the filters multiply. Outputs are taken a block at a time to keep that matrix
// small.

namespace pleach::tensor::operators {
namespace {

constexpr std::int64_t block_elements = 1 << 18;
constexpr std::int64_t max_block_elements = 1 << 24;
constexpr std::int64_t efficient_width = 256;

void check_groups(const Operands& in, const Dimensions& input, const Dimensions& weights) {
  const std::int64_t groups = in.get<std::int64_t>("group");
  if (groups < 1) throw Error("group must be positive, not " + std::to_string(groups));
  const auto channels = fixed(input[1]);
  const auto filters = fixed(weights[0]);
  if (channels && (*channels % groups != 0 || differ(*channels / groups, weights[1]))) {
    throw Error("the input's channels must be the weights' channels times group, which is " +
                std::to_string(groups));
  }
  if (filters && *filters % groups != 0) {
    throw Error("the filters do not divide into " + std::to_string(groups) + " groups");
  }
}

std::vector<Type> type_rule(const Operands& in) {
  const ElementType element = Reals::check(in, 2);
  if (!in.type(0).ranked && !in.type(1).ranked) return {unranked(element)};
  const Dimensions input = shape_or_unknown(in.type(0), in.type(1).shape.size());
  const Dimensions weights = shape_or_unknown(in.type(1), input.size());
  if (weights.size() < 3) throw Error("the weights need a filter, a channel and a spatial axis");

  const Dimensions kernel(weights.begin() + 2, weights.end());
  const auto* stated = in.find<Integers>("kernel_shape");
  if (stated != nullptr && !may_agree(kernel, {stated->begin(), stated->end()})) {
    throw Error("kernel_shape " + to_text(*stated) + " is not the shape of the weights");
  }
  Dimensions result = Window::output_shape(in, input, kernel, false);
  check_groups(in, input, weights);
  if (in.given(2) && in.type(2).ranked &&
      (in.type(2).shape.size() != 1 || differ(in.type(2).shape[0], weights[0]))) {
    throw Error("the bias must be a vector with one element for each filter");
  }
  result.insert(result.begin(), {input[0], weights[0]});
  return {Type{element, std::move(result)}};
}

template <class T>
void fill_with_bias(const Operands& in, std::int64_t plane_size, std::span<T> result) {
  const T zero{};
  const std::span<const T> bias = in.given(2) ? in[2].elements<T>() : std::span{&zero, 1};
  for (std::size_t plane = 0; plane * plane_size < result.size(); ++plane) {
    std::fill_n(&result[plane * plane_size], plane_size, bias[plane % bias.size()]);
  }
}

// Writes one row of `patches` for each tap of each plane, and leaves the padding as it is.
template <class T>
void gather(const Window& window, std::span<const Window::Run> runs, const T* plane,
            const Matrix<T>& patches) {
  const std::int64_t stride = window.stride();
  for (std::int64_t row = 0; row < patches.rows; row += window.taps()) {
    for (const Window::Run& run : runs) {
      const T* from = plane + run.input;
      T* to = patches.data + (row + run.tap) * patches.step + run.output;
      if (stride == 1) {
        std::copy_n(from, run.count, to);
      } else {
        for (std::int64_t index = 0; index < run.count; ++index) to[index] = from[index * stride];
      }
    }
    plane += window.input_size();
  }
}

template <class T>
void convolve(const Operands& in, Results& out) {
  const std::span<T> result = out.elements<T>();
  const Shape& shape = in[1].shape();
  const Window window{in, {shape.begin() + 2, shape.end()}, false};
  const std::int64_t outputs = window.output_size();
  fill_with_bias(in, outputs, result);
  if (in[0].bytes().empty()) return;

  // A part is one group of one image: its channels meet its filters and no others.
  const std::int64_t groups = in.get<std::int64_t>("group");
  const std::int64_t parts = in[0].shape()[0] * groups;
  const std::int64_t filters = shape[0] / groups;
  const std::int64_t depth = shape[1] * window.taps();
  const auto planes_of = [&](std::int64_t part) {
    return in[0].elements<T>().data() + part * shape[1] * window.input_size();
  };
  const auto apply_filters = [&](std::int64_t part, std::int64_t first, Matrix<const T> patches) {
    const T* weights = in[1].elements<T>().data() + part % groups * filters * depth;
    T* sums = result.data() + part * filters * outputs + first;
    add_product<T>({weights, filters, depth}, patches, {sums, filters, patches.columns, outputs});
  };

  if (window.pointwise()) {
    for (std::int64_t part = 0; part < parts; ++part) {
      apply_filters(part, 0, {planes_of(part), depth, outputs});
    }
    return;
  }
  const std::int64_t block = std::min(std::max(block_elements / depth, efficient_width),
                                      std::max<std::int64_t>(max_block_elements / depth, 1));
  const std::span<T> patches = out.scratch<T>(depth * std::min(block, outputs));
  const std::span<Window::Run> room = window.room(block, out);
  for (std::int64_t first = 0; first < outputs; first += block) {
    const std::int64_t width = std::min(block, outputs - first);
    const std::span<const Window::Run> runs = window.runs(first, first + width, room);
    // Every part has its padding in the same places.
    std::fill_n(patches.begin(), depth * width, T{});
    for (std::int64_t part = 0; part < parts; ++part) {
      gather<T>(window, runs, planes_of(part), {patches.data(), depth, width});
      apply_filters(part, first, {patches.data(), depth, width});
    }
  }
}

void kernel(const Operands& in, Results& out) {
  Reals::dispatch(in.type(0), [&]<class T>(T) { convolve<T>(in, out); });
}

}  // namespace

Operator conv() {
  return {.name = "Conv",
          .inputs = {2, 3},
          .attributes = window_parameters({{"group", AttributeType::integer, 1}}),
          .type_rule = type_rule,
          .kernel = kernel};
}

}  // namespace pleach::tensor::operators
