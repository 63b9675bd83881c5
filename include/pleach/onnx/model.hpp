#pragma once

#include <pleach/onnx/document.hpp>
#include <pleach/tensor/nodes.hpp>
#include <pleach/tensor/operator.hpp>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pleach::onnx {

namespace detail {
class Translation;
}

/// An ONNX model as a tensor program. No node holds the name of an inner value or a constant, so
/// models in one factory share whatever they compute alike.
struct Model {
  /// The inputs and outputs, in the file's order. An input that has a default has a `fallback`.
  Ref<tensor::Function> function;
  /// One name for each of the function's outputs.
  std::vector<std::string> output_names;
  /// How many operators the file lists, counting those that repeat another, reach no output or
  /// are in a branch. A call of a function counts as the nodes that it stands for.
  std::size_t operator_count = 0;
  /// For Pleach's own use: what each value of the file became. It keeps the document alive.
  std::shared_ptr<const detail::Translation> translation = {};
};

/// The program of a model that uses only `operators`; one from another domain goes by
/// `domain.Name`. Linear in the model's size. Throws `Error` for what cannot be run; all the
/// operators that are missing are listed at once. A sparse tensor may take `max_result` bytes when
/// dense.
Model to_model(Factory& nodes, const Document& document,
               const tensor::Operators& operators = tensor::standard_operators(),
               std::size_t max_result = tensor::default_max_result);

/// `read_document` and then `to_model`. Every error names the file.
Model read_model(Factory& nodes, const std::filesystem::path& file,
                 const tensor::Operators& operators = tensor::standard_operators(),
                 std::size_t max_result = tensor::default_max_result);

/// The model as if its file had `value` in the main graph's initializer called `name`, which may be
/// an input's default. Another initializer with the same elements keeps them. It shares with
/// `model` every node that does not depend on that one, so an engine that has run `model` computes
/// only the rest. Linear in the number of nodes. Throws `Error` if there is no such initializer,
/// if its element type or shape is not that of `value`, or if `model.function` is not as Pleach
/// made it.
Model with_initializer(const Model& model, std::string_view name, tensor::Tensor value);

/// The model with these values of its main graph as further outputs, unless they are outputs
/// already. Linear in the number of nodes. Throws `Error` for a name that it lacks, or if
/// `model.function` is not as `to_model` or `with_initializer` made it.
Model with_outputs(const Model& model, const std::vector<std::string>& names);

}  // namespace pleach::onnx
