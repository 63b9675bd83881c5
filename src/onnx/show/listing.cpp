#include "onnx/data_text.hpp"
#include "onnx/show/parts.hpp"
#include "support/errors.hpp"

#include <algorithm>

namespace pleach::onnx {
namespace {

std::string value_text(const Value& value) {
  return is<Omitted>(value) ? "_" : name_text(name_of(value));
}

void list(const Ref<Graph>& graph, Types& types, const std::string& indent, std::string& text) {
  for (const Ref<Input>& input : graph->inputs) {
    text += indent + "input " + value_text(input) + " : " + types.text(input) +
            (input->fallback ? " = " + data_text(*input->fallback) : "") + '\n';
  }
  const Members members = members_of(graph);
  for (const Ref<Initializer>& each : members.initializers) {
    text += indent + value_text(each) + " = " + data_text(each->data) + '\n';
  }
  for (const Ref<Node>& node : members.nodes) {
    text += indent + support::joined(results_of(node), value_text) + " = " +
            printable(operator_name(*node)) + '(' + support::joined(node->inputs, value_text) + ')';
    if (!node->attributes.empty())
      text += " {" + support::joined(node->attributes, attribute_text) + '}';
    text += " : " + types.text(node);
    if (const std::string error = types.error(node); !error.empty())
      text += "  <- type error: " + error;
    text += '\n';
    for (const auto& [name, subgraph] : subgraphs_of(*node)) {
      text += indent + "  " + printable(name) + ":\n";
      list(subgraph, types, indent + "    ", text);
    }
  }
  for (const Output& output : graph->outputs) {
    text += indent + "output " + value_text(output.value) + " : " + types.text(output.value) + '\n';
  }
}

}  // namespace

std::string name_text(const std::string& name) {
  const auto plain = [](char each) {
    return (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') ||
           (each >= '0' && each <= '9') || each == '_' || each == '.' || each == '/';
  };
  if (!name.empty() && std::all_of(name.begin(), name.end(), plain)) return name;
  return quoted_name(name);
}

std::string attribute_text(const Settings::value_type& attribute) {
  return printable(attribute.first) + ": " + setting_text(attribute.second);
}

std::string listing(const Root& root, Types& types) {
  std::string text;
  list(root.graph, types, "", text);
  for (const auto& [name, function] : root.functions) {
    text += "function " + name_text(name) + ":\n";
    Types local{function.body, function.opsets};
    list(function.body, local, "  ", text);
  }
  return text;
}

}  // namespace pleach::onnx
