#pragma once

#include <pleach/onnx/run.hpp>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

// What `check_folder` and the command need of a model, beyond the public header.

namespace pleach::onnx {

/// The names of the inputs of `model` that have no default, in order.
inline std::vector<std::string> required_inputs(const Model& model) {
  std::vector<std::string> names;
  for (const auto& input : model.function->inputs) {
    if (!input->fallback) names.push_back(input->name);
  }
  return names;
}

inline bool has_input(const Model& model, std::string_view name) {
  const auto& inputs = model.function->inputs;
  return std::any_of(inputs.begin(), inputs.end(),
                     [&](const auto& input) { return input->name == name; });
}

/// What ends the errors of `check_feeds` that a caller has a remedy for.
struct FeedHints {
  std::string no_value;
  std::string wrong_element;
};

void check_feeds(const Model& model, const Feeds& feeds, const FeedHints& hints);

}  // namespace pleach::onnx
