#pragma once

#include <pleach/onnx/model.hpp>
#include <pleach/persist/cache.hpp>
#include <pleach/query.hpp>
#include <pleach/query/parallel.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace pleach::onnx {

/// Values for a model's inputs, by name. An input that has a default may be left out.
using Feeds = std::map<std::string, tensor::Tensor>;

/// Throws `Error` unless each feed fits an input of `model`, and each input has a value. Reads no
/// elements.
void check_feeds(const Model& model, const Feeds& feeds);

/// What a `Runner` may spend.
struct RunOptions {
  /// The most bytes of results to keep for later runs. All are kept if it is not given.
  std::optional<std::size_t> budget = {};
  /// The most bytes that one output of an operator, or its scratch memory, may take.
  std::size_t max_result = tensor::default_max_result;
  /// Operators beside Pleach's own, or in place of them.
  tensor::Operators operators = {};
  /// Told how many operations of a run are settled, of how many.
  std::function<void(std::size_t done, std::size_t total)> progress = {};
  /// If given, each model runs as a compiled program that is kept here. Runs then share no
  /// results, so `budget` and `progress` are not used.
  CompileCache* cache = nullptr;
  /// How many operators may run at once, where the model has so many that do not need each other.
  /// The results are the same. It is not used with a `cache`.
  std::size_t threads = 1;
};

/// What a run gave, and what it took.
struct Evaluation {
  /// One for each of the model's `output_names`.
  std::vector<tensor::Tensor> outputs;
  /// How many operators ran.
  std::size_t computed = 0;
  /// The time spent computing, without compiling.
  double milliseconds = 0;
};

/// Evaluates models, computing what they share only once, whatever they call their inputs and
/// values. One thread at a time uses it, and `nodes` must outlive it.
class Runner {
 public:
  /// A runner that has computed nothing yet.
  explicit Runner(Factory& nodes, RunOptions options = {});

  /// Evaluates a model that was read into `nodes`. Linear in its size, beside the operators that
  /// run. Throws as `check_feeds` and `tensor::evaluate` do, and names the node of the file at
  /// which an operator failed. To find that node, a compiled run that fails is repeated in an
  /// engine.
  Evaluation run(const Model& model, const Feeds& feeds);

 private:
  RunOptions options_;
  Engine engine_;
  std::optional<Threads> threads_;
  std::size_t computed_ = 0;
};

}  // namespace pleach::onnx
