#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/math/gemm.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/math/window.hpp"
#include "tensor/operators/operands.hpp"
#include "tensor/operators/shapes.hpp"

// A product gives what each input adds through each tap, and those are then added into the result.

namespace pleach::tensor::operators {
namespace {

// Its `output` is -1 unless both sizes are known.
Window::Axis axis_of(const Operands& in, std::size_t axes, std::size_t at, const Dimension& input,
                     const Dimension& taps) {
  const AutoPad padding = auto_pad(in);
  const Integers pads = window_list(in, "pads", 2 * axes, 0);
  Window::Axis axis{extent(input).value_or(1),
                    extent(taps).value_or(1),
                    window_list(in, "strides", axes, 1)[at],
                    window_list(in, "dilations", axes, 1)[at],
                    pads[at],
                    pads[axes + at],
                    -1};
  const std::int64_t extra = window_list(in, "output_padding", axes, 0)[at];
  const std::int64_t stated = window_list(in, "output_shape", axes, 0)[at];
  if (axis.input == 0 || axis.kernel == 0) throw Error("a spatial axis is empty");
  if (!fixed(input) || !fixed(taps)) return axis;

  const auto span = [](std::int64_t count, std::int64_t step) {
    checked_extent(static_cast<double>(count) * static_cast<double>(step));
    return (count - 1) * step;
  };
  const std::int64_t whole =
      span(axis.input, axis.stride) + span(axis.kernel, axis.dilation) + 1 + extra;
  if (in.find<Integers>("output_shape") != nullptr || pads_to_fit(padding)) {
    axis.output = in.find<Integers>("output_shape") != nullptr ? stated : axis.input * axis.stride;
    const std::int64_t spare = std::max<std::int64_t>(whole - axis.output, 0);
    axis.before = padding == AutoPad::same_upper ? spare / 2 : spare - spare / 2;
    return axis;
  }
  if (padding == AutoPad::valid) axis.before = axis.after = 0;
  axis.output = whole - axis.before - axis.after;
  if (axis.output < 0) throw Error("the pads are larger than the result");
  return axis;
}

std::vector<Type> type_rule(const Operands& in) {
  const ElementType element = Reals::check(in, 2);
  if (!in.type(0).ranked && !in.type(1).ranked) return {unranked(element)};
  const Dimensions input = shape_or_unknown(in.type(0), in.type(1).shape.size());
  const Dimensions weights = shape_or_unknown(in.type(1), input.size());
  if (weights.size() < 3 || weights.size() != input.size() || differ(input[1], weights[0])) {
    throw Error(
        "the weights must have the input's channels, the filters of a group, and its spatial axes");
  }
  const std::int64_t groups = in.get<std::int64_t>("group");
  if (groups < 1 || fixed(weights[0]).value_or(0) % groups != 0) {
    throw Error("the channels do not divide into " + std::to_string(groups) + " groups");
  }
  const auto* stated = in.find<Integers>("kernel_shape");
  if (stated != nullptr &&
      !may_agree({weights.begin() + 2, weights.end()}, {stated->begin(), stated->end()})) {
    throw Error("kernel_shape " + to_text(*stated) + " is not the shape of the weights");
  }
  Dimensions result{input[0], product_of(Dimensions{weights[1], groups})};
  if (in.given(2)) check_shape(in.type(2), {result[1]}, "the bias");
  for (std::size_t at = 2; at < input.size(); ++at) {
    const std::int64_t size = axis_of(in, input.size() - 2, at - 2, input[at], weights[at]).output;
    result.push_back(size < 0 ? Unknown{} : Dimension{size});
  }
  return {Type{element, std::move(result)}};
}

// Adds a plane of inputs into one of outputs, through the tap that `starts` has for each axis.
template <class T>
void spread(std::span<const Window::Axis> axes, const std::int64_t* starts, const T* source,
            std::int64_t inputs, T* target, std::int64_t outputs) {
  const Window::Axis& axis = axes.front();
  const std::int64_t first = std::max<std::int64_t>(divide_up(-*starts, axis.stride), 0);
  const std::int64_t last = std::min(divide_up(axis.output - *starts, axis.stride), axis.input);
  if (axes.size() == 1) {
    for (std::int64_t at = first; at < last; ++at) target[*starts + at * axis.stride] += source[at];
    return;
  }
  inputs /= axis.input;
  outputs /= axis.output;
  for (std::int64_t at = first; at < last; ++at) {
    spread(axes.subspan(1), starts + 1, source + at * inputs, inputs,
           target + (*starts + at * axis.stride) * outputs, outputs);
  }
}

template <class T>
void transposed(const Operands& in, Results& out) {
  const Shape &x = in[0].shape(), &w = in[1].shape();
  std::vector<Window::Axis> axes;
  for (std::size_t at = 2; at < x.size(); ++at)
    axes.push_back(axis_of(in, x.size() - 2, at - 2, x[at], w[at]));
  const std::int64_t groups = in.get<std::int64_t>("group"), channels = x[1] / groups,
                     filters = w[1];
  const std::int64_t inputs = count_between(x, 2, x.size()), taps = count_between(w, 2, w.size());
  const std::int64_t outputs = count_between(out.shape(), 2, x.size());
  T* const result = out.elements<T>().data();
  for (std::int64_t plane = 0; plane < x[0] * groups * filters; ++plane) {
    std::fill_n(result + plane * outputs, outputs,
                in.given(2) ? in[2].elements<T>()[plane % (groups * filters)] : T{});
  }
  if (channels == 0) return;

  T* const parts = out.scratch<T>(element_count({filters * taps, inputs})).data();
  Multiplier<T> multiplier{channels, inputs, widest_instructions(), out};
  std::array<std::int64_t, max_axes> starts{};
  for (std::int64_t group = 0; group < x[0] * groups; ++group) {
    const T* const weights =
        in[1].elements<T>().data() + group % groups * channels * filters * taps;
    multiplier.multiply(
        {weights, filters * taps, channels, filters * taps, true},
        Matrix<T>{in[0].elements<T>().data() + group * channels * inputs, channels, inputs}, parts);
    for (std::int64_t row = 0; row < filters * taps; ++row) {
      std::int64_t rest = row;
      for (std::size_t at = axes.size(); at-- != 0; rest /= axes[at].kernel) {
        starts[at] = rest % axes[at].kernel * axes[at].dilation - axes[at].before;
      }
      spread<T>(axes, starts.data(), parts + row * inputs, inputs,
                result + (group * filters + rest) * outputs, outputs);
    }
  }
}

void kernel(const Operands& in, Results& out) {
  Reals::dispatch(in.type(0), [&]<class T>(T) { transposed<T>(in, out); });
}

}  // namespace

Operator conv_transpose() {
  return {.name = "ConvTranspose",
          .inputs = {2, 3},
          .attributes = window_parameters({{"group", AttributeType::integer, 1},
                                           {"output_padding", AttributeType::integers},
                                           {"output_shape", AttributeType::integers}}),
          .type_rule = type_rule,
          .kernel = kernel};
}

}  // namespace pleach::tensor::operators
