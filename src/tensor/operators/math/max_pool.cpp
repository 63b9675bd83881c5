#include "tensor/operators/math/math.hpp"
#include "tensor/operators/math/window.hpp"
#include "tensor/operators/rules.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pleach::tensor::operators {
namespace {

using Supported = Elements<float, double, std::uint8_t>;

// These bound the runs that are held at once.
constexpr std::int64_t block_reads = 1 << 16;
constexpr std::int64_t max_taps = 1 << 24;

std::vector<Type> type_rule(const Operands& in) {
  const ElementType element = Supported::check(in);
  const auto& kernel = in.get<Integers>("kernel_shape");
  if (element_count(kernel) > max_taps) throw Error("the window has more than 2^24 elements");
  flag(in, "storage_order");

  std::vector<Type> types(in.output_count(), unranked(element));
  if (in.type(0).ranked) {
    Dimensions result =
        Window::output_shape(in, {kernel.begin(), kernel.end()}, flag(in, "ceil_mode"));
    result.insert(result.begin(), {in.type(0).shape[0], in.type(0).shape[1]});
    types.assign(types.size(), {element, result});
  }
  if (types.size() == 2) types.back().element = ElementType::int64;
  return types;
}

// A NaN counts as the largest of all, so that pooling never hides one.
template <class T>
bool exceeds(T value, T best) {
  return !(value <= best) && !std::isnan(best);
}

// Calls `visit(input, output)` for each read of each plane, with offsets into the whole tensors.
template <class Visit>
void for_each_read(const Window& window, std::int64_t planes, Results& out, const Visit& visit) {
  const std::int64_t block = std::max<std::int64_t>(block_reads / window.taps(), 1);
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
void pool(const Operands& in, Results& out) {
  using Limits = std::numeric_limits<T>;
  const Window window{in, in.get<Integers>("kernel_shape"), flag(in, "ceil_mode")};
  const std::int64_t planes = in[0].shape()[0] * in[0].shape()[1];
  const std::span<const T> x = in[0].elements<T>();
  const std::span<T> best = out.elements<T>();
  std::fill(best.begin(), best.end(),
            Limits::has_infinity ? -Limits::infinity() : Limits::lowest());
  if (in.output_count() == 1) {
    return for_each_read(window, planes, out, [x, best](std::int64_t input, std::int64_t output) {
      // Written so that it needs no branch; std::max keeps a NaN that is already there.
      best[output] = std::isnan(x[input]) ? x[input] : std::max(best[output], x[input]);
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

void kernel(const Operands& in, Results& out) {
  Supported::dispatch(in, [&]<class T>(T) { pool<T>(in, out); });
}

}  // namespace

Operator max_pool() {
  return {.name = "MaxPool",
          .outputs = {1, 2},
          .attributes = window_parameters({{"ceil_mode", AttributeType::integer, 0},
                                           {"storage_order", AttributeType::integer, 0}}),
          .type_rule = type_rule,
          .kernel = kernel};
}

}  // namespace pleach::tensor::operators
