#include <pleach/inspect/graphviz.hpp>
#include <pleach/onnx/document.hpp>

#include "onnx/data.hpp"
#include "onnx/inference.hpp"
#include "onnx/proto.hpp"
#include "support/errors.hpp"

#include <algorithm>
#include <limits>

namespace pleach::onnx {
namespace {

// A name from the file, in quotes if it could be mistaken for anything else in a listing.
std::string name_text(const std::string& name) {
  const auto plain = [](char each) {
    return (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') ||
           (each >= '0' && each <= '9') || each == '_' || each == '.' || each == '/';
  };
  if (!name.empty() && std::all_of(name.begin(), name.end(), plain)) return name;
  return to_text(name, std::numeric_limits<int>::max());
}

std::string value_text(const Value& value) {
  return is<Omitted>(value) ? "_" : name_text(name_of(value));
}

std::string attribute_text(const Settings::value_type& attribute) {
  return printable(attribute.first) + ": " + setting_text(attribute.second);
}

std::vector<Value> results_of(const Ref<Node>& node) {
  std::vector<Value> results;
  for (std::uint32_t index = 0; index < node->output_count; ++index) {
    if (!node->origin.outputs[index].empty()) results.emplace_back(result_of(node, index));
  }
  return results;
}

// The types of one graph and its subgraphs: inferred where they can be, and otherwise as declared.
class Types {
 public:
  Types(const Ref<Graph>& graph, const Opsets& opsets)
      : undeclared_{standard_opset(opsets)},
        inference_{standard_opset(opsets), [this](const Value& value) { return declared(value); }} {
    for (const Ref<>& part : post_order(graph)) {
      if (const auto each = as<Graph>(part)) add_declarations(each);
    }
  }

  std::string text(const Value& value) {
    if (const auto input = as<Input>(value)) return type_text(input->type);
    if (const auto fixed = as<Initializer>(value)) return type_text(fixed->data);
    const Facts& facts = inference_.of(value);
    if (!facts.refusal.empty() && depth_of(value) == 0 && !undeclared_.of(value).refusal.empty()) {
      throw Error(describe(*cast<Result>(value)->node) + ": " + facts.refusal);
    }
    const DeclaredType* stated = declared(value);
    if (facts.element == 0 && stated != nullptr && !stated->containers.empty())
      return type_text(*stated);
    if (facts.element == 0 && !facts.type.ranked) return "?";
    const std::string inferred = to_string(facts.type);
    return element_name(facts.element) + inferred.substr(inferred.find('['));
  }

  std::string text(const Ref<Node>& node) {
    return support::joined(results_of(node), [&](const Value& result) { return text(result); });
  }

 private:
  const DeclaredType* declared(const Value& value) const {
    const auto found = declared_.find(value);
    return found == declared_.end() ? nullptr : &found->second;
  }

  // A value may be declared more than once, and not as fully each time.
  void declare(const Value& value, const DeclaredType& type) {
    DeclaredType& known = declared_[value];
    if (known.containers.empty()) known.containers = type.containers;
    if (known.element == 0) known.element = type.element;
    if (!known.shape) known.shape = type.shape;
  }

  void add_declarations(const Ref<Graph>& graph) {
    for (const Output& output : graph->outputs) declare(output.value, output.type);
    const proto::GraphProto* source = graph->source.get();
    if (source == nullptr || source->value_info().empty()) return;
    std::unordered_map<std::string_view, const proto::TypeProto*> by_name;
    for (const proto::ValueInfoProto& each : source->value_info())
      by_name[each.name()] = &each.type();
    for (const Ref<Node>& node : members_of(graph).nodes) {
      for (const Value& result : results_of(node)) {
        const auto found = by_name.find(name_of(result));
        if (found != by_name.end()) declare(result, to_type(*found->second));
      }
    }
  }

  std::unordered_map<Value, DeclaredType> declared_;
  // A declaration may be stale, so a refusal is an error only if this one has it too.
  Inference undeclared_;
  Inference inference_;
};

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
    text += " : " + types.text(node) + '\n';
    for (const auto& [name, subgraph] : subgraphs_of(*node)) {
      text += indent + "  " + printable(name) + ":\n";
      list(subgraph, types, indent + "    ", text);
    }
  }
  for (const Output& output : graph->outputs) {
    text += indent + "output " + value_text(output.value) + " : " + types.text(output.value) + '\n';
  }
}

// What a picture shows of a part. An output of a node has no box of its own.
struct Box {
  std::vector<std::string> lines;
  std::string note;
  std::vector<Ref<Box>> in;
  Identity identity;
};
PLEACH_FIELDS(Box, lines, note, in, identity);

Box box_for(const Ref<>& part, Types& types) {
  if (const auto node = as<Node>(part)) {
    Box box{{operator_name(*node)}, types.text(node), {}, node->identity};
    for (const auto& attribute : node->attributes) box.lines.push_back(attribute_text(attribute));
    return box;
  }
  if (const auto graph = as<Graph>(part)) {
    Box box{{graph->depth == 0 ? "outputs" : "subgraph"}, {}, {}, {}};
    for (const Output& output : graph->outputs) box.lines.push_back(name_text(output.name));
    return box;
  }
  const Value value = cast<Value>(part);
  if (is<Omitted>(value)) return {{"omitted"}, {}, {}, {}};
  return {
      {is<Input>(value) ? "input" : "initializer", value_text(value)}, types.text(value), {}, {}};
}

}  // namespace

std::string to_string(const Document& document) {
  const Root& root = *detail::Contents::of(document).root;
  std::string text;
  Types types{root.graph, root.opsets};
  list(root.graph, types, "", text);
  for (const auto& [name, function] : root.functions) {
    text += "function " + name_text(name) + ":\n";
    Types local{function.body, function.opsets};
    list(function.body, local, "  ", text);
  }
  return text;
}

std::string graphviz(const Document& document) {
  const Root& root = *detail::Contents::of(document).root;
  Types types{root.graph, root.opsets};
  Factory nodes;
  std::unordered_map<Ref<>, Ref<Box>> boxes;
  for (const Ref<>& part : post_order(root.graph)) {
    if (const auto result = as<Result>(part)) {
      boxes[part] = boxes.at(result->node);
      continue;
    }
    Box box = box_for(part, types);
    for (const Ref<>& child : children(part)) box.in.push_back(boxes.at(child));
    boxes[part] = nodes.make(std::move(box));
  }
  return pleach::graphviz(boxes.at(root.graph),
                          {.note = [](const Ref<>& box) { return cast<Box>(box)->note; },
                           .label = [](const Ref<>& box) { return cast<Box>(box)->lines; }});
}

}  // namespace pleach::onnx
