#include "tensor/operators/math/math.hpp"
#include "tensor/operators/math/products.hpp"
#include "tensor/operators/math/window.hpp"
#include "tensor/operators/operands.hpp"

namespace pleach::tensor::operators {
namespace {

void check_groups(const Operands& in, const Dimensions& input, const Dimensions& weights) {
  const std::int64_t groups = in.get<std::int64_t>("group");
  if (groups < 1) throw Error("group must be positive, not " + std::to_string(groups));
  const auto channels = fixed(input[1]);
  const auto filters = fixed(weights[0]);
  if (channels && (*channels % groups != 0 || differ(*channels / groups, weights[1]))) {
    throw Error("the input's channels must be the weights' channels times group, which is " +
                std::to_string(groups));
  }
  if (filters && *filters % groups != 0) {
    throw Error("the filters do not divide into " + std::to_string(groups) + " groups");
  }
}

std::vector<Type> type_rule(const Operands& in) {
  const ElementType element = Reals::check(in, 2);
  if (!in.type(0).ranked && !in.type(1).ranked) return {unranked(element)};
  const Dimensions input = shape_or_unknown(in.type(0), in.type(1).shape.size());
  const Dimensions weights = shape_or_unknown(in.type(1), input.size());
  if (weights.size() < 3) throw Error("the weights need a filter, a channel and a spatial axis");

  const Dimensions kernel(weights.begin() + 2, weights.end());
  const auto* stated = in.find<Integers>("kernel_shape");
  if (stated != nullptr && !may_agree(kernel, {stated->begin(), stated->end()})) {
    throw Error("kernel_shape " + to_text(*stated) + " is not the shape of the weights");
  }
  Dimensions result = Window::output_shape(in, input, kernel, Window::Use::convolution);
  check_groups(in, input, weights);
  if (in.given(2) && in.type(2).ranked &&
      (in.type(2).shape.size() != 1 || differ(in.type(2).shape[0], weights[0]))) {
    throw Error("the bias must be a vector with one element for each filter");
  }
  result.insert(result.begin(), {input[0], weights[0]});
  return {Type{element, std::move(result)}};
}

}  // namespace

Operator conv() {
  return {.name = "Conv",
          .inputs = {2, 3},
          .attributes = window_parameters({{"group", AttributeType::integer, 1}}),
          .type_rule = type_rule,
          .kernel = on_widest_vectors<conv_kernel>};
}

}  // namespace pleach::tensor::operators
