#include <pleach/onnx/run.hpp>
#include <pleach/onnx/tensor_file.hpp>
#include <pleach/tensor/npy.hpp>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "onnx/inputs.hpp"
#include "support/errors.hpp"

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <iostream>

namespace pleach::cli {
namespace {

namespace fs = std::filesystem;
using onnx::Evaluation;
using onnx::Feeds;

struct Argument {
  std::optional<std::string> name;
  std::filesystem::path file;
};

std::string describe_inputs(const onnx::Model& model) {
  const std::vector<std::string> names = required_inputs(model);
  if (names.empty()) return "it needs no inputs";
  return "it needs " +
         support::joined(names, [](const std::string& name) { return to_text(name); });
}

// Both a name and a path may hold '=', so the split is where the name is one that a model has.
Argument split(const std::string& text, const std::vector<onnx::Model>& models) {
  const std::size_t first = text.find('=');
  for (std::size_t end = first; end != std::string::npos; end = text.find('=', end + 1)) {
    const std::string name = text.substr(0, end);
    const auto has_it = [&](const onnx::Model& model) { return has_input(model, name); };
    if (std::any_of(models.begin(), models.end(), has_it)) return {name, text.substr(end + 1)};
  }
  std::error_code ignored;
  if (first == std::string::npos || std::filesystem::exists(text, ignored)) return {{}, text};
  return {text.substr(0, first), text.substr(first + 1)};
}

// The input that an argument with no name is for.
std::string only_input(const onnx::Model& model) {
  const auto& inputs = model.function->inputs;
  if (inputs.size() == 1) return inputs.front()->name;
  const std::vector<std::string> required = required_inputs(model);
  if (required.size() == 1) return required.front();
  throw Error("say which input is meant, as --input NAME=FILE; " + describe_inputs(model));
}

tensor::Tensor read_value(const std::filesystem::path& file) {
  if (file.empty()) throw Error("an --input names no file");
  return file.extension() == ".pb" ? onnx::read_tensor(file).value : tensor::read_npy(file);
}

// Reads the files that `--input` arguments name, each once, and gives each model its own.
std::vector<Feeds> read_inputs(const std::vector<std::string>& arguments,
                               const std::vector<onnx::Model>& models,
                               const std::vector<std::string>& files) {
  std::vector<Feeds> feeds(models.size());
  for (const std::string& text : arguments) {
    const Argument argument = split(text, models);
    const tensor::Tensor value = read_value(argument.file);
    bool used = false;
    for (std::size_t index = 0; index < models.size(); ++index) {
      support::about_file(files[index], [&] {
        const std::string name = argument.name ? *argument.name : only_input(models[index]);
        if (!has_input(models[index], name)) return;
        used = true;
        if (!feeds[index].emplace(name, value).second) {
          throw Error("the input " + to_text(name) + " is given twice");
        }
      });
    }
    if (!used) {
      throw Error(printable(files.front()) + ": there is no input " + to_text(*argument.name) +
                  (models.size() == 1 ? "; " : " here or in the other models; ") +
                  describe_inputs(models.front()));
    }
  }
  return feeds;
}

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
  std::vector<onnx::Model> models;
  for (const std::string& file : files) {
    progress.start("reading " + printable(file));
    models.push_back(onnx::read_model(nodes, file, tensor::standard_operators(), max_result));
  }
  const std::vector<Feeds> feeds = read_inputs(options.inputs, models, files);
  for (std::size_t index = 0; index < models.size(); ++index) {
    support::about_file(files[index], [&] { check_feeds(models[index], feeds[index]); });
  }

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
