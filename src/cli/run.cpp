#include <pleach/onnx/run.hpp>
#include <pleach/tensor/npy.hpp>

#include "cli/commands.hpp"
#include "cli/inputs.hpp"
#include "cli/progress.hpp"
#include "support/errors.hpp"

#include <filesystem>
#include <iomanip>
#include <iostream>

namespace pleach::cli {
namespace {

namespace fs = std::filesystem;
using onnx::Evaluation;
using onnx::Feeds;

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
  const std::size_t max_result = options.max_result.value_or(tensor::default_max_result);
  Factory nodes;
  std::vector<onnx::Model> models = read_models(nodes, files, max_result, progress);
  for (std::size_t index = 0; index < models.size() && !options.values.empty(); ++index) {
    models[index] = support::about_file(
        files[index], [&] { return with_outputs(models[index], options.values); });
  }
  const std::vector<Feeds> feeds =
      feeds_for(options.inputs, models, files, progress, Sharing::by_name);

  onnx::Runner runner{nodes,
                      {.budget = options.memory,
                       .max_result = max_result,
                       .progress = progress.updater(),
                       .cache = cache ? &*cache : nullptr,
                       .threads = options.threads}};
  for (std::size_t index = 0; index < models.size(); ++index) {
    const std::string name = printable(files[index]);
    progress.start("running " + name);
    const std::uint64_t hits = cache ? cache->counters().hits : 0;
    const Evaluation result =
        support::about_file(files[index], [&] { return runner.run(models[index], feeds[index]); });
    if (cache)
      say(progress, name + (cache->counters().hits > hits ? ": cache hit" : ": cache miss"));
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
