#include "tensor/operators/math/arithmetic.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/math/operands.hpp"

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

void leaky_relu_kernel(const Operands& in, Results& out) {
  Reals::dispatch(in.type(0), [&]<class T>(T) {
    const T alpha = in.get<float>("alpha");
    map_elements<T>(in, out, [alpha](T x) { return x * (x < 0 ? alpha : T{1}); });
  });
}

ElementType cast_target(const Operands& in) {
  const std::int64_t to = in.get<std::int64_t>("to");
  using enum ElementType;
  for (const ElementType each : {float32, float64, int32, int64, uint8, boolean}) {
    if (static_cast<std::int64_t>(each) == to) return each;
  }
  throw Error("a cast to element type " + std::to_string(to) + " is not supported");
}

// `saturate` and `round_mode` bear only on casts to 8-bit floats, which are refused.
std::vector<Type> cast_type_rule(const Operands& in) {
  flag(in, "saturate");
  const auto& mode = in.get<std::string>("round_mode");
  if (mode != "up" && mode != "down" && mode != "nearest") {
    throw Error("round_mode must be up, down or nearest, not " + to_text(mode));
  }
  Type result = in.type(0);
  result.element = cast_target(in);
  return {std::move(result)};
}

template <class From>
void cast_from(const Operands& in, Results& out) {
  dispatch(cast_target(in), [&]<class To>(To) {
    if constexpr (std::is_same_v<From, To>) {
      out.share(in[0]);
    } else {
      map_elements<From, To>(in, out, [](From x) { return converted<To>(x); });
    }
  });
}

void cast_kernel(const Operands& in, Results& out) {
  dispatch(in.type(0).element, [&]<class From>(From) { cast_from<From>(in, out); });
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
          unary<Signed>("Relu", rectified),
          unary<Reals>("Sigmoid", sigmoid),
          unary<Reals>("Sqrt", square_root),
          unary<Reals>("Tanh", hyperbolic_tangent),
          {.name = "LeakyRelu",
           .attributes = {{"alpha", AttributeType::real, 0.01F}},
           .type_rule = type_rule<Reals>,
           .kernel = leaky_relu_kernel},
          {.name = "Cast",
           .attributes = {{"round_mode", AttributeType::string, "up"},
                          {"saturate", AttributeType::integer, 1},
                          {"to", AttributeType::integer}},
           .type_rule = cast_type_rule,
           .kernel = cast_kernel}};
}

}  // namespace pleach::tensor::operators
