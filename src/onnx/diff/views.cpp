#include "onnx/diff/views.hpp"

#include "onnx/diff/layers.hpp"

#include <array>
#include <unordered_set>
#include <utility>

namespace pleach::onnx {
namespace {

void recount_readers(std::vector<Vertex>& vertices) {
  for (Vertex& vertex : vertices) {
    vertex.readers = 0;
    if (vertex.is_hidden) vertex.operands.clear();
    for (const Operand& operand : vertex.operands) {
      if (operand.vertex != absent) ++vertices[operand.vertex].readers;
    }
  }
}

// Whether an output only describes data, by its sizes or by its scale.
bool is_description(const Node* node, std::uint32_t port) {
  if (node == nullptr) return false;
  return node->is("Shape") || node->is("Size") || (node->is("DynamicQuantizeLinear") && port > 0);
}

}  // namespace

std::vector<Vertex> outline(std::vector<Vertex> vertices) {
  // For each vertex, the one in the outline whose data it passes on, or else the weight it is from.
  std::vector<std::size_t> sources(vertices.size(), absent);
  std::vector<std::size_t> weights(vertices.size(), absent);
  std::vector<std::size_t> last_reader(vertices.size(), absent);
  for (std::size_t at = 0; at < vertices.size(); ++at) {
    Vertex& vertex = vertices[at];
    const auto weight_at = [&](std::size_t position) {
      const bool is_given =
          position < vertex.operands.size() && vertex.operands[position].vertex != absent;
      return is_given ? weights[vertex.operands[position].vertex] : absent;
    };
    std::vector<Operand> data;
    for (const auto& [read, port] : vertex.operands) {
      const bool is_data = read != absent && !is_description(vertices[read].node, port);
      const std::size_t source = is_data ? sources[read] : absent;
      const bool is_new = source != absent && std::exchange(last_reader[source], at) != at;
      if (is_new || vertex.graph != nullptr) data.push_back({source});
    }
    const std::size_t position = vertex.is_operator() ? weight_position(*vertex.node) : absent;
    vertex.is_hidden =
        vertex.weight != nullptr || (vertex.node != nullptr && vertex.members.empty() &&
                                     data.size() < (position != absent ? 1 : 2));
    if (!vertex.is_hidden) {
      sources[at] = at;
      if (const std::size_t weight = weight_at(position); weight != absent) {
        vertices[weight].is_hidden = false;
        data.push_back({weight});
      }
      vertex.operands = std::move(data);
    } else if (data.empty()) {
      weights[at] = vertex.weight != nullptr ? at : weight_at(0);
    } else {
      sources[at] = data.front().vertex;
    }
  }
  recount_readers(vertices);
  return vertices;
}

std::vector<Vertex> common_part(std::vector<Vertex> vertices, std::size_t first_of_b) {
  std::array<std::unordered_set<std::string>, 2> families;
  for (std::size_t at = 0; at < vertices.size(); ++at) {
    if (!vertices[at].is_operator()) continue;
    families[at < first_of_b ? 0 : 1].insert(family_of(*vertices[at].node));
  }
  for (std::size_t at = 0; at < vertices.size(); ++at) {
    Vertex& vertex = vertices[at];
    for (Operand& operand : vertex.operands) {
      if (operand.vertex == absent || !vertices[operand.vertex].is_hidden) continue;
      operand = vertices[operand.vertex].operands.front();
    }
    if (!vertex.is_operator() || vertex.is_paired() || vertex.operands.empty()) continue;
    vertex.is_hidden = is_quantizer(*vertex.node) ||
                       !families[at < first_of_b ? 1 : 0].contains(family_of(*vertex.node));
  }
  recount_readers(vertices);
  return vertices;
}

}  // namespace pleach::onnx
