#include "onnx/show/types.hpp"

#include "onnx/data.hpp"
#include "onnx/data_text.hpp"
#include "onnx/proto.hpp"
#include "support/errors.hpp"

namespace pleach::onnx {

std::vector<Value> results_of(const Ref<Node>& node) {
  std::vector<Value> results;
  for (std::uint32_t index = 0; index < node->output_count; ++index) {
    if (!node->origin.outputs[index].empty()) results.emplace_back(result_of(node, index));
  }
  return results;
}

Types::Types(const Ref<Graph>& graph, const Opsets& opsets)
    : undeclared_{standard_opset(opsets)},
      inference_{standard_opset(opsets), [this](const Value& value) { return declared(value); }} {
  for (const Ref<>& part : post_order(graph)) {
    if (const auto each = as<Graph>(part)) add_declarations(each);
  }
}

std::string Types::text(const Value& value) {
  if (const auto input = as<Input>(value)) return type_text(input->type);
  if (const auto fixed = as<Initializer>(value)) return type_text(fixed->data);
  const Facts& facts = inference_.of(value);
  const DeclaredType* stated = declared(value);
  if (facts.element == 0 && stated != nullptr && !stated->containers.empty())
    return type_text(*stated);
  if (facts.element == 0 && !facts.type.ranked) return "?";
  const std::string inferred = to_string(facts.type);
  return element_name(facts.element) + inferred.substr(inferred.find('['));
}

std::string Types::text(const Ref<Node>& node) {
  return support::joined(results_of(node), [&](const Value& result) { return text(result); });
}

std::string Types::error(const Ref<Node>& node) {
  if (node->depth != 0 || node->output_count == 0) return "";
  const Value first = result_of(node);
  const std::string& refusal = inference_.of(first).refusal;
  return refusal.empty() || undeclared_.of(first).refusal.empty() ? "" : printable(refusal);
}

const DeclaredType* Types::declared(const Value& value) const {
  const auto found = declared_.find(value);
  return found == declared_.end() ? nullptr : &found->second;
}

// A value may be declared more than once, and not as fully each time.
void Types::declare(const Value& value, const DeclaredType& type) {
  DeclaredType& known = declared_[value];
  if (known.containers.empty()) known.containers = type.containers;
  if (known.element == 0) known.element = type.element;
  if (!known.shape) known.shape = type.shape;
}

void Types::add_declarations(const Ref<Graph>& graph) {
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

}  // namespace pleach::onnx
