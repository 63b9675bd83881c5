#pragma once

#include <pleach/inspect/graphviz.hpp>
// What the definitions need.
#include <pleach/inspect/detail/graph.hpp>
#include <pleach/inspect/detail/label.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE std::string graphviz(const Ref<>& root, const Display& display) {
  const detail::Graph graph{root};
  const std::vector<bool> marked = graph.among(display.highlight);
  const auto name = [](detail::Id vertex) { return 'n' + std::to_string(vertex); };

  std::string dot = "digraph {\n  graph [ordering=out, nodesep=0.35, ranksep=0.25, pad=0.2]\n";
  dot += detail::dot_style;
  for (const detail::Id vertex : graph.post_order()) {
    const detail::Node& node = graph.node(vertex);
    const std::string note = display.note ? display.note(detail::handle_of(node)) : "";
    auto lines =
        display.label ? display.label(detail::handle_of(node)) : std::vector<std::string>{};
    dot +=
        "  " + name(vertex) + " [label=<" + detail::node_label(node, std::move(lines), note) + ">";
    dot += marked[vertex] ? ", color=\"#d4760a\", fillcolor=\"#ffe2b3\", penwidth=2]\n" : "]\n";
    for (const detail::Graph::Edge& edge : graph.children(vertex)) {
      // The space keeps the label off its arrow.
      dot += "  " + name(vertex) + " -> " + name(edge.child) + " [label=< " +
             detail::label_text(edge.field) + ">";
      dot += marked[vertex] && marked[edge.child] ? ", color=\"#d4760a\", penwidth=1.6]\n" : "]\n";
    }
  }
  return dot += "}\n";
}

}  // namespace pleach
