// The code in docs/compiler.md: types, a pipeline, one's own operator and pass, and a program.

#include <pleach/persist.hpp>
#include <pleach/rewrite.hpp>
#include <pleach/tensor.hpp>

#include <algorithm>
#include <iostream>

using namespace pleach::tensor;

namespace {

std::vector<Type> square_type(const Operands& in) {
  if (in.type(0).element != ElementType::float32) throw pleach::Error("it takes only float32");
  return {in.type(0)};
}

void square_kernel(const Operands& in, Results& out) {
  const std::span<const float> x = in[0].elements<float>();
  std::transform(x.begin(), x.end(), out.elements<float>().begin(),
                 [](float element) { return element * element; });
}

const pleach::Rules& lowering() {
  using namespace pleach::patterns;
  static constexpr Capture<"x", Expr> x;
  static const pleach::Rules rules{{"square as a product",
                                    node<Operation>("Square", list(x), any, any, std::nullopt),
                                    [](const auto& m) { return m[x] * m[x]; }}};
  return rules;
}

pleach::Ref<> lower_square(pleach::Query& q, const pleach::Ref<>& program) {
  return pleach::normalize<lowering>(q, program);
}

}  // namespace

int main() {
  pleach::Factory nodes;
  pleach::Engine engine{nodes};
  auto x = nodes.make<Variable>("x", Type{ElementType::float32, {symbol(nodes, "N"), 2, 3}});
  Expr bias = constant(nodes, Tensor::of<float>({2}, {10, 20}));
  Expr one = constant(nodes, Tensor::of<float>({}, {1}));
  Expr y = bias_add(x * one, bias, 1);
  Type type = engine.get<infer_type>(y);  // float32[N, 2, 3]

  engine.set<pleach::PassRegistry>(standard_passes());
  pleach::Pipeline pipeline{.passes = {"CanonicalizeOps", "FoldConstants", "Simplify"}, .level = 3};
  auto program = pipeline.run(engine, nodes.make(Function{{x}, {y}}));  // x + [[10], [20]]

  engine.set<Definition>(
      "Square", Operator{.name = "Square", .type_rule = square_type, .kernel = square_kernel});
  engine.set<pleach::PassRegistry>(standard_passes().add(
      {.name = "LowerSquare", .level = 1, .requirements = {"InferType"}, .run = lower_square}));
  pipeline.passes.emplace_back("LowerSquare");
  Expr squared = call("Square", {y});
  auto lowered = pipeline.run(engine, nodes.make(Function{{x}, {squared}}));

  auto function = nodes.make(Function{{x}, {y}});
  pleach::CompileCache cache{{pleach::memory_store()}};
  Program fast = compile(function, {Type{ElementType::float32, {1, 2, 3}}}, {.cache = &cache});
  std::vector<Tensor> outputs = fast.run({Tensor::of<float>({1, 2, 3}, {1, 2, 3, 4, 5, 6})});

  const Expr sum = x + constant(nodes, Tensor::of<float>({2, 1}, {10, 20}));
  engine.set<Feed>("x", Tensor::of<float>({1, 2, 3}, {1, 2, 3, 4, 5, 6}));
  const Tensor value = engine.get<evaluate>(lowered->outputs[0]);
  std::cout << to_string(type) << '\n' << pleach::to_text(value) << '\n';
  const bool right = to_string(type) == "float32[N, 2, 3]" && program->outputs[0] == sum &&
                     lowered->outputs[0] == sum * sum && value == engine.get<evaluate>(squared) &&
                     outputs[0] == engine.get<evaluate>(y);
  return right ? 0 : 1;
}
