#pragma once

#include <pleach/persist/cache.hpp>
#include <pleach/query.hpp>
#include <pleach/tensor/nodes.hpp>

#include "cli/progress.hpp"

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace pleach::cli {

/// Values for inputs, by name.
using Feeds = std::map<std::string, tensor::Tensor>;

/// The outputs of `function`, with each input replaced by its value in `feeds`, or else by its
/// default, as a constant. Constants have no names or declared types, so models then share all that
/// they compute alike, whatever they call their inputs. Throws `Error` for a value that is missing
/// or does not fit.
std::vector<tensor::Expr> bind_inputs(const Ref<tensor::Function>& function, const Feeds& feeds);

/// What an evaluation gave, and what it took.
struct Evaluation {
  std::vector<tensor::Tensor> outputs;
  std::size_t computed = 0;
  double milliseconds = 0;
};

/// Evaluates `function` as a compiled program, which comes from `cache` if it is there. Throws as
/// `bind_inputs` and `tensor::compile` do.
Evaluation evaluate_compiled(const Ref<tensor::Function>& function, const Feeds& feeds,
                             CompileCache& cache, std::optional<std::size_t> max_result);

/// An engine that counts the operators that it runs.
class Evaluator {
 public:
  Evaluator(Factory& nodes, std::optional<std::size_t> budget,
            std::optional<std::size_t> max_result);

  /// Evaluates `outputs`, reusing whatever earlier calls computed and the budget has kept.
  Evaluation evaluate(const std::vector<tensor::Expr>& outputs, Progress& progress);

 private:
  Engine engine_;
  std::size_t computed_ = 0;
};

}  // namespace pleach::cli
