#include "onnx/model.hpp"

#include <pleach/tensor/dsl.hpp>

#include "onnx/data.hpp"
#include "onnx/lowering.hpp"
#include "onnx/opset/history.hpp"
#include "support/errors.hpp"

#include <set>
#include <unordered_map>
#include <utility>

namespace pleach::onnx {
namespace {

using tensor::Expr;

void check_supported(const NodeView& parts, const Lowering& lowering) {
  if (lowering.opset < 0 || lowering.opset > newest_opset) {
    throw Error("opset " + std::to_string(lowering.opset) + " is not supported; 1 to " +
                std::to_string(newest_opset) + " are");
  }
  std::set<std::string> missing;
  for (const Ref<>& part : parts) {
    const auto node = as<Node>(part);
    if (node && !lowering.knows(*node)) missing.insert(operator_name(*node));
  }
  if (!missing.empty()) {
    throw Error((missing.size() == 1 ? "unsupported operator: " : "unsupported operators: ") +
                support::joined(missing, printable));
  }
}

// What a sparse tensor stands for is computed, and so is limited as a result is.
void check_dense_size(const Data& data, std::size_t max_result) {
  const auto element = runnable_element(data.element);
  if (data.indices && element && byte_count(*element, data.shape) > max_result) {
    throw Error("the " + type_text(data) + " is over the limit of " +
                support::counted(max_result, "byte") + " when dense; raise it with --max-result");
  }
}

tensor::Tensor to_bounded_tensor(const Data& data, std::size_t max_result) {
  check_dense_size(data, max_result);
  return to_tensor(data);
}

Ref<tensor::Variable> to_variable(const Input& input, const Lowering& lowering,
                                  std::size_t max_result) {
  const auto element = runnable_element(input.type.element);
  if (!element || !input.type.containers.empty()) {
    throw Error("the type " + type_text(input.type) + " is not supported");
  }
  tensor::Variable variable{input.name, lowering.lower(input.type, *element)};
  if (input.fallback) variable.fallback = to_bounded_tensor(*input.fallback, max_result);
  return lowering.nodes.make(std::move(variable));
}

Model lower_model(Factory& nodes, const Document& document, const tensor::Operators& operators,
                  std::size_t max_result) {
  const Root& root = *detail::Contents::of(document).root;
  const Lowering lowering{nodes, standard_opset(root.opsets), operators};
  const NodeView parts = post_order(root.graph);
  check_supported(parts, lowering);
  if (root.graph->outputs.empty()) throw Error("the graph has no outputs");

  Model model;
  tensor::Function function;
  std::unordered_map<Value, Expr> lowered;
  for (const Ref<Input>& input : root.graph->inputs) {
    lowered[input] = function.inputs.emplace_back(support::about(
        "input", input->name, [&] { return to_variable(*input, lowering, max_result); }));
  }
  const auto expr_of = [&](const Value& value) {
    const auto fixed = as<Initializer>(value);
    if (!fixed) return lowered.at(value);
    Expr& known = lowered[value];
    return known ? known : known = support::about("initializer", fixed->name, [&] {
                             return constant(nodes, to_bounded_tensor(fixed->data, max_result));
                           });
  };
  const auto results_of = [&](const Node& node) {
    for (const auto& [name, setting] : node.attributes) {
      if (const auto* data = std::get_if<Data>(&setting)) check_dense_size(*data, max_result);
    }
    return lowering.lower(node, expr_of);
  };
  for (const Ref<>& part : parts) {
    if (const auto input = as<Input>(part); input && input->depth > 0) {
      throw Error("the input " + to_text(input->name) + " of a subgraph is not supported");
    }
    const auto node = as<Node>(part);
    if (!node) continue;
    std::uint32_t index = 0;
    for (Expr& result :
         support::located([&] { return describe(*node); }, [&] { return results_of(*node); })) {
      lowered[result_of(node, index++)] = std::move(result);
    }
    ++model.operator_count;
  }
  for (const Output& output : root.graph->outputs) {
    function.outputs.push_back(expr_of(output.value));
    model.output_names.push_back(output.name);
  }
  model.function = nodes.make(std::move(function));
  return model;
}

}  // namespace

Model to_model(Factory& nodes, const Document& document, const tensor::Operators& operators) {
  return lower_model(nodes, document, operators, tensor::default_max_result);
}

Model read_model(Factory& nodes, const std::filesystem::path& file,
                 const tensor::Operators& operators) {
  return read_model(nodes, file, operators, tensor::default_max_result);
}

Model read_model(Factory& nodes, const std::filesystem::path& file,
                 const tensor::Operators& operators, std::size_t max_result) {
  const Document document = read_document(file);
  return support::about_file(file,
                             [&] { return lower_model(nodes, document, operators, max_result); });
}

}  // namespace pleach::onnx
