#include <pleach/onnx.hpp>

#include "cli/commands.hpp"
#include "cli/compare.hpp"
#include "cli/evaluator.hpp"
#include "cli/inputs.hpp"
#include "support/errors.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>

namespace pleach::cli {
namespace {

namespace fs = std::filesystem;

// The entries of `folder` whose names are `prefix`, anything, `suffix`; 2 comes before 10.
std::vector<fs::path> entries(const fs::path& folder, std::string_view prefix,
                              std::string_view suffix = "") {
  std::vector<fs::path> found;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder, error}) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(prefix) && name.ends_with(suffix)) found.push_back(entry.path());
  }
  if (error) throw Error(printable(folder.string()) + ": cannot read: " + error.message());
  std::sort(found.begin(), found.end(), [](const fs::path& a, const fs::path& b) {
    return a.native().size() != b.native().size() ? a.native().size() < b.native().size() : a < b;
  });
  return found;
}

// Reads `stem`0.pb, `stem`1.pb and so on. A gap in the numbers is a file that cannot be read.
std::vector<onnx::NamedTensor> read_numbered(const fs::path& set, const std::string& stem) {
  std::vector<onnx::NamedTensor> tensors;
  for (const std::size_t count = entries(set, stem, ".pb").size(); tensors.size() < count;) {
    tensors.push_back(onnx::read_tensor(set / (stem + std::to_string(tensors.size()) + ".pb")));
  }
  return tensors;
}

// Inputs with no default go by position; any files after those go by their tensor's name.
Feeds assign(const onnx::Model& model, const std::vector<onnx::NamedTensor>& inputs) {
  const std::vector<std::string> required = required_inputs(model);
  Feeds feeds;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const std::string& name = index < required.size() ? required[index] : inputs[index].name;
    if (!has_input(model, name) || !feeds.emplace(name, inputs[index].value).second) {
      throw Error("input_" + std::to_string(index) + ".pb is for " + to_text(name) +
                  ", and the model has no further input of that name");
    }
  }
  return feeds;
}

void check_data_set(const onnx::Model& model, const fs::path& set, const CheckOptions& options,
                    Progress& progress) {
  const std::vector<onnx::NamedTensor> inputs = read_numbered(set, "input_");
  const std::vector<onnx::NamedTensor> expected = read_numbered(set, "output_");
  support::about_file(set, [&] {
    if (expected.size() != model.output_names.size()) {
      throw Error("the model has " + support::counted(model.output_names.size(), "output") +
                  ", but the data set has " + std::to_string(expected.size()));
    }
    Evaluator evaluator{model.function.factory(), /*budget=*/0, options.max_result};
    const Evaluation result =
        evaluator.evaluate(bind_inputs(model.function, assign(model, inputs)), progress);
    for (std::size_t index = 0; index < expected.size(); ++index) {
      if (const auto cause =
              mismatch(result.outputs[index], expected[index].value, options.tolerance)) {
        throw Error("the output " + to_text(model.output_names[index]) + ' ' + *cause);
      }
    }
  });
}

void say(Progress& progress, const std::string& line) {
  progress.interrupt([&] { std::cout << line << std::endl; });
}

// Whether `work` succeeds; if not, prints why.
template <class Work>
bool passes(const fs::path& place, Progress& progress, const Work& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    say(progress, std::string{"FAIL "} + error.what());
  } catch (const std::exception& error) {
    say(progress, "FAIL " + printable(place.string() + ": " + error.what()));
  }
  return false;
}

bool check_folder(const fs::path& folder, const CheckOptions& options, Progress& progress) {
  Factory nodes;
  onnx::Model model;
  std::vector<fs::path> sets;
  bool passed = passes(folder, progress, [&] {
    model = onnx::read_model(nodes, folder / "model.onnx");
    sets = entries(folder, "test_data_set_");
    if (sets.empty()) throw Error(printable(folder.string()) + ": there is no test_data_set_*");
  });
  for (const fs::path& set : sets) {
    passed &= passes(set, progress, [&] { check_data_set(model, set, options, progress); });
    nodes.collect();
  }
  if (passed) {
    say(progress,
        "PASS " + printable(folder.string()) + ": " + support::counted(sets.size(), "data set"));
  }
  return passed;
}

}  // namespace

int check(const CheckOptions& options) {
  for (const double bound : {options.tolerance.relative, options.tolerance.absolute}) {
    if (!std::isfinite(bound) || bound < 0) {
      throw Error("--rtol and --atol must be finite and not negative");
    }
  }
  std::size_t started = 0;
  std::size_t failed = 0;
  const std::size_t count = options.folders.size();
  for (Progress progress{"checking"}; const std::string& folder : options.folders) {
    progress.start("checking " + printable(folder) + " (" + std::to_string(++started) + " of " +
                   std::to_string(count) + ')');
    if (!check_folder(folder, options, progress)) ++failed;
  }
  std::cout << count - failed << " passed, " << failed << " failed\n";
  return failed == 0 ? exit_success : exit_different;
}

}  // namespace pleach::cli
