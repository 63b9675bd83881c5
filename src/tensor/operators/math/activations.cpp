#include "tensor/operators/math/activations.hpp"

#include "tensor/operators/math/math.hpp"
#include "tensor/operators/operands.hpp"

#include <numbers>

// Operators that map each element by a function with settings.

namespace pleach::tensor::operators {
namespace {

using namespace activations;

constexpr auto selu = []<class T>(T x, T alpha, T gamma) { return gamma * elu(x, alpha, T{}); };
constexpr auto shrink = []<class T>(T x, T bound, T bias) {
  return x < -bound ? x + bias : x > bound ? x - bias : T{0};
};
constexpr auto mish = []<class T>(T x, T, T) { return x * std::tanh(softplus(x, T{}, T{})); };
constexpr auto swish = []<class T>(T x, T alpha, T) { return x / (1 + std::exp(-alpha * x)); };
constexpr auto gelu = []<class T>(T x, T, T) {
  return x / 2 * std::erfc(-x / std::numbers::sqrt2_v<T>);
};
constexpr auto gelu_by_tanh = []<class T>(T x, T, T) {
  constexpr T factor = std::numbers::sqrt2_v<T> * std::numbers::inv_sqrtpi_v<T>;
  return x / 2 * (1 + std::tanh(factor * (x + static_cast<T>(0.044715) * x * x * x)));
};

// The value of whichever of these attributes the operator has.
float setting(const Operands& in, std::initializer_list<const char*> names) {
  for (const char* const name : names) {
    if (const auto* value = in.find<float>(name)) return *value;
  }
  return 0;
}

std::vector<Type> type_rule(const Operands& in) {
  Reals::check(in);
  if (in.find<std::string>("approximate") != nullptr)
    named_option<int>(in, "approximate", {"none", "tanh"});
  return {in.type(0)};
}

template <auto Function>
void kernel(const Operands& in, Results& out) {
  Reals::dispatch(in.type(0), [&]<class T>(T) {
    const T first = setting(in, {"alpha", "lambd"}),
            second = setting(in, {"beta", "gamma", "bias"});
    const std::span<const T> x = in[0].elements<T>();
    std::transform(x.data(), x.data() + x.size(), out.elements<T>().data(),
                   [=](T each) { return Function(each, first, second); });
  });
}

void gelu_kernel(const Operands& in, Results& out) {
  (in.get<std::string>("approximate") == "tanh" ? kernel<gelu_by_tanh> : kernel<gelu>)(in, out);
}

template <auto Function>
Operator activation(std::string name,
                    std::initializer_list<std::pair<const char*, float>> settings = {}) {
  Operator result{.name = std::move(name), .type_rule = type_rule, .kernel = kernel<Function>};
  for (const auto& [attribute, fallback] : settings)
    result.attributes.push_back({attribute, AttributeType::real, fallback});
  return result;
}

}  // namespace

std::vector<Operator> activation_operators() {
  return {activation<elu>("Elu", {{"alpha", 1}}),
          activation<hard_sigmoid>("HardSigmoid", {{"alpha", 0.2F}, {"beta", 0.5F}}),
          activation<leaky_relu>("LeakyRelu", {{"alpha", 0.01F}}),
          activation<mish>("Mish"),
          activation<selu>("Selu", {{"alpha", 1.67326319F}, {"gamma", 1.05070102F}}),
          activation<shrink>("Shrink", {{"bias", 0}, {"lambd", 0.5F}}),
          activation<softplus>("Softplus"),
          activation<softsign>("Softsign"),
          activation<swish>("Swish", {{"alpha", 1}}),
          activation<thresholded_relu>("ThresholdedRelu", {{"alpha", 1}}),
          {.name = "Gelu",
           .attributes = {{"approximate", AttributeType::string, "none"}},
           .type_rule = type_rule,
           .kernel = gelu_kernel}};
}

}  // namespace pleach::tensor::operators
