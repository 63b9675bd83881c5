#include "cli/evaluator.hpp"

#include <pleach/tensor/dsl.hpp>
#include <pleach/tensor/evaluate.hpp>
#include <pleach/tensor/program.hpp>

#include <chrono>
#include <unordered_map>

namespace pleach::cli {
namespace {

const tensor::Tensor& value_for(const tensor::Variable& input, const Feeds& feeds) {
  const auto fed = feeds.find(input.name);
  if (fed == feeds.end() && !input.fallback) {
    throw Error("the input " + to_text(input.name) + ", " + to_string(input.type) +
                ", has no value");
  }
  const tensor::Tensor& value = fed == feeds.end() ? *input.fallback : fed->second;
  if (!fits(value, input.type)) {
    const bool same_element = value.element_type() == input.type.element;
    throw Error("the input " + to_text(input.name) + " has the wrong " +
                (same_element ? "shape" : "element type") + ": it must be " +
                to_string(input.type) + ", not " + to_string(type_of(value)));
  }
  return value;
}

template <class Work>
double milliseconds_for(const Work& work) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  work();
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

}  // namespace

std::vector<tensor::Expr> bind_inputs(const Ref<tensor::Function>& function, const Feeds& feeds) {
  std::unordered_map<Ref<>, Ref<>> bound;
  for (const Ref<tensor::Variable>& input : function->inputs) {
    bound.emplace(input, constant(function.factory(), value_for(*input, feeds)));
  }
  for (const Ref<>& node : post_order(function)) {
    if (!is<tensor::Expr>(node) || bound.contains(node)) continue;
    bound.emplace(node, map_children(node, [&](const Ref<>& child) { return bound.at(child); }));
  }
  std::vector<tensor::Expr> outputs;
  for (const tensor::Expr& output : function->outputs) {
    outputs.push_back(cast<tensor::Expr>(bound.at(output)));
  }
  return outputs;
}

Evaluation evaluate_compiled(const Ref<tensor::Function>& function, const Feeds& feeds,
                             CompileCache& cache, std::optional<std::size_t> max_result) {
  std::vector<tensor::Tensor> values;
  std::vector<tensor::Type> types;
  for (const Ref<tensor::Variable>& input : function->inputs) {
    types.push_back(type_of(values.emplace_back(value_for(*input, feeds))));
  }
  tensor::Program program =
      compile(function, types,
              {.cache = &cache, .max_result = max_result.value_or(tensor::default_max_result)});
  Evaluation result;
  result.milliseconds = milliseconds_for([&] { result.outputs = program.run(values); });
  result.computed = program.operations_run();
  return result;
}

Evaluator::Evaluator(Factory& nodes, std::optional<std::size_t> budget,
                     std::optional<std::size_t> max_result)
    : engine_{nodes} {
  if (budget) engine_.set_budget(*budget);
  if (max_result) engine_.set<tensor::MaxResult>(*max_result);
  engine_.observe([this](const QueryCall& call) {
    if (call.keys<tensor::compute>() != nullptr) ++computed_;
  });
}

Evaluation Evaluator::evaluate(const std::vector<tensor::Expr>& outputs, Progress& progress) {
  Evaluation result;
  computed_ = 0;
  result.milliseconds = milliseconds_for([&] {
    result.outputs = evaluate_all(engine_, outputs, [&](std::size_t done, std::size_t total) {
      progress.update(done, total);
    });
  });
  result.computed = computed_;
  return result;
}

}  // namespace pleach::cli
