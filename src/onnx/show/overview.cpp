#include "onnx/show/parts.hpp"
#include "onnx/tally.hpp"
#include "support/errors.hpp"

#include <onnx/onnx_pb.h>

namespace pleach::onnx {
namespace {

std::string opset_text(const proto::OperatorSetIdProto& opset) {
  return (opset.domain().empty() ? "ai.onnx" : name_text(opset.domain())) + ' ' +
         std::to_string(opset.version());
}

// What the file says of itself.
std::string declarations(const proto::ModelProto& model) {
  std::string text = "IR version: " + std::to_string(model.ir_version()) +
                     "\nopsets: " + support::joined(model.opset_import(), opset_text) + '\n';
  if (!model.producer_name().empty()) {
    text += "producer: " + to_text(model.producer_name()) +
            (model.producer_version().empty() ? "" : ' ' + name_text(model.producer_version())) +
            '\n';
  }
  if (!model.domain().empty()) text += "domain: " + to_text(model.domain()) + '\n';
  if (model.model_version() != 0) {
    text += "model version: " + std::to_string(model.model_version()) + '\n';
  }
  if (!model.doc_string().empty()) text += "description: " + to_text(model.doc_string()) + '\n';
  for (const proto::StringStringEntryProto& entry : model.metadata_props()) {
    text += "metadata " + name_text(entry.key()) + ": " + to_text(entry.value()) + '\n';
  }
  return text;
}

// What it holds, in all its graphs and functions.
std::string counts(const Ref<Root>& root) {
  Tally operators;
  std::size_t nodes = 0;
  std::size_t weights = 0;
  std::size_t bytes = 0;
  const auto add = [&](const Data& data) {
    ++weights;
    bytes += byte_size(data.elements) + (data.indices ? byte_size(*data.indices) : 0);
  };
  for (const Ref<>& part : post_order(root)) {
    if (const auto fixed = as<Initializer>(part)) add(fixed->data);
    if (const auto input = as<Input>(part); input && input->fallback) add(*input->fallback);
    const auto node = as<Node>(part);
    if (!node) continue;
    ++nodes;
    ++operators[operator_name(*node)];
    for (const auto& attribute : node->attributes) {
      const auto* data = std::get_if<Data>(&attribute.second);
      if (data != nullptr && node->is("Constant")) add(*data);
    }
  }
  return "operators: " + (nodes == 0 ? "none" : tally_text(operators)) +
         "\nsize: " + support::counted(nodes, "node") + ", " + support::counted(bytes, "byte") +
         " in " + support::counted(weights, "weight") + '\n';
}

}  // namespace

std::string overview(const detail::Contents& contents) {
  return declarations(*contents.source) + counts(contents.root) + '\n';
}

}  // namespace pleach::onnx
