#pragma once

#include <pleach/onnx/run.hpp>

#include "cli/commands.hpp"
#include "cli/progress.hpp"

// What `run` and `compare` read before they compute anything.

namespace pleach::cli {

std::vector<onnx::Model> read_models(Factory& nodes, const std::vector<std::string>& files,
                                     std::size_t max_result, Progress& progress);

/// With `all`, two models whose inputs have other names get the same values, place for place.
enum class Sharing { by_name, all };

/// The feeds of each model, checked. `files` name the models in errors.
std::vector<onnx::Feeds> feeds_for(const InputOptions& options,
                                   const std::vector<onnx::Model>& models,
                                   const std::vector<std::string>& files, Progress& progress,
                                   Sharing sharing);

}  // namespace pleach::cli
