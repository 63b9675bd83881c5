#include "onnx/order.hpp"

#include <cstdint>
#include <memory_resource>
#include <unordered_map>
#include <unordered_set>

namespace pleach::onnx {
namespace {

using Names = std::vector<std::string_view>;

Names names_read(const proto::NodeProto& node);

void add_outer_names(const proto::GraphProto& graph, Names& names) {
  std::unordered_set<std::string_view> known;
  for (const auto& input : graph.input()) known.insert(input.name());
  for (const auto& dense : graph.initializer()) known.insert(dense.name());
  for (const auto& sparse : graph.sparse_initializer()) known.insert(sparse.values().name());
  for (const auto& node : graph.node()) known.insert(node.output().begin(), node.output().end());
  const auto add = [&](std::string_view name) {
    if (known.insert(name).second) names.push_back(name);
  };
  for (const proto::NodeProto& node : graph.node()) {
    for (const std::string_view name : names_read(node)) add(name);
  }
  for (const auto& output : graph.output()) add(output.name());
}

// Its inputs, and what its subgraphs take from around it.
Names names_read(const proto::NodeProto& node) {
  Names names{node.input().begin(), node.input().end()};
  for (const proto::AttributeProto& attribute : node.attribute()) {
    if (attribute.has_g()) add_outer_names(attribute.g(), names);
    for (const proto::GraphProto& graph : attribute.graphs()) add_outer_names(graph, names);
  }
  return names;
}

}  // namespace

std::vector<int> dependency_order(const NodeList& nodes) {
  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_map<std::string_view, int> producers{&memory};
  producers.reserve(nodes.size());
  for (int index = 0; index < nodes.size(); ++index) {
    for (const std::string& name : nodes[index].output()) {
      if (!name.empty()) producers.emplace(name, index);
    }
  }

  enum class State : std::uint8_t { unseen, on_path, placed };
  struct Visit {
    int node;
    Names unread;
  };
  std::vector<State> states(nodes.size(), State::unseen);
  std::vector<Visit> path;
  std::vector<int> order;
  const auto enter = [&](int node) {
    if (states[node] != State::unseen) return;
    states[node] = State::on_path;
    path.push_back({node, names_read(nodes[node])});
  };

  for (int root = 0; root < nodes.size(); ++root) {
    for (enter(root); !path.empty();) {
      Visit& visit = path.back();
      if (visit.unread.empty()) {
        states[visit.node] = State::placed;
        order.push_back(visit.node);
        path.pop_back();
        continue;
      }
      const auto producer = producers.find(visit.unread.back());
      visit.unread.pop_back();
      if (producer == producers.end()) continue;
      if (states[producer->second] == State::on_path) {
        throw Error("the graph has a cycle: the value " + to_text(std::string{producer->first}) +
                    " depends on itself");
      }
      enter(producer->second);
    }
  }
  return order;
}

}  // namespace pleach::onnx
