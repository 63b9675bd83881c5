#include "cli/inputs.hpp"

#include <pleach/onnx/tensor_file.hpp>
#include <pleach/tensor/npy.hpp>

#include "cli/random.hpp"
#include "onnx/inputs.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "tensor/widening.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <numeric>

namespace pleach::cli {
namespace {

using onnx::Feeds;
using tensor::Tensor;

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

const tensor::Variable& input_named(const onnx::Model& model, const std::string& name) {
  const auto& inputs = model.function->inputs;
  return **std::find_if(inputs.begin(), inputs.end(),
                        [&](const auto& each) { return each->name == name; });
}

// A file of that name comes first.
std::optional<Tensor> scalar_in(const std::filesystem::path& argument) {
  std::error_code ignored;
  const std::string& text = argument.native();
  if (std::filesystem::exists(argument, ignored)) return std::nullopt;
  if (text == "true" || text == "false") return Tensor::of<bool>({}, {text == "true"});
  const std::string digits = text.substr(text.starts_with('+') ? 1 : 0);
  if (const auto whole = support::number_in<std::int64_t>(digits))
    return Tensor::of<std::int64_t>({}, {*whole});
  if (const auto real = support::number_in<double>(digits)) return Tensor::of<double>({}, {*real});
  return std::nullopt;
}

Tensor fitted_scalar(const Tensor& scalar, const tensor::Variable& input) {
  const Tensor value = converted(scalar, input.type.element);
  const auto is_finite = [](const Tensor& each) {
    return std::isfinite(converted(each, tensor::ElementType::float64).elements<double>()[0]);
  };
  if (is_floating(input.type.element) ? is_finite(value) != is_finite(scalar)
                                      : converted(value, scalar.element_type()) != scalar) {
    throw Error("the input " + to_text(input.name) + " is " + to_string(input.type) +
                ", and cannot hold that number");
  }
  return value.reshaped(tensor::Shape(input.type.shape.size(), 1));
}

// Which inputs of two models stand for each other, though their names differ.
std::vector<std::array<std::string, 2>> renamed_inputs(const std::vector<onnx::Model>& models) {
  std::array names{required_inputs(models[0]), required_inputs(models[1])};
  for (const int side : {0, 1}) {
    std::erase_if(names[side],
                  [&](const std::string& name) { return has_input(models[1 - side], name); });
  }
  std::vector<std::array<std::string, 2>> pairs;
  for (std::size_t index = 0; names[0].size() == names[1].size() && index < names[0].size();
       ++index) {
    pairs.push_back({names[0][index], names[1][index]});
  }
  return pairs;
}

class Feeder {
 public:
  Feeder(const std::vector<onnx::Model>& models, const std::vector<std::string>& files, bool casts)
      : feeds(models.size()), models_{models}, files_{files}, casts_{casts} {}

  // Reads the file that an argument names once, for all the models that have its input.
  void add(const std::string& text) {
    const Argument argument = split(text, models_);
    const std::optional<Tensor> scalar = scalar_in(argument.file);
    const Tensor value = scalar ? *scalar : read_value(argument.file);
    bool used = false;
    for (std::size_t index = 0; index < models_.size(); ++index) {
      support::about_file(files_[index], [&] {
        const std::string name = argument.name ? *argument.name : only_input(models_[index]);
        if (!has_input(models_[index], name)) return;
        used = true;
        if (feeds[index].contains(name))
          throw Error("the input " + to_text(name) + " is given twice");
        give(index, name, scalar ? fitted_scalar(value, input_named(models_[index], name)) : value,
             casts_);
      });
    }
    if (!used) {
      throw Error(printable(files_.front()) + ": there is no input " +
                  to_text(argument.name.value_or("")) +
                  (models_.size() == 1 ? "; " : " here or in the other models; ") +
                  describe_inputs(models_.front()));
    }
  }

  void give(std::size_t model, const std::string& name, const Tensor& value, bool casts) {
    feeds[model].emplace(
        name, casts ? converted(value, input_named(models_[model], name).type.element) : value);
  }

  // Gives each of two models what the other has been given under its own name for it.
  void share(bool casts) {
    for (const auto& names : renamed_inputs(models_)) {
      for (const int from : {0, 1}) {
        if (feeds[from].contains(names[from]))
          give(1 - from, names[1 - from], feeds[from][names[from]], casts);
      }
    }
  }

  std::vector<Feeds> feeds;

 private:
  const std::vector<onnx::Model>& models_;
  const std::vector<std::string>& files_;
  bool casts_;
};

}  // namespace

std::vector<onnx::Model> read_models(Factory& nodes, const std::vector<std::string>& files,
                                     std::size_t max_result, Progress& progress) {
  std::vector<onnx::Model> models;
  for (const std::string& file : files) {
    progress.start("reading " + printable(file));
    models.push_back(onnx::read_model(nodes, file, tensor::standard_operators(), max_result));
  }
  return models;
}

std::vector<Feeds> feeds_for(const InputOptions& options, const std::vector<onnx::Model>& models,
                             const std::vector<std::string>& files, Progress& progress,
                             Sharing sharing) {
  Feeder feeder{models, files, options.cast};
  for (const std::string& text : options.given) feeder.add(text);
  if (sharing == Sharing::all) feeder.share(options.cast);
  std::string drawn;
  if (options.seed) {
    RandomInputs random{*options.seed, options.dimensions};
    // What is drawn for fixed sizes also fits open ones, so the model with the fewest of those is
    // first.
    std::vector<std::size_t> order(models.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) {
      return std::ranges::count_if(models[index].function->inputs,
                                   [](const auto& input) { return !fixed_shape(input->type); });
    });
    for (const std::size_t index : order) {
      const auto lines = support::about_file(
          files[index], [&] { return random.complete(models[index], feeder.feeds[index]); });
      for (const std::string& line : lines) drawn += line + '\n';
      if (sharing == Sharing::all) feeder.share(true);
    }
    random.check_used();
  }
  const onnx::FeedHints hints{.no_value = "; give --input NAME=FILE, or --random SEED",
                              .wrong_element = "; --cast converts it"};
  for (std::size_t index = 0; index < models.size(); ++index) {
    support::about_file(files[index],
                        [&] { check_feeds(models[index], feeder.feeds[index], hints); });
  }
  progress.interrupt([&] { std::cerr << drawn; });
  return std::move(feeder.feeds);
}

}  // namespace pleach::cli
