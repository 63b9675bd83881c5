#pragma once

#include <pleach/onnx/document.hpp>
#include <pleach/tensor/nodes.hpp>
#include <pleach/tensor/operator.hpp>

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace pleach::onnx {

/// An ONNX model as a tensor program. No node holds the name of an inner value or a constant, so
/// models in one factory share whatever they compute alike.
struct Model {
  /// The inputs and outputs, in the file's order. An input that has a default has a `fallback`.
  Ref<tensor::Function> function;
  /// One name for each of the function's outputs.
  std::vector<std::string> output_names;
  /// How many operators the file lists, counting those that repeat another, reach no output or
  /// are in a branch.
  std::size_t operator_count = 0;
};

/// The program of a model that uses only `operators`; one from another domain goes by
/// `domain.Name`. Linear in the model's size. Throws `Error` for what cannot be run; all the
/// operators that are missing are listed at once.
Model to_model(Factory& nodes, const Document& document,
               const tensor::Operators& operators = tensor::standard_operators());

/// `read_document` and then `to_model`. Every error names the file.
Model read_model(Factory& nodes, const std::filesystem::path& file,
                 const tensor::Operators& operators = tensor::standard_operators());

}  // namespace pleach::onnx
