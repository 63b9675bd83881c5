#include <pleach/onnx/model.hpp>
#include <pleach/tensor/npy.hpp>

#include "cli/commands.hpp"
#include "cli/evaluator.hpp"
#include "cli/inputs.hpp"
#include "support/errors.hpp"

#include <filesystem>
#include <iomanip>
#include <iostream>

namespace pleach::cli {
namespace {

namespace fs = std::filesystem;

// With no slash in it and an extension after it, a name cannot lead out of its folder.
std::string file_name_for(const std::string& output) {
  std::string name;
  for (const char each : output) {
    if (each == '/') {
      name += "%2F";
    } else if (each == '%') {
      name += "%25";
    } else if (each == '\0') {
      name += "%00";
    } else {
      name += each;
    }
  }
  return name + ".npy";
}

void write_outputs(const fs::path& folder, const onnx::Model& model, const Evaluation& result) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw Error(printable(folder.string()) + ": cannot make the folder: " + error.message());
  for (std::size_t index = 0; index < result.outputs.size(); ++index) {
    tensor::write_npy(folder / file_name_for(model.output_names[index]), result.outputs[index]);
  }
}

void print(const std::string& file, const onnx::Model& model, const Evaluation& result) {
  for (std::size_t index = 0; index < result.outputs.size(); ++index) {
    std::cout << printable(model.output_names[index]) << " = "
              << Leaf<tensor::Tensor>::text(result.outputs[index]) << '\n';
  }
  std::cout.flush();
  std::cerr << printable(file) << ": computed " << result.computed << " of " << model.operator_count
            << " nodes in " << std::fixed << std::setprecision(2) << result.milliseconds << " ms\n";
}

// Standard error is unbuffered, so the line goes out at once.
void say(Progress& progress, const std::string& line) {
  progress.interrupt([&] { std::cerr << line << '\n'; });
}

Evaluation through_cache(CompileCache& cache, const std::string& file, const onnx::Model& model,
                         const Feeds& feeds, const RunOptions& options, Progress& progress) {
  const std::uint64_t hits = cache.counters().hits;
  Evaluation result = evaluate_compiled(model.function, feeds, cache, options.max_result);
  say(progress, printable(file) + (cache.counters().hits > hits ? ": cache hit" : ": cache miss"));
  return result;
}

}  // namespace

int run(const RunOptions& options) {
  if (options.output && options.output->empty()) throw Error("--output names no folder");
  const std::vector<std::string>& files = options.models;
  Progress progress{"reading"};
  std::optional<CompileCache> cache;
  if (options.cache) {
    const auto warn = [&](const std::string& line) { say(progress, "pleach: warning: " + line); };
    cache.emplace(std::vector{open_store(*options.cache)}, CacheOptions{.warn = warn});
  }

  // Every file is read, and every input checked, before anything is computed.
  Factory nodes;
  std::vector<onnx::Model> models;
  for (const std::string& file : files) {
    progress.start("reading " + printable(file));
    models.push_back(onnx::read_model(nodes, file));
  }
  const std::vector<Feeds> feeds = read_inputs(options.inputs, models, files);
  std::vector<std::vector<tensor::Expr>> outputs;
  for (std::size_t index = 0; index < models.size(); ++index) {
    outputs.push_back(support::about_file(
        files[index], [&] { return bind_inputs(models[index].function, feeds[index]); }));
  }

  Evaluator evaluator{nodes, options.memory, options.max_result};
  for (std::size_t index = 0; index < models.size(); ++index) {
    progress.start("running " + printable(files[index]));
    const Evaluation result = support::about_file(files[index], [&] {
      return cache ? through_cache(*cache, files[index], models[index], feeds[index], options,
                                   progress)
                   : evaluator.evaluate(outputs[index], progress);
    });
    if (options.output) {
      const fs::path folder = *options.output;
      write_outputs(models.size() == 1 ? folder : folder / std::to_string(index + 1), models[index],
                    result);
    }
    progress.interrupt([&] { print(files[index], models[index], result); });
  }
  return exit_success;
}

}  // namespace pleach::cli
