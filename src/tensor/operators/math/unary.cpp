#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/math/vectors.hpp"
#include "tensor/operators/operands.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

// Operators that map each element of one input.

namespace pleach::tensor::operators {
namespace {

constexpr auto negative = []<class T>(T x) { return static_cast<T>(-wrapping(x)); };

constexpr auto absolute = []<class T>(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::abs(x);
  } else {
    return x > 0 ? x : negative(x);
  }
};

constexpr auto error_function = []<class T>(T x) { return converted<T>(std::erf(x)); };
constexpr auto exponential = [](auto x) { return std::exp(x); };
constexpr auto hyperbolic_tangent = [](auto x) { return std::tanh(x); };
constexpr auto logarithm = [](auto x) { return std::log(x); };
constexpr auto opposite = [](bool x) { return !x; };
constexpr auto reciprocal = [](auto x) { return 1 / x; };
constexpr auto rectified = []<class T>(T x) { return x < 0 ? T{} : x; };
constexpr auto sigmoid = [](auto x) { return 1 / (1 + std::exp(-x)); };
constexpr auto sign = []<class T>(T x) {
  return x > 0 ? T{1} : x == 0 ? T{} : std::isnan(x) ? x : negative(T{1});
};
constexpr auto square_root = [](auto x) { return std::sqrt(x); };

template <class From, class To = From, class Function>
void map_elements(const Operands& in, Results& out, Function function) {
  const std::span<const From> x = in[0].elements<From>();
  std::transform(x.data(), x.data() + x.size(), out.elements<To>().data(), function);
}

template <class Supported>
std::vector<Type> type_rule(const Operands& in) {
  Supported::check(in);
  return {in.type(0)};
}

template <class Supported, class Function>
void kernel(const Operands& in, Results& out) {
  Supported::dispatch(in.type(0), [&]<class T>(T) { map_elements<T>(in, out, Function{}); });
}

template <class Supported, class Function>
Operator unary(std::string name, Function) {
  return {.name = std::move(name),
          .type_rule = type_rule<Supported>,
          .kernel = kernel<Supported, Function>};
}

// A Relu follows nearly every Conv, and so is worth the widest vectors.
struct Rectify {
  const float* x;
  float* y;
  std::int64_t size;

  template <class V>
  [[gnu::always_inline]] void run() const {
    std::int64_t at = 0;
    for (typename V::Vector some, zeros{}; at + V::lanes <= size; at += V::lanes) {
      V::load(some, x + at);
      some = some < zeros ? zeros : some;
      V::store(y + at, some);
    }
    std::transform(x + at, x + size, y + at, rectified);
  }
};

void relu_kernel(const Operands& in, Results& out) {
  if (in.type(0).element != ElementType::float32)
    return kernel<Signed, decltype(rectified)>(in, out);
  const std::span<float> y = out.elements<float>();
  with_vectors<float>(widest_instructions(),
                      Rectify{in[0].elements<float>().data(), y.data(), std::ssize(y)});
}

std::vector<Type> test_type_rule(const Operands& in) {
  Reals::check(in);
  return {Type{ElementType::boolean, in.type(0).shape, in.type(0).ranked}};
}

void is_nan_kernel(const Operands& in, Results& out) {
  Reals::dispatch(in.type(0), [&]<class T>(T) {
    map_elements<T, bool>(in, out, [](T x) { return std::isnan(x); });
  });
}

void is_inf_kernel(const Operands& in, Results& out) {
  const bool above = flag(in, "detect_positive"), below = flag(in, "detect_negative");
  Reals::dispatch(in.type(0), [&]<class T>(T) {
    map_elements<T, bool>(in, out, [=](T x) { return std::isinf(x) && (x > 0 ? above : below); });
  });
}

ElementType cast_target(const Operands& in) {
  return element_named(in.get<std::int64_t>("to"), "a cast to");
}

// `saturate` and `round_mode` bear only on casts to 8-bit floats, which are refused.
std::vector<Type> cast_type_rule(const Operands& in) {
  flag(in, "saturate");
  named_option<int>(in, "round_mode", {"up", "down", "nearest"});
  Type result = in.type(0);
  result.element = cast_target(in);
  return {std::move(result)};
}

void cast_kernel(const Operands& in, Results& out) {
  cast_target(in) == in.type(0).element ? out.share(in[0])
                                        : convert(in[0], cast_target(in), out.bytes());
}

}  // namespace

std::vector<Operator> unary_operators() {
  return {unary<Numbers>("Abs", absolute),
          unary<Numbers>("Erf", error_function),
          unary<Reals>("Exp", exponential),
          unary<Reals>("Log", logarithm),
          unary<Signed>("Neg", negative),
          unary<OneOf<bool>>("Not", opposite),
          unary<Reals>("Reciprocal", reciprocal),
          {.name = "Relu", .type_rule = type_rule<Signed>, .kernel = relu_kernel},
          unary<Reals>("Sigmoid", sigmoid),
          unary<Reals>("Sqrt", square_root),
          unary<Reals>("Tanh", hyperbolic_tangent),
          unary<Numbers>("Sign", sign),
          unary<Whole>("BitwiseNot", []<class T>(T x) { return static_cast<T>(~x); }),
          unary<Reals>("Acos", [](auto x) { return std::acos(x); }),
          unary<Reals>("Acosh", [](auto x) { return std::acosh(x); }),
          unary<Reals>("Asin", [](auto x) { return std::asin(x); }),
          unary<Reals>("Asinh", [](auto x) { return std::asinh(x); }),
          unary<Reals>("Atan", [](auto x) { return std::atan(x); }),
          unary<Reals>("Atanh", [](auto x) { return std::atanh(x); }),
          unary<Reals>("Ceil", [](auto x) { return std::ceil(x); }),
          unary<Reals>("Cos", [](auto x) { return std::cos(x); }),
          unary<Reals>("Cosh", [](auto x) { return std::cosh(x); }),
          unary<Reals>("Floor", [](auto x) { return std::floor(x); }),
          unary<Reals>("Round", [](auto x) { return std::nearbyint(x); }),
          unary<Reals>("Sin", [](auto x) { return std::sin(x); }),
          unary<Reals>("Sinh", [](auto x) { return std::sinh(x); }),
          unary<Reals>("Tan", [](auto x) { return std::tan(x); }),
          {.name = "IsNaN", .type_rule = test_type_rule, .kernel = is_nan_kernel},
          {.name = "IsInf",
           .attributes = {{"detect_negative", AttributeType::integer, 1},
                          {"detect_positive", AttributeType::integer, 1}},
           .type_rule = test_type_rule,
           .kernel = is_inf_kernel},
          {.name = "Cast",
           .attributes = {{"round_mode", AttributeType::string, "up"},
                          {"saturate", AttributeType::integer, 1},
                          {"to", AttributeType::integer}},
           .type_rule = cast_type_rule,
           .kernel = cast_kernel}};
}

}  // namespace pleach::tensor::operators
