#include "tensor/operators/broadcast.hpp"
#include "tensor/operators/math/gemm.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/rules.hpp"

#include <algorithm>
#include <iterator>

namespace pleach::tensor::operators {
namespace {

using Supported = Elements<float, double, std::int32_t, std::int64_t>;

// The axes before the last two, along which matrices are stacked.
template <class Axes>
Axes stack_of(const Axes& shape) {
  return {shape.begin(), shape.end() - std::min<std::ptrdiff_t>(std::ssize(shape), 2)};
}

// A vector is one row on the left and one column on the right, and adds no axis to the result.
std::vector<Type> type_rule(const Operands& in) {
  const ElementType element = Supported::check(in);
  if (!in.type(0).ranked || !in.type(1).ranked) return {unranked(element)};
  const Dimensions& a = in.type(0).shape;
  const Dimensions& b = in.type(1).shape;
  if (a.empty() || b.empty()) throw Error("an input is a scalar");
  if (differ(a.back(), b.size() == 1 ? b.back() : b[b.size() - 2])) {
    throw Error("the inner dimensions differ");
  }
  Dimensions result = broadcast(stack_of(a), stack_of(b));
  if (a.size() > 1) result.push_back(a[a.size() - 2]);
  if (b.size() > 1) result.push_back(b.back());
  return {Type{element, std::move(result)}};
}

template <class T>
void multiply(const Tensor& a, const Tensor& b, std::span<T> result) {
  Shape a_stack = stack_of(a.shape());
  const Shape b_stack = stack_of(b.shape());
  std::int64_t rows = a.shape().size() == 1 ? 1 : a.shape()[a_stack.size()];
  const std::int64_t inner = a.shape().back();
  const std::int64_t columns = b.shape().size() == 1 ? 1 : b.shape().back();
  if (element_count(b_stack) == 1) {
    // Against one matrix, a stack is one tall matrix.
    rows *= element_count(a_stack);
    a_stack.clear();
  }

  std::fill(result.begin(), result.end(), T{});
  const Broadcast walk{a_stack, b_stack};
  const Broadcast::Axis& row = walk.row();
  walk.for_each_row([&](std::int64_t result_at, std::int64_t a_at, std::int64_t b_at) {
    for (std::int64_t index = 0; index < row.size; ++index) {
      const T* left = a.elements<T>().data() + (a_at + index * row.a_step) * rows * inner;
      const T* right = b.elements<T>().data() + (b_at + index * row.b_step) * inner * columns;
      T* product = result.data() + (result_at + index) * rows * columns;
      add_product<T>({left, rows, inner}, {right, inner, columns}, {product, rows, columns});
    }
  });
}

void kernel(const Operands& in, Results& out) {
  Supported::dispatch(in, [&]<class T>(T) { multiply(in[0], in[1], out.elements<T>()); });
}

}  // namespace

Operator matmul() {
  return {.name = "MatMul", .inputs = {2}, .type_rule = type_rule, .kernel = kernel};
}

}  // namespace pleach::tensor::operators
