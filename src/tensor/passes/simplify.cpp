#include <pleach/rewrite/normalize.hpp>
#include <pleach/tensor/dsl.hpp>

#include "tensor/infer.hpp"
#include "tensor/passes/passes.hpp"
#include "tensor/passes/patterns.hpp"
#include "tensor/widening.hpp"

#include <algorithm>

// Every rule holds for every floating-point number, so some familiar ones are absent: x + 0.0 is
// not x at -0.0, and neither x * 0 nor x - x is 0 at an infinity.

namespace pleach::tensor::passes {
namespace {

using patterns::any;
using patterns::Capture;
using patterns::either_order;
using patterns::list;
using patterns::when;

constexpr Capture<"x", Expr> x;
constexpr Capture<"inner", Expr> inner;
constexpr Capture<"c", Ref<Constant>> c;
constexpr Capture<"first", Ref<Constant>> first;

bool same_type(Query& q, const Ref<>& a, const Expr& b) {
  const std::optional<Type> type = try_infer_type(q, cast<Expr>(a));
  return type && type == try_infer_type(q, b);
}

// Compares by bits, so for floats 0.0 and -0.0 are different numbers; for integers both are 0.
bool filled_with(const Tensor& value, double number) {
  const Tensor wide = converted(value, widened(value.element_type()));
  return dispatch(wide.element_type(), [&]<class T>(T) {
    const std::span<const T> elements = wide.elements<T>();
    return std::all_of(elements.begin(), elements.end(),
                       [&](T element) { return Equal{}(element, static_cast<T>(number)); });
  });
}

// The guard that `c` holds only `number`, and cannot broadcast `x` to another shape.
auto neutral(double number) {
  return [number](const auto& m) {
    Query& q = m.query();
    return filled_with(m[c]->value, number) && same_type(q, m.root(), m[x]) &&
           (m[c]->value.shape().empty() || try_infer_type(q, m[x])->ranked);
  };
}

// Only fixed dimensions are promises: a symbol accepts any size, each time that it appears.
constexpr auto keeps_fixed_shape = [](const auto& m) {
  Query& q = m.query();
  return same_type(q, m.root(), m[x]) && fixed_shape(*try_infer_type(q, m[x])).has_value();
};

// Null if a 0 in the shape copies a dimension of the inner result, or less would be known of the
// type without it.
constexpr auto reshape_once = [](const auto& m) {
  const Tensor& shape = m[c]->value;
  if (shape.element_type() != ElementType::int64) return Expr{};
  const std::span<const std::int64_t> sizes = shape.elements<std::int64_t>();
  if (std::find(sizes.begin(), sizes.end(), 0) != sizes.end()) return Expr{};
  const Expr direct = call("Reshape", {m[x], m[c]});
  return same_type(m.query(), m.root(), direct) ? direct : Expr{};
};

const Rules& simplifications() {
  static const Rules rules{
      {"x * 1", when(call_of("Mul", either_order(list(x, c))), neutral(1)), x},
      {"x + -0", when(call_of("Add", either_order(list(x, c))), neutral(-0.0)), x},
      {"x - 0", when(call_of("Sub", list(x, c)), neutral(0)), x},
      {"relu twice", call_of("Relu", list(inner(call_of("Relu", list(any))))), inner},
      {"reshape to the same shape", when(call_of("Reshape", list(x, c), any), keeps_fixed_shape),
       x},
      {"reshape twice", call_of("Reshape", list(call_of("Reshape", list(x, first), any), c)),
       reshape_once},
  };
  return rules;
}

}  // namespace

Ref<Function> simplify(Query& q, const Ref<Function>& function) {
  return normalize<simplifications>(q, function);
}

}  // namespace pleach::tensor::passes
