#include "onnx/graph.hpp"

#include <algorithm>
#include <utility>

namespace pleach::onnx {

Ref<Input> make(Factory& nodes, Input input) { return nodes.make(std::move(input)); }

Ref<Initializer> make(Factory& nodes, Initializer initializer) {
  return nodes.make(std::move(initializer));
}

Ref<Omitted> make(Factory& nodes, Omitted omitted) { return nodes.make(omitted); }

Ref<Node> make(Factory& nodes, Node node) { return nodes.make(std::move(node)); }

Ref<Graph> make(Factory& nodes, Graph graph) { return nodes.make(std::move(graph)); }

Ref<Root> make(Factory& nodes, Root root) { return nodes.make(std::move(root)); }

Ref<Result> result_of(const Ref<Node>& node, std::uint32_t index) {
  return node.factory().make(Result{node, index});
}

std::int64_t standard_opset(const Opsets& opsets) {
  const auto found = opsets.find("");
  return found == opsets.end() ? 0 : found->second;
}

std::string operator_name(std::string_view domain, const std::string& type,
                          const std::string& overload) {
  std::string name = domain.empty() ? type : std::string{domain} + '.' + type;
  return overload.empty() ? name : name + ':' + overload;
}

std::string operator_name(const Node& node) {
  return operator_name(node.domain, node.type, node.overload);
}

const std::string& name_of(const Value& value) {
  static const std::string none;
  return *match(
      value, [](const Omitted&) { return &none; },
      [](const Result& result) { return &result.node->origin.outputs.at(result.index); },
      [](const auto& named) { return &named.name; });
}

std::string describe(const Node& node) {
  const std::string kind = printable(operator_name(node)) + " node";
  const Origin& origin = node.origin;
  if (!origin.name.empty()) return kind + ' ' + quoted_name(origin.name);
  return origin.outputs.empty() ? kind
                                : kind + " that gives " + quoted_name(origin.outputs.front());
}

std::uint32_t depth_of(const Ref<>& part) {
  return match(
      cast<Ref<Input, Initializer, Result, Omitted, Node, Graph>>(part),
      [](const Omitted&) { return std::uint32_t{0}; },
      [](const Result& result) { return result.node->depth; },
      [](const auto& placed) { return placed.depth; });
}

std::vector<std::pair<std::string, Ref<Graph>>> subgraphs_of(const Node& node) {
  std::vector<std::pair<std::string, Ref<Graph>>> found;
  for (const auto& [name, setting] : node.attributes) {
    if (const auto* one = std::get_if<Ref<Graph>>(&setting)) found.emplace_back(name, *one);
    if (const auto* list = std::get_if<std::vector<Ref<Graph>>>(&setting)) {
      for (const Ref<Graph>& each : *list) found.emplace_back(name, each);
    }
  }
  return found;
}

std::unordered_map<Identity, std::size_t> count_readers(const Ref<Root, Graph>& root) {
  std::unordered_map<Identity, std::size_t> readers;
  const auto count = [&](const auto& read) {
    match(
        read, [](const Omitted&) {},
        [&](const Result& result) { ++readers[result.node->identity]; },
        [&](const auto& holder) { ++readers[holder.identity]; });
  };
  for (const Ref<>& part : post_order(root)) {
    if (const auto node = as<Node>(part)) {
      for (const Value& input : node->inputs) count(input);
    } else if (const auto graph = as<Graph>(part)) {
      for (const Ref<Input>& input : graph->inputs) count(input);
      for (const Output& output : graph->outputs) count(output.value);
      for (const auto& unused : graph->unused) count(unused);
    }
  }
  return readers;
}

Members members_of(const Ref<Graph>& graph) {
  const auto is_within = [&](const Ref<>& part) { return depth_of(part) >= graph->depth; };
  const auto is_own = [&](const Ref<>& part) { return depth_of(part) == graph->depth; };
  std::vector<std::pair<std::uint32_t, Ref<>>> listed;
  for (const Ref<>& part : post_order({graph}, is_within)) {
    const auto node = as<Node>(part);
    if (node && is_own(node)) listed.emplace_back(node->origin.position, node);
  }
  std::stable_sort(listed.begin(), listed.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<Ref<>> roots;
  roots.reserve(listed.size());
  for (auto& entry : listed) roots.push_back(std::move(entry.second));

  // Initializers go by their first reader, so they need a second walk if the nodes change order.
  for (;;) {
    Members members;
    roots.emplace_back(graph);
    for (const Ref<>& part : post_order(roots, is_within)) {
      if (!is_own(part)) continue;
      if (auto node = as<Node>(part)) members.nodes.push_back(std::move(node));
      if (auto data = as<Initializer>(part)) members.initializers.push_back(std::move(data));
    }
    if (std::equal(members.nodes.begin(), members.nodes.end(), roots.begin())) return members;
    roots.assign(members.nodes.begin(), members.nodes.end());
  }
}

}  // namespace pleach::onnx
