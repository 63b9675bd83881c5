#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/math/gemm.hpp"
#include "tensor/operators/math/loops.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/math/products.hpp"
#include "tensor/operators/operands.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace pleach::tensor::operators {
namespace {

// The axes before the last two, along which matrices are stacked.
template <class Axes>
Axes stack_of(const Axes& shape) {
  return {shape.begin(), shape.end() - std::min<std::ptrdiff_t>(std::ssize(shape), 2)};
}

// A vector is one row on the left and one column on the right, and adds no axis to the result.
std::vector<Type> type_rule(const Operands& in) {
  const ElementType element = Signed::check(in, 2);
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
void multiply(const Tensor& a, const Tensor& b, Results& out, InstructionSet set) {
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

  const std::span<T> result = out.elements<T>();
  Multiplier<T> multiplier{inner, columns, set, out};
  const Broadcast walk{a_stack, b_stack};
  const Broadcast::Axis& row = walk.row();
  walk.for_each_row([&](std::int64_t result_at, std::int64_t a_at, std::int64_t b_at) {
    for (std::int64_t index = 0; index < row.size; ++index) {
      const T* left = a.elements<T>().data() + (a_at + index * row.a_step) * rows * inner;
      const T* right = b.elements<T>().data() + (b_at + index * row.b_step) * inner * columns;
      T* product = result.data() + (result_at + index) * rows * columns;
      multiplier.multiply({left, rows, inner}, Matrix<T>{right, inner, columns}, product);
    }
  });
}

Dimensions matrix_shape(const Type& type, bool transposed) {
  Dimensions shape = shape_or_unknown(type, 2);
  if (shape.size() != 2) throw Error("the first two inputs must be matrices");
  if (transposed) std::swap(shape[0], shape[1]);
  return shape;
}

// Before opset 7 the addend was stretched only if `broadcast` was 1.
std::vector<Type> gemm_type_rule(const Operands& in) {
  const ElementType element = Signed::check(in, 2);
  const Dimensions a = matrix_shape(in.type(0), flag(in, "transA"));
  const Dimensions b = matrix_shape(in.type(1), flag(in, "transB"));
  if (differ(a[1], b[0])) throw Error("the inner dimensions differ");
  Dimensions result = {a[0], b[1]};
  const bool stretches = in.find<std::int64_t>("broadcast") == nullptr || flag(in, "broadcast");
  if (in.given(2)) {
    if (!stretches && !may_agree(shape_or_unknown(in.type(2), 2), result)) {
      throw Error("the addend must have the shape of the result when broadcast is 0");
    }
    check_stretches(in.type(2), result, "the addend");
  }
  return {Type{element, std::move(result)}};
}

template <class T>
Matrix<T> matrix_of(const Tensor& value, bool transposed) {
  const Shape& shape = value.shape();
  return {value.elements<T>().data(), shape[transposed ? 1 : 0], shape[transposed ? 0 : 1],
          shape[1], transposed};
}

// Makes each element `alpha * element + beta * addend`, working in the type of the factors.
template <class T, class Factor>
void scale_and_add(const Operands& in, Factor alpha, Factor beta, Results& out) {
  const std::span<T> result = out.elements<T>();
  const auto times = [](Factor factor, T x) { return Times{}(factor, static_cast<Factor>(x)); };
  if (beta != 0) {
    update_elements(out.shape(), result.data(), in[2], [=](T product, T addend) {
      return converted<T>(Plus{}(times(alpha, product), times(beta, addend)));
    });
  } else if (alpha != 1) {
    for (T& product : result) product = converted<T>(times(alpha, product));
  }
}

bool is_whole(float value) { return std::trunc(value) == value && std::abs(value) < 0x1p63F; }

// Integers stay exact under whole factors, and go through double under others.
template <class T>
void gemm(const Operands& in, Results& out, InstructionSet set) {
  const Matrix<T> b = matrix_of<T>(in[1], flag(in, "transB"));
  Multiplier<T>{b.rows, b.columns, set, out}.multiply(matrix_of<T>(in[0], flag(in, "transA")), b,
                                                      out.elements<T>().data());
  const float alpha = in.get<float>("alpha");
  const float beta = in.given(2) ? in.get<float>("beta") : 0;
  if constexpr (std::is_floating_point_v<T>) {
    scale_and_add<T, T>(in, alpha, beta, out);
  } else if (is_whole(alpha) && is_whole(beta)) {
    scale_and_add<T>(in, static_cast<std::int64_t>(alpha), static_cast<std::int64_t>(beta), out);
  } else {
    scale_and_add<T, double>(in, alpha, beta, out);
  }
}

}  // namespace

void matmul_kernel(const Operands& in, Results& out, InstructionSet set) {
  Signed::dispatch(in.type(0), [&]<class T>(T) { multiply<T>(in[0], in[1], out, set); });
}

void gemm_kernel(const Operands& in, Results& out, InstructionSet set) {
  Signed::dispatch(in.type(0), [&]<class T>(T) { gemm<T>(in, out, set); });
}

std::vector<Operator> matrix_operators() {
  return {{.name = "MatMul",
           .inputs = {2},
           .type_rule = type_rule,
           .kernel = on_widest_vectors<matmul_kernel>},
          {.name = "Gemm",
           .inputs = {2, 3},
           .attributes = {{"alpha", AttributeType::real, 1.0F},
                          {"beta", AttributeType::real, 1.0F},
                          {"broadcast", AttributeType::integer},
                          {"transA", AttributeType::integer, 0},
                          {"transB", AttributeType::integer, 0}},
           .type_rule = gemm_type_rule,
           .kernel = on_widest_vectors<gemm_kernel>}};
}

}  // namespace pleach::tensor::operators
