#include "tensor/operators/math/arithmetic.hpp"

#include "tensor/operators/math/loops.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/operands.hpp"
#include "tensor/operators/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <string>
#include <utility>

// Arithmetic and comparisons on two inputs that broadcast.

namespace pleach::tensor::operators {
namespace {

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
  if (!flag(in, "broadcast") && !may_agree(in.type(0).shape, in.type(1).shape)) {
    throw Error("the shapes must be the same when broadcast is 0");
  }
  if (!may_agree(in.type(0).shape, result)) throw Error("only the second input may be broadcast");
}

Type result_type(const Operands& in, ElementType element) {
  const bool old_form = in.find<std::int64_t>("broadcast") != nullptr;
  if (old_form) flag(in, "broadcast");
  if (!in.type(0).ranked || !in.type(1).ranked) return unranked(element);
  Dimensions result = broadcast(in.type(0).shape, aligned(in, in.type(1).shape));
  if (old_form) check_old_form(in, result);
  return {element, std::move(result)};
}

std::vector<Type> arithmetic_type_rule(const Operands& in) {
  return {result_type(in, Numbers::check(in, 2))};
}

template <class Supported>
std::vector<Type> comparison_type_rule(const Operands& in) {
  Supported::check(in, 2);
  return {result_type(in, ElementType::boolean)};
}

std::vector<Type> power_type_rule(const Operands& in) {
  Numbers::check(in.type(1), "the exponent's type");
  return {result_type(in, Signed::check(in.type(0), "the base's type"))};
}

Broadcast walk_of(const Operands& in) {
  if (in.find<std::int64_t>("axis") == nullptr) return {in[0].shape(), in[1].shape()};
  return {in[0].shape(), aligned(in, in[1].shape())};
}

template <class A, class B, class Apply>
void combine(const Operands& in, const Broadcast& walk, Results& out, Apply apply) {
  combine_elements(walk, in[0].elements<A>().data(), in[1].elements<B>().data(),
                   out.elements<decltype(apply(A{}, B{}))>().data(), apply);
}

template <class Supported, class Apply>
void combine_alike(const Operands& in, const Broadcast& walk, Results& out) {
  Supported::dispatch(in.type(0), [&]<class T>(T) { combine<T, T>(in, walk, out, Apply{}); });
}

template <class Supported, class Apply>
void kernel(const Operands& in, Results& out) {
  combine_alike<Supported, Apply>(in, walk_of(in), out);
}

// Integers round towards zero.
struct Quotient {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      if (b == 0) throw Error("an integer is divided by zero");
      if (std::cmp_equal(b, -1)) return Minus{}(T{}, a);
    }
    return static_cast<T>(a / b);
  }
};

// A negative exponent gives 1 divided by the power, rounded towards zero.
std::int64_t integer_power(std::int64_t base, std::int64_t exponent) {
  if (exponent < 0) {
    if (base == 0) throw Error("the integer 0 is raised to a negative power");
    if (base != 1 && base != -1) return 0;
    return exponent % 2 == 0 ? 1 : base;
  }
  std::int64_t power = 1;
  for (; exponent != 0; exponent /= 2, base = Times{}(base, base)) {
    if (exponent % 2 == 1) power = Times{}(power, base);
  }
  return power;
}

struct Power {
  template <class Base, class Exponent>
  Base operator()(Base base, Exponent exponent) const {
    if constexpr (std::is_integral_v<Base> && std::is_integral_v<Exponent>) {
      return static_cast<Base>(integer_power(base, exponent));
    } else if constexpr (std::is_integral_v<Base>) {
      return converted<Base>(std::pow(base, exponent));
    } else {
      // Squares are by far the commonest powers in models.
      return exponent == 2 ? base * base : static_cast<Base>(std::pow(base, exponent));
    }
  }
};

template <class Base>
void raise(const Operands& in, Results& out) {
  Numbers::dispatch(in.type(1), [&]<class Exponent>(Exponent) {
    combine<Base, Exponent>(in, walk_of(in), out, Power{});
  });
}

void power_kernel(const Operands& in, Results& out) {
  Signed::dispatch(in.type(0), [&]<class Base>(Base) { raise<Base>(in, out); });
}

// With `Truncated` it has the sign of the dividend, as in C, and otherwise that of the divisor.
template <bool Truncated>
struct Remainder {
  template <class T>
  T operator()(T a, T b) const {
    T left{};
    if constexpr (std::is_integral_v<T>) {
      left = Minus{}(a, Times{}(Quotient{}(a, b), b));
    } else {
      left = std::fmod(a, b);
    }
    return !Truncated && left != 0 && (left > 0) != (b > 0) ? Plus{}(left, b) : left;
  }
};

void remainder_kernel(const Operands& in, Results& out) {
  (flag(in, "fmod") ? kernel<Numbers, Remainder<true>> : kernel<Whole, Remainder<false>>)(in, out);
}

std::vector<Type> remainder_type_rule(const Operands& in) {
  if (!flag(in, "fmod") && is_floating(in.type(0).element))
    throw Error("fmod must be 1 for floats");
  return arithmetic_type_rule(in);
}

std::vector<Type> bits_type_rule(const Operands& in) {
  return {result_type(in, Whole::check(in, 2))};
}

template <class Operation>
struct Bitwise {
  template <class T>
  T operator()(T a, T b) const {
    return static_cast<T>(Operation{}(a, b));
  }
};

// A shift by the whole width or more leaves 0.
template <bool Left>
struct Shift {
  template <class T>
  T operator()(T a, T b) const {
    if (wrapping(b) >= 8 * sizeof(T)) return 0;
    return static_cast<T>(Left ? wrapping(a) << b : wrapping(a) >> b);
  }
};

std::vector<Type> shift_type_rule(const Operands& in) {
  named_option<int>(in, "direction", {"LEFT", "RIGHT"});
  if (!name_of(in.type(0).element).starts_with('u'))
    throw Error("the element type must be unsigned");
  return bits_type_rule(in);
}

void shift_kernel(const Operands& in, Results& out) {
  (in.get<std::string>("direction") == "LEFT" ? kernel<Whole, Shift<true>>
                                              : kernel<Whole, Shift<false>>)(in, out);
}

struct Leak {
  template <class T>
  T operator()(T x, T slope) const {
    return Times{}(x, x < 0 ? slope : T{1});
  }
};

// Before opset 7 a vector of slopes lay along the channels, which `per_channel` asks for.
template <class Axes>
Axes slopes_for(const Operands& in, Axes slopes) {
  const std::size_t rank = in.type(0).shape.size();
  if (flag(in, "per_channel") && slopes.size() == 1 && rank > 2) slopes.resize(rank - 1, 1);
  return slopes;
}

std::vector<Type> leak_type_rule(const Operands& in) {
  const Type slopes{Signed::check(in, 2), slopes_for(in, in.type(1).shape)};
  if (in.type(0).ranked) check_stretches(slopes, in.type(0).shape, "the slope");
  return {in.type(0)};
}

void leak_kernel(const Operands& in, Results& out) {
  combine_alike<Signed, Leak>(in, {in[0].shape(), slopes_for(in, in[1].shape())}, out);
}

Operator binary(std::string name, decltype(Operator::type_rule) type_rule,
                decltype(Operator::kernel) kernel,
                std::vector<Parameter> attributes = {{"axis", AttributeType::integer},
                                                     {"broadcast", AttributeType::integer}}) {
  return {.name = std::move(name),
          .inputs = {2},
          .attributes = std::move(attributes),
          .type_rule = type_rule,
          .kernel = kernel};
}

// The type is that of the Add which the call stands for, so that either can replace the other.
std::vector<Type> bias_type_rule(const Operands& in) {
  const ElementType element = Numbers::check(in, 2);
  const Type& x = in.type(0);
  const Type& bias = in.type(1);
  in.get<std::int64_t>("axis");  // Required even where the rank is unknown.
  if (bias.ranked && bias.shape.size() != 1) throw Error("the bias must be a vector");
  if (!x.ranked) return {unranked(element)};
  const std::size_t axis = stated_axis(in);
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
  column.resize(in[0].shape().size() - stated_axis(in), 1);
  combine_alike<Numbers, Plus>(in, {in[0].shape(), column}, out);
}

}  // namespace

std::vector<Operator> arithmetic_operators() {
  using Truths = OneOf<bool>;
  return {
      binary("Add", arithmetic_type_rule, kernel<Numbers, Plus>),
      binary("Sub", arithmetic_type_rule, kernel<Numbers, Minus>),
      binary("Mul", arithmetic_type_rule, kernel<Numbers, Times>),
      binary("Div", arithmetic_type_rule, kernel<Numbers, Quotient>),
      binary("Pow", power_type_rule, power_kernel),
      binary("Equal", comparison_type_rule<Comparable>, kernel<Comparable, std::equal_to<>>),
      binary("Greater", comparison_type_rule<Numbers>, kernel<Numbers, std::greater<>>),
      binary("Less", comparison_type_rule<Numbers>, kernel<Numbers, std::less<>>),
      binary("And", comparison_type_rule<Truths>, kernel<Truths, Bitwise<std::bit_and<>>>),
      binary("Or", comparison_type_rule<Truths>, kernel<Truths, Bitwise<std::bit_or<>>>),
      binary("Xor", comparison_type_rule<Truths>, kernel<Truths, Bitwise<std::bit_xor<>>>),
      binary("BitwiseAnd", bits_type_rule, kernel<Whole, Bitwise<std::bit_and<>>>, {}),
      binary("BitwiseOr", bits_type_rule, kernel<Whole, Bitwise<std::bit_or<>>>, {}),
      binary("BitwiseXor", bits_type_rule, kernel<Whole, Bitwise<std::bit_xor<>>>, {}),
      binary("BitShift", shift_type_rule, shift_kernel, {{"direction", AttributeType::string}}),
      binary("Mod", remainder_type_rule, remainder_kernel, {{"fmod", AttributeType::integer, 0}}),
      binary("PRelu", leak_type_rule, leak_kernel, {{"per_channel", AttributeType::integer, 0}})};
}

Operator bias_add() {
  return {.name = "BiasAdd",
          .inputs = {2},
          .attributes = {{"axis", AttributeType::integer}},
          .type_rule = bias_type_rule,
          .kernel = bias_kernel,
          .widens = true};
}

}  // namespace pleach::tensor::operators
