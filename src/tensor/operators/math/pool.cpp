#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/math/window.hpp"
#include "tensor/operators/operands.hpp"

#include <algorithm>
#include <utility>

namespace pleach::tensor::operators {
namespace {

using Maximized = OneOf<float, double, std::int32_t, std::uint8_t>;

// This bounds the runs that are held at once.
constexpr std::int64_t block_reads = 1 << 16;

Type pooled_type(const Operands& in) {
  const auto& kernel = in.get<Integers>("kernel_shape");
  const Dimensions input = shape_or_unknown(in.type(0), kernel.size() + 2);
  Dimensions result =
      Window::output_shape(in, input, {kernel.begin(), kernel.end()}, Window::Use::pooling);
  result.insert(result.begin(), {input[0], input[1]});
  return {in.type(0).element, std::move(result)};
}

std::vector<Type> max_type_rule(const Operands& in) {
  Maximized::check(in);
  flag(in, "storage_order");
  std::vector<Type> types(in.output_count(), pooled_type(in));
  if (types.size() == 2) types.back().element = ElementType::int64;
  return types;
}

std::vector<Type> average_type_rule(const Operands& in) {
  Reals::check(in);
  flag(in, "count_include_pad");
  return {pooled_type(in)};
}

// Calls `visit(input, output)` for each read of each plane, with offsets into the whole tensors.
template <class Visit>
void for_each_read(const Window& window, std::int64_t planes, Results& out, const Visit& visit) {
  if (window.input_size() == 0) return;
  const std::int64_t block = std::max<std::int64_t>(block_reads / window.most_reads(), 1);
  const std::span<Window::Run> room = window.room(block, out);
  const std::int64_t stride = window.stride();
  for (std::int64_t first = 0; first < window.output_size(); first += block) {
    const auto runs = window.runs(first, std::min(first + block, window.output_size()), room);
    for (std::int64_t plane = 0; plane < planes; ++plane) {
      for (const Window::Run run : runs) {
        const std::int64_t input = plane * window.input_size() + run.input;
        const std::int64_t output = plane * window.output_size() + first + run.output;
        for (std::int64_t index = 0; index < run.count; ++index) {
          visit(input + index * stride, output + index);
        }
      }
    }
  }
}

// Renumbers an element of `shape` as if each plane were stored in column-major order.
std::int64_t column_major(std::int64_t index, const Shape& shape) {
  std::int64_t offset = 0;
  std::int64_t plane_size = 1;
  for (auto size = shape.rbegin(); size != shape.rend() - 2; ++size) {
    offset = offset * *size + index % *size;
    index /= *size;
    plane_size *= *size;
  }
  return index * plane_size + offset;
}

template <class T>
void max_pool(const Operands& in, Results& out) {
  const Window window{in, in.get<Integers>("kernel_shape"), Window::Use::pooling};
  const std::int64_t planes = in[0].shape()[0] * in[0].shape()[1];
  const std::span<const T> x = in[0].elements<T>();
  const std::span<T> best = out.elements<T>();
  std::fill(best.begin(), best.end(), extreme_of_none<Larger, T>(in));
  if (in.output_count() == 1) {
    return for_each_read(window, planes, out, [x, best](std::int64_t input, std::int64_t output) {
      best[output] = Larger{}(best[output], x[input]);
    });
  }

  const std::span<std::int64_t> indices = out.elements<std::int64_t>(1);
  std::fill(indices.begin(), indices.end(), -1);
  for_each_read(window, planes, out, [&](std::int64_t input, std::int64_t output) {
    if (indices[output] >= 0 && !exceeds(x[input], best[output])) return;
    best[output] = x[input];
    indices[output] = input;
  });
  if (!flag(in, "storage_order")) return;
  for (std::int64_t& index : indices) {
    if (index >= 0) index = column_major(index, in[0].shape());
  }
}

void max_kernel(const Operands& in, Results& out) {
  Maximized::dispatch(in.type(0), [&]<class T>(T) { max_pool<T>(in, out); });
}

template <class T>
void average_pool(const Operands& in, Results& out) {
  const Window window{in, in.get<Integers>("kernel_shape"), Window::Use::pooling};
  const std::int64_t planes = in[0].shape()[0] * in[0].shape()[1];
  const std::int64_t outputs = window.output_size();
  const T* x = in[0].elements<T>().data();
  T* sums = out.elements<T>().data();
  std::fill_n(sums, planes * outputs, T{});
  for_each_read(window, planes, out,
                [x, sums](std::int64_t input, std::int64_t output) { sums[output] += x[input]; });

  double* counts = out.scratch<double>(outputs).data();
  window.count_taps(flag(in, "count_include_pad"), counts);
  for (std::int64_t plane = 0; plane < planes; ++plane, sums += outputs) {
    for (std::int64_t at = 0; at < outputs; ++at) sums[at] /= static_cast<T>(counts[at]);
  }
}

void average_kernel(const Operands& in, Results& out) {
  Reals::dispatch(in.type(0), [&]<class T>(T) { average_pool<T>(in, out); });
}

}  // namespace

std::vector<Operator> pooling_operators() {
  return {{.name = "MaxPool",
           .version = 2,
           .outputs = {1, 2},
           .attributes = window_parameters({{"ceil_mode", AttributeType::integer, 0},
                                            {"storage_order", AttributeType::integer, 0}}),
           .type_rule = max_type_rule,
           .kernel = max_kernel},
          {.name = "AveragePool",
           .version = 2,
           .attributes = window_parameters({{"ceil_mode", AttributeType::integer, 0},
                                            {"count_include_pad", AttributeType::integer, 0}}),
           .type_rule = average_type_rule,
           .kernel = average_kernel}};
}

}  // namespace pleach::tensor::operators
