#include <pleach/onnx/run.hpp>
#include <pleach/tensor/dsl.hpp>
#include <pleach/tensor/program.hpp>

#include "onnx/inputs.hpp"
#include "onnx/model.hpp"
#include "tensor/evaluate.hpp"

#include <chrono>
#include <string_view>
#include <unordered_set>
#include <utility>

namespace pleach::onnx {
namespace {

const tensor::Tensor& value_for(const tensor::Variable& input, const Feeds& feeds,
                                const FeedHints& hints = {}) {
  const auto fed = feeds.find(input.name);
  const tensor::Tensor& value = fed == feeds.end() ? input.fallback.value() : fed->second;
  if (!fits(value, input.type)) {
    const bool same_element = value.element_type() == input.type.element;
    throw Error("the input " + to_text(input.name) + " has the wrong " +
                (same_element ? "shape" : "element type") + ": it must be " +
                to_string(input.type) + ", not " + to_string(type_of(value)) +
                (same_element || fed == feeds.end() ? "" : hints.wrong_element));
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

// Constants have no names or declared types, so with its inputs replaced by them a model shares all
// that another computes alike. As a query, this goes only along an edit.
tensor::Expr with_inputs_bound(Query& q, const tensor::Expr& expr) {
  if (is<tensor::Variable>(expr)) return constant(q.factory(), tensor::evaluate(q, expr));
  return map_children(expr, [&](const tensor::Expr& child) {
    return is<tensor::Constant>(child) ? child : q.get<with_inputs_bound>(child);
  });
}

std::vector<tensor::Expr> bind_inputs(Engine& engine, const tensor::Function& function,
                                      const Feeds& feeds) {
  for (const Ref<tensor::Variable>& input : function.inputs) {
    const auto fed = feeds.find(input->name);
    if (fed == feeds.end()) {
      engine.erase<tensor::Feed>(input->name);
    } else {
      engine.set<tensor::Feed>(input->name, fed->second);
    }
  }
  std::vector<tensor::Expr> outputs;
  for (const tensor::Expr& output : function.outputs) {
    outputs.push_back(engine.get<with_inputs_bound>(output));
  }
  return outputs;
}

void configure(Engine& engine, const RunOptions& options) {
  engine.set<tensor::MaxResult>(options.max_result);
  for (const auto& [name, definition] : options.operators) {
    engine.set<tensor::Definition>(name, definition);
  }
}

// Finds, for an operation with its inputs bound, the node of the file.
tensor::Locator locator(Engine& engine, const Model& model) {
  return [&](const Ref<tensor::Operation>& bound) -> std::string {
    for (const Ref<>& part : post_order(model.function)) {
      const auto operation = as<tensor::Operation>(part);
      if (operation && engine.get<with_inputs_bound>(operation) == bound) {
        return describe_origin(model, operation);
      }
    }
    return "";
  };
}

Evaluation run_compiled(const Ref<tensor::Function>& function, const Feeds& feeds,
                        const RunOptions& options) {
  std::vector<tensor::Tensor> values;
  std::vector<tensor::Type> types;
  for (const Ref<tensor::Variable>& input : function->inputs) {
    types.push_back(type_of(values.emplace_back(value_for(*input, feeds))));
  }
  tensor::Program program = compile(
      function, types,
      {.operators = options.operators, .cache = options.cache, .max_result = options.max_result});
  Evaluation result;
  result.milliseconds = milliseconds_for([&] { result.outputs = program.run(values); });
  result.computed = program.operations_run();
  return result;
}

// A program holds no names, and may have been compiled from another file. So when one fails, an
// engine goes the same way, to fail at a node that it can name.
Evaluation run_cached(const Model& model, const Feeds& feeds, const RunOptions& options) {
  try {
    return run_compiled(model.function, feeds, options);
  } catch (const Error&) {
    Engine engine{model.function.factory()};
    engine.set_budget(0);
    configure(engine, options);
    evaluate_all(engine, bind_inputs(engine, *model.function, feeds), {}, locator(engine, model));
    throw;
  }
}

}  // namespace

void check_feeds(const Model& model, const Feeds& feeds) { check_feeds(model, feeds, {}); }

void check_feeds(const Model& model, const Feeds& feeds, const FeedHints& hints) {
  std::unordered_set<std::string_view> names;
  for (const Ref<tensor::Variable>& input : model.function->inputs) names.insert(input->name);
  for (const auto& feed : feeds) {
    if (!names.contains(feed.first)) throw Error("there is no input " + to_text(feed.first));
  }
  std::vector<std::string> missing;
  for (const Ref<tensor::Variable>& input : model.function->inputs) {
    if (!input->fallback && !feeds.contains(input->name))
      missing.push_back(to_text(input->name) + ", " + to_string(input->type) + ',');
  }
  if (!missing.empty()) {
    std::string list = missing.front();
    for (std::size_t index = 1; index < missing.size(); ++index)
      list += (index + 1 == missing.size() ? " and " : " ") + missing[index];
    throw Error((missing.size() == 1 ? "the input " + list + " has no value"
                                     : "the inputs " + list + " have no value") +
                hints.no_value);
  }
  for (const Ref<tensor::Variable>& input : model.function->inputs) value_for(*input, feeds, hints);
}

Runner::Runner(Factory& nodes, RunOptions options) : options_{std::move(options)}, engine_{nodes} {
  if (options_.budget) engine_.set_budget(*options_.budget);
  configure(engine_, options_);
  engine_.observe([this](const QueryCall& call) {
    if (call.keys<tensor::compute>() != nullptr) ++computed_;
  });
  if (options_.threads != 1) threads_.emplace(engine_, options_.threads);
}

Evaluation Runner::run(const Model& model, const Feeds& feeds) {
  check_feeds(model, feeds);
  if (options_.cache != nullptr) return run_cached(model, feeds, options_);
  const std::vector<tensor::Expr> outputs = bind_inputs(engine_, *model.function, feeds);
  Evaluation result;
  computed_ = 0;
  result.milliseconds = milliseconds_for([&] {
    result.outputs = evaluate_all(engine_, outputs, options_.progress, locator(engine_, model));
  });
  result.computed = computed_;
  return result;
}

}  // namespace pleach::onnx
