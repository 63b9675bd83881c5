#include "onnx/diff/vertices.hpp"

#include <unordered_map>
#include <utility>

namespace pleach::onnx {
namespace {

Vertex to_vertex(const Ref<>& part) {
  Vertex vertex{part};
  if (const auto input = as<Input>(part)) {
    vertex.input = &*input;
    if (input->fallback) vertex.weight = &*input->fallback;
  } else if (const auto node = as<Node>(part)) {
    vertex.node = &*node;
    if (node->is("Constant") && node->inputs.empty() && node->attributes.size() == 1) {
      vertex.weight = std::get_if<Data>(&node->attributes.begin()->second);
    }
  } else if (const auto graph = as<Graph>(part)) {
    vertex.graph = &*graph;
  } else {
    vertex.weight = &cast<Initializer>(part)->data;
  }
  return vertex;
}

}  // namespace

std::string value_name(const Vertex& vertex, std::uint32_t port) {
  if (vertex.node == nullptr) return name_of(cast<Value>(vertex.part));
  const std::vector<std::string>& outputs = vertex.node->origin.outputs;
  return port < outputs.size() ? outputs[port] : "";
}

void add_vertices(const Ref<Graph>& root, std::vector<Vertex>& vertices) {
  const NodeView parts = post_order(root);
  std::unordered_map<Ref<>, std::size_t> places(parts.size());
  const auto read = [&](const Value& value) -> Operand {
    if (is<Omitted>(value)) return {};
    const auto result = as<Result>(value);
    const std::size_t place = places.at(result ? Ref<>{result->node} : value);
    ++vertices[place].readers;
    return {place, result ? result->index : 0};
  };
  const std::size_t first = vertices.size();
  for (const Ref<>& part : parts) {
    if (is<Result>(part) || is<Omitted>(part)) continue;
    Vertex vertex = to_vertex(part);
    if (vertex.node != nullptr) {
      for (const Value& each : vertex.node->inputs) vertex.operands.push_back(read(each));
      for (const auto& each : subgraphs_of(*vertex.node)) {
        vertex.members.push_back(places.at(each.second));
      }
    } else if (vertex.graph != nullptr) {
      for (const Output& each : vertex.graph->outputs) vertex.operands.push_back(read(each.value));
      for (const Ref<Input>& each : vertex.graph->inputs) vertex.members.push_back(places.at(each));
      for (const auto& each : vertex.graph->unused)
        vertices[places.at(each)].owner = vertices.size();
    }
    places.emplace(part, vertices.size());
    vertices.push_back(std::move(vertex));
  }
  for (std::size_t at = vertices.size(); at-- > first;) {
    const std::size_t scope = vertices[at].graph != nullptr ? at : vertices[at].owner;
    for (const std::size_t member : vertices[at].members) vertices[member].owner = scope;
    for (const Operand& operand : vertices[at].operands) {
      if (operand.vertex == absent || vertices[operand.vertex].owner != absent) continue;
      const std::uint32_t depth = depth_of(vertices[operand.vertex].part);
      std::size_t owner = scope;
      while (vertices[owner].graph->depth > depth) owner = vertices[owner].owner;
      vertices[operand.vertex].owner = owner;
    }
  }
}

}  // namespace pleach::onnx
