#include <pleach/onnx/check.hpp>
#include <pleach/onnx/run.hpp>
#include <pleach/onnx/tensor_file.hpp>

#include "onnx/inputs.hpp"
#include "onnx/tolerance.hpp"
#include "support/errors.hpp"
#include "tensor/widening.hpp"

#include <algorithm>
#include <type_traits>

namespace pleach::onnx {
namespace {

namespace fs = std::filesystem;

template <class T>
bool close(T actual, T expected, const CheckOptions& options) {
  if constexpr (std::is_floating_point_v<T>) {
    return is_within(actual, expected, {options.relative_tolerance, options.absolute_tolerance});
  } else {
    return actual == expected;
  }
}

template <class T>
std::optional<std::string> element_mismatch(std::span<const T> actual, std::span<const T> expected,
                                            const CheckOptions& options) {
  std::size_t count = 0;
  std::size_t first = 0;
  for (std::size_t index = 0; index < actual.size(); ++index) {
    if (!close(actual[index], expected[index], options) && count++ == 0) first = index;
  }
  if (count == 0) return std::nullopt;
  return "differs in " + std::to_string(count) + " of " + std::to_string(actual.size()) +
         " elements; element " + std::to_string(first) + " is " + to_text(actual[first]) +
         ", not " + to_text(expected[first]);
}

std::optional<std::string> mismatch(const tensor::Tensor& actual, const tensor::Tensor& expected,
                                    const CheckOptions& options) {
  if (!fits(actual, type_of(expected))) {
    return "is " + to_string(type_of(actual)) + ", not " + to_string(type_of(expected));
  }
  const tensor::ElementType wide = widened(actual.element_type());
  return dispatch(wide, [&]<class T>(T) {
    return element_mismatch(converted(actual, wide).elements<T>(),
                            converted(expected, wide).elements<T>(), options);
  });
}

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
std::vector<NamedTensor> read_numbered(const fs::path& set, const std::string& stem) {
  std::vector<NamedTensor> tensors;
  for (const std::size_t count = entries(set, stem, ".pb").size(); tensors.size() < count;) {
    tensors.push_back(read_tensor(set / (stem + std::to_string(tensors.size()) + ".pb")));
  }
  return tensors;
}

// Inputs with no default go by position; any files after those go by their tensor's name.
Feeds assign(const Model& model, const std::vector<NamedTensor>& inputs) {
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

void check_data_set(const Model& model, const fs::path& set, const CheckOptions& options) {
  const std::vector<NamedTensor> inputs = read_numbered(set, "input_");
  const std::vector<NamedTensor> expected = read_numbered(set, "output_");
  support::about_file(set, [&] {
    if (expected.size() != model.output_names.size()) {
      throw Error("the model has " + support::counted(model.output_names.size(), "output") +
                  ", but the data set has " + std::to_string(expected.size()));
    }
    Runner runner{model.function.factory(),
                  {.budget = 0, .max_result = options.max_result, .progress = options.progress}};
    const Evaluation result = runner.run(model, assign(model, inputs));
    for (std::size_t index = 0; index < expected.size(); ++index) {
      if (const auto cause = mismatch(result.outputs[index], expected[index].value, options)) {
        throw Error("the output " + to_text(model.output_names[index]) + ' ' + *cause);
      }
    }
  });
}

template <class Work>
void attempt(const fs::path& place, std::vector<std::string>& failures, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    failures.emplace_back(error.what());
  } catch (const std::exception& error) {
    failures.push_back(printable(place.string() + ": " + error.what()));
  }
}

}  // namespace

Checked check_folder(const fs::path& folder, const CheckOptions& options) {
  check_bounds({options.relative_tolerance, options.absolute_tolerance});
  Factory nodes;
  Model model;
  std::vector<fs::path> sets;
  std::vector<std::string> failures;
  attempt(folder, failures, [&] {
    model =
        read_model(nodes, folder / "model.onnx", tensor::standard_operators(), options.max_result);
    sets = entries(folder, "test_data_set_");
    if (sets.empty()) throw Error(printable(folder.string()) + ": there is no test_data_set_*");
  });
  for (const fs::path& set : sets) {
    attempt(set, failures, [&] { check_data_set(model, set, options); });
    nodes.collect();
  }
  return {sets.size(), std::move(failures)};
}

}  // namespace pleach::onnx
