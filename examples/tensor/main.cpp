// The code in docs/tensor.md: an edit to a layer, and an operator of one's own.

#include <pleach/tensor.hpp>

#include <algorithm>
#include <iostream>

using namespace pleach::tensor;

namespace {

std::vector<Type> same_type(const Operands& in) { return {in.type(0)}; }

void scale_kernel(const Operands& in, Results& out) {
  const float factor = in.get<float>("factor");
  const std::span<const float> x = in[0].elements<float>();
  std::transform(x.begin(), x.end(), out.elements<float>().begin(),
                 [=](float element) { return element * factor; });
}

const Operator scale{.name = "Scale",
                     .attributes = {{"factor", AttributeType::real, 1.0F}},
                     .type_rule = same_type,
                     .kernel = scale_kernel};

}  // namespace

int main() {
  pleach::Factory nodes;
  Expr x = variable(nodes, "x", {ElementType::float32, {symbol(nodes, "batch"), 2}});
  Expr b = variable(nodes, "b", {ElementType::float32, {2}});
  Expr w = constant(nodes, Tensor::of<float>({2, 2}, {1, 2, 3, 4}));
  Expr y = relu(matmul(x, w) + b);

  pleach::Engine engine{nodes};
  engine.set<Feed>("x", Tensor::of<float>({1, 2}, {1, 1}));
  engine.set<Feed>("b", Tensor::of<float>({2}, {0, 0}));
  engine.get<evaluate>(y);  // {4, 6}
  engine.set<Feed>("b", Tensor::of<float>({2}, {-5, 1}));
  engine.get<evaluate>(y);  // {0, 7}; the product is not computed again

  Expr odds = call("Softmax", {y}, {{"axis", std::int64_t{0}}});  // an Operation
  if (engine.get<evaluate>(odds) != Tensor::of<float>({1, 2}, {1, 1})) return 1;

  engine.set<Definition>("Scale", scale);
  Tensor doubled = engine.get<evaluate>(call("Scale", {y}, {{"factor", 2.0F}}));  // {0, 14}

  std::cout << pleach::to_text(doubled) << '\n';
  return doubled == Tensor::of<float>({1, 2}, {0, 14}) ? 0 : 1;
}
