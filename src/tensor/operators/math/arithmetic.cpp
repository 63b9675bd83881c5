#include "tensor/operators/math/arithmetic.hpp"

#include "tensor/operators/broadcast.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/rules.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <string>
#include <utility>

namespace pleach::tensor::operators {
namespace {

using Supported = Elements<float, double, std::int32_t, std::int64_t, std::uint8_t>;

// Before opset 7 only the second input was stretched, only if `broadcast` was 1, and `axis` said
// where it lined up with the first. Axes of size 1 at its end make NumPy's rule do the same.
template <class Axes>
Axes aligned(const Operands& in, Axes second) {
  const auto* axis = in.find<std::int64_t>("axis");
  if (axis == nullptr || !flag(in, "broadcast")) return second;
  const std::int64_t spare = std::ssize(in.type(0).shape) - std::ssize(second);
  if (*axis < 0 || *axis > spare) throw Error("axis " + std::to_string(*axis) + " is out of range");
  for (std::int64_t added = *axis; added < spare; ++added) second.emplace_back(1);
  return second;
}

void check_old_form(const Operands& in, const Dimensions& result) {
  const auto agree = [](const Dimensions& a, const Dimensions& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), std::not_fn(differ));
  };
  if (!flag(in, "broadcast") && !agree(in.type(0).shape, in.type(1).shape)) {
    throw Error("the shapes must be the same when broadcast is 0");
  }
  if (!agree(in.type(0).shape, result)) throw Error("only the second input may be broadcast");
}

std::vector<Type> type_rule(const Operands& in) {
  const ElementType element = Supported::check(in);
  if (!in.type(0).ranked || !in.type(1).ranked) return {unranked(element)};
  Dimensions result = broadcast(in.type(0).shape, aligned(in, in.type(1).shape));
  if (in.find<std::int64_t>("broadcast") != nullptr) check_old_form(in, result);
  return {Type{element, std::move(result)}};
}

// One loop for each way that a row can step, so that each vectorises.
template <class Arithmetic, class T>
void combine_row(const Broadcast::Axis& row, const T* a, const T* b, T* result) {
  const auto apply = [](T x, T y) {
    return static_cast<T>(Arithmetic{}(wrapping(x), wrapping(y)));
  };
  if (row.a_step == 0) {
    std::transform(b, b + row.size, result, [&, x = *a](T y) { return apply(x, y); });
  } else if (row.b_step == 0) {
    std::transform(a, a + row.size, result, [&, y = *b](T x) { return apply(x, y); });
  } else {
    std::transform(a, a + row.size, b, result, apply);
  }
}

// Combines the two inputs, taking the second to have the shape `second`.
template <class Arithmetic>
void combine(const Operands& in, const Shape& second, Results& out) {
  const Broadcast walk{in[0].shape(), second};
  Supported::dispatch(in, [&]<class T>(T) {
    const T* a = in[0].elements<T>().data();
    const T* b = in[1].elements<T>().data();
    T* result = out.elements<T>().data();
    walk.for_each_row([&](std::int64_t result_at, std::int64_t a_at, std::int64_t b_at) {
      combine_row<Arithmetic>(walk.row(), a + a_at, b + b_at, result + result_at);
    });
  });
}

template <class Arithmetic>
void kernel(const Operands& in, Results& out) {
  if (in.find<std::int64_t>("axis") == nullptr) return combine<Arithmetic>(in, in[1].shape(), out);
  combine<Arithmetic>(in, aligned(in, in[1].shape()), out);
}

template <class Arithmetic>
Operator elementwise(std::string name) {
  return {.name = std::move(name),
          .inputs = {2},
          .attributes = {{"axis", AttributeType::integer}, {"broadcast", AttributeType::integer}},
          .type_rule = type_rule,
          .kernel = kernel<Arithmetic>};
}

std::size_t bias_axis(const Operands& in) {
  return axis_index(in.get<std::int64_t>("axis"), in.type(0).shape.size());
}

// The type is that of the Add which the call stands for, so that either can replace the other.
std::vector<Type> bias_type_rule(const Operands& in) {
  const ElementType element = Supported::check(in);
  const Type& x = in.type(0);
  const Type& bias = in.type(1);
  in.get<std::int64_t>("axis");  // Required even where the rank is unknown.
  if (bias.ranked && bias.shape.size() != 1) throw Error("the bias must be a vector");
  if (!x.ranked) return {unranked(element)};
  const std::size_t axis = bias_axis(in);
  if (!bias.ranked) return {unranked(element)};
  if (differ(x.shape[axis], bias.shape[0])) {
    throw Error("the bias must be as long as axis " + std::to_string(axis));
  }
  Dimensions column(x.shape.size() - axis, 1);
  column.front() = bias.shape[0];
  return {Type{element, broadcast(x.shape, column)}};
}

void bias_kernel(const Operands& in, Results& out) {
  Shape column = in[1].shape();
  column.resize(in[0].shape().size() - bias_axis(in), 1);
  combine<std::plus<>>(in, column, out);
}

}  // namespace

Operator add() { return elementwise<std::plus<>>("Add"); }

Operator sub() { return elementwise<std::minus<>>("Sub"); }

Operator mul() { return elementwise<std::multiplies<>>("Mul"); }

Operator bias_add() {
  return {.name = "BiasAdd",
          .inputs = {2},
          .attributes = {{"axis", AttributeType::integer}},
          .type_rule = bias_type_rule,
          .kernel = bias_kernel};
}

}  // namespace pleach::tensor::operators
