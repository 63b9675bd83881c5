#include "tensor/operators/math/math.hpp"
#include "tensor/operators/math/window.hpp"
#include "tensor/operators/operands.hpp"
#include "tensor/operators/shapes.hpp"
#include "tensor/operators/steps.hpp"

#include <cmath>
#include <limits>

// From floats to small integers and back, and products of such integers. Those are taken in
// doubles, where they are exact, by the kernels of Conv and MatMul.

namespace pleach::tensor::operators {
namespace {

using enum ElementType;

// A scale is for the whole input, for each place along an axis, or for each block along it.
void check_scales(const Operands& in) {
  const Type &x = in.type(0), &scale = in.type(1);
  check_among(scale.element, {float32, float16, bfloat16}, "the scale");
  if (in.given(2) && scale.ranked && !(may_be_single(scale) && may_be_single(in.type(2)))) {
    check_shape(in.type(2), scale.shape, "the zero point");
  }
  const std::int64_t block = checked_extent(in.get<std::int64_t>("block_size"));
  if (!x.ranked || !scale.ranked || (block == 0 && may_be_single(scale))) return;
  const std::size_t axis = stated_axis(in);
  if (block == 0) return check_shape(scale, {x.shape[axis]}, "the scale");
  Dimensions blocks = x.shape;
  const std::optional<std::int64_t> size = extent(x.shape[axis]);
  blocks[axis] = size ? Dimension{(*size + block - 1) / block} : Unknown{};
  check_shape(scale, blocks, "the scale");
}

// Sets each of `y` to `map(x, scale, zero point)`.
template <class X, class Y, class Map>
void map_scaled(const Operands& in, const Steps& steps, std::span<const X> x, std::span<Y> y,
                const Map& map) {
  const Tensor scales = steps.cast(in[1], float32),
               zeros = in.given(2) ? steps.cast(in[2], int32) : Tensor{};
  const float* const scale = scales.elements<float>().data();
  const std::int32_t* const zero = in.given(2) ? zeros.elements<std::int32_t>().data() : nullptr;
  const std::int64_t block = in.get<std::int64_t>("block_size");
  const Shape& shape = in[0].shape();
  const bool is_single = block == 0 && element_count(scales.shape()) == 1;
  const std::size_t axis = is_single ? 0 : stated_axis(in);
  const AroundAxes axes{shape, axis, is_single ? 0 : axis + 1};
  for (std::int64_t row = 0; row < axes.outer * axes.size; ++row) {
    const std::int64_t place = row % axes.size, run = block == 0 ? axes.inner : 1;
    std::int64_t at =
        block == 0 ? place : (row / axes.size * scales.shape()[axis] + place / block) * axes.inner;
    for (std::int64_t start = row * axes.inner; start < (row + 1) * axes.inner;
         start += run, ++at) {
      std::transform(x.data() + start, x.data() + start + run, y.data() + start,
                     [&map, step = scale[at], origin = zero != nullptr ? zero[at] : 0](X each) {
                       return map(each, step, origin);
                     });
    }
  }
}

ElementType stated_or(const Operands& in, ElementType otherwise) {
  const std::int64_t stated = in.get<std::int64_t>("output_dtype");
  return stated != 0 ? element_named(stated, "an output of") : otherwise;
}

ElementType quantized_element(const Operands& in) {
  return stated_or(in, in.given(2) ? in.type(2).element : uint8);
}

std::vector<Type> quantize_rule(const Operands& in) {
  check_among(in.type(0).element, {float32, float16, bfloat16, int32}, "the input");
  check_among(quantized_element(in), {int8, uint8, int16, uint16}, "the output");
  if (in.given(2)) check_among(in.type(2).element, {quantized_element(in)}, "the zero point");
  check_scales(in);
  return {Type{quantized_element(in), in.type(0).shape, in.type(0).ranked}};
}

template <class T>
void quantize(const Operands& in, Results& out) {
  const Tensor x = Steps{out}.cast(in[0], float32);
  map_scaled(in, Steps{out}, x.elements<float>(), out.elements<T>(),
             [](float each, float step, std::int32_t origin) {
               const float level = std::nearbyint(each / step) + static_cast<float>(origin);
               constexpr float low = std::numeric_limits<T>::min(),
                               high = std::numeric_limits<T>::max();
               return static_cast<T>(level > low ? std::min(level, high) : low);
             });
}

void quantize_kernel(const Operands& in, Results& out) {
  const ElementType to = quantized_element(in);
  (to == int8    ? quantize<std::int8_t>
   : to == uint8 ? quantize<std::uint8_t>
   : to == int16 ? quantize<std::int16_t>
                 : quantize<std::uint16_t>)(in, out);
}

std::vector<Type> dequantize_rule(const Operands& in) {
  check_among(in.type(0).element, {int8, uint8, int16, uint16, int32}, "the input");
  if (in.given(2)) check_among(in.type(2).element, {in.type(0).element}, "the zero point");
  const ElementType element = stated_or(in, in.type(1).element);
  check_among(element, {float32, float16, bfloat16}, "the output");
  check_scales(in);
  return {Type{element, in.type(0).shape, in.type(0).ranked}};
}

void dequantize_kernel(const Operands& in, Results& out) {
  OneOf<std::int32_t, std::uint8_t>::dispatch(in.type(0), [&]<class T>(T) {
    map_scaled(in, Steps{out}, in[0].elements<T>(), out.elements<float>(),
               [](T each, float step, std::int32_t origin) {
                 return static_cast<float>(std::int64_t{each} - origin) * step;
               });
  });
}

// Where the parts of a product are among the inputs. One that rescales has scales, and gives bytes.
template <bool IsConv, bool Rescales>
struct Product {
  static constexpr const char* name = IsConv ? "Conv" : "MatMul";
  static constexpr std::array<std::size_t, 2> factors{0, Rescales ? 3 : 1},
      zeros{2, Rescales ? 5 : 3};
  static constexpr std::size_t result_scale = 6, result_zero = 7, bias = 8;

  static std::vector<Type> type_rule(const Operands& in) {
    std::vector<Operand> reals;
    for (const int side : {0, 1}) {
      const Type& factor = in.type(factors[side]);
      check_among(factor.element, {int8, uint8}, "a factor");
      if (in.given(zeros[side]))
        check_among(in.type(zeros[side]).element, {factor.element}, "its zero point");
      if (Rescales)
        check_among(in.type(factors[side] + 1).element, {float32, float16, bfloat16}, "a scale");
      reals.push_back({{float64, factor.shape, factor.ranked}});
    }
    if (in.given(bias)) check_among(in.type(bias).element, {int32}, "the bias");
    Type result = Steps::type(name, reals, detail::Call::attributes_of(in));
    result.element = Rescales ? in.type(result_zero).element : int32;
    if (Rescales) check_among(result.element, {int8, uint8}, "the result's zero point");
    return {result};
  }

  // A scale or a zero point, to broadcast against `rank` axes. A vector lies along `axis`.
  static Tensor along(const Tensor& parameter, std::size_t axis, std::size_t rank) {
    if (element_count(parameter.shape()) == 1) return parameter.reshaped({});
    if (parameter.shape().size() != 1) return parameter;
    Shape shape(std::max(rank, axis + 1) - axis, 1);
    shape[0] = parameter.shape()[0];
    return parameter.reshaped(shape);
  }

  // The axis of a factor that may have a parameter for each place: its rows, columns or filters.
  static Tensor beside(const Tensor& parameter, int side, std::size_t rank, bool is_for_result) {
    if (IsConv &&
        (side == 0 ? element_count(parameter.shape()) != 1 : parameter.shape().size() > 1)) {
      throw Error("the input takes one scale and zero point, and the weights one for each filter");
    }
    return along(parameter,
                 IsConv ? (is_for_result ? 1 : 0) : std::max<std::size_t>(rank, 2) - 2 + side,
                 rank);
  }

  static Tensor stretched(const Steps& steps, const char* operation, const Tensor& whole,
                          const Tensor& part) {
    check_stretches(type_of(part), type_of(whole).shape, "a scale or a zero point");
    return steps(operation, {whole, steps.cast(part, whole.element_type())});
  }

  static void kernel(const Operands& in, Results& out) {
    const Steps steps{out};
    std::vector<Tensor> reals;
    for (const int side : {0, 1}) {
      Tensor& factor = reals.emplace_back(steps.cast(in[factors[side]], float64));
      if (in.given(zeros[side]))
        factor = stretched(steps, "Sub", factor,
                           beside(in[zeros[side]], side, factor.shape().size(), false));
    }
    if (in.given(bias)) reals.push_back(steps.cast(in[bias], float64));
    const Tensor sums = steps(name, reals, detail::Call::attributes_of(in));
    if (!Rescales) return convert(steps.cast(sums, int64), int32, out.bytes());

    const auto scale = [&](int side) {
      return steps.cast(beside(in[factors[side] + 1], side, sums.shape().size(), true), float32);
    };
    const Tensor ratio = steps("Div", {steps("Mul", {scale(0), scale(1)}),
                                       steps.cast(along(in[result_scale], 0, 1), float32)});
    out.share(steps("QuantizeLinear", {stretched(steps, "Mul", steps.cast(sums, float32), ratio),
                                       Tensor::of<float>({}, {1}), in[result_zero]}));
  }

  static Operator definition(std::string own_name) {
    return {.name = std::move(own_name),
            .inputs = Rescales ? Arity{8, IsConv ? 9 : 8} : Arity{2, 4},
            .attributes = IsConv ? window_parameters({{"group", AttributeType::integer, 1}})
                                 : std::vector<Parameter>{},
            .type_rule = type_rule,
            .kernel = kernel};
  }
};

}  // namespace

// `saturate` bears only on 8-bit floats, which are refused.
std::vector<Operator> quantizing_operators() {
  constexpr auto integer = AttributeType::integer;
  const Parameter axis{"axis", integer, 1}, block{"block_size", integer, 0},
      element{"output_dtype", integer, 0};
  return {{.name = "QuantizeLinear",
           .inputs = {2, 3},
           .attributes = {axis, block, element, {"saturate", integer, 1}},
           .type_rule = quantize_rule,
           .kernel = quantize_kernel},
          {.name = "DequantizeLinear",
           .inputs = {2, 3},
           .attributes = {axis, block, element},
           .type_rule = dequantize_rule,
           .kernel = dequantize_kernel,
           .widens = true},
          Product<true, false>::definition("ConvInteger"),
          Product<false, false>::definition("MatMulInteger"),
          Product<true, true>::definition("QLinearConv"),
          Product<false, true>::definition("QLinearMatMul")};
}

}  // namespace pleach::tensor::operators
