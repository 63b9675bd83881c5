#include "tensor/operators/math/math.hpp"
#include "tensor/operators/rules.hpp"

#include <algorithm>

namespace pleach::tensor::operators {
namespace {

using Supported = Elements<float, double, std::int32_t, std::int64_t>;

std::vector<Type> type_rule(const Operands& in) {
  Supported::check(in);
  return {in.type(0)};
}

void kernel(const Operands& in, Results& out) {
  Supported::dispatch(in, [&]<class T>(T zero) {
    const std::span<const T> x = in[0].elements<T>();
    std::transform(x.begin(), x.end(), out.elements<T>().begin(),
                   [zero](T element) { return element < zero ? zero : element; });
  });
}

}  // namespace

Operator relu() { return {.name = "Relu", .type_rule = type_rule, .kernel = kernel}; }

}  // namespace pleach::tensor::operators
