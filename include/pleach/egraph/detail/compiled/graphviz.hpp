#pragma once

#include <pleach/egraph/egraph.hpp>
// What the definitions need.
#include <pleach/egraph/detail/state.hpp>
#include <pleach/inspect/detail/label.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE std::string graphviz(const EGraph& graph) {
  using detail::Id, detail::egraph::Member, std::to_string;
  detail::egraph::State& state = detail::egraph::State::of(graph);
  const std::shared_ptr<const detail::egraph::Snapshot> snapshot = state.snapshot();
  const auto name = [](const Member& member) { return 'n' + to_string(member.row); };

  std::string dot =
      "digraph {\n  graph [compound=true, style=\"rounded,dashed\", color=\"#d4760a\"]\n";
  dot += detail::dot_style;
  std::string arrows;
  for (Id owner = 1; owner != snapshot->end_of_classes(); ++owner) {
    if (snapshot->members(owner).empty()) {
      continue;
    }
    dot += "  subgraph cluster_" + to_string(owner) + " {\n";
    for (const Member& member : snapshot->members(owner)) {
      const detail::Node& shape = state.operators.shape(member.op);
      dot += "    " + name(member) + " [label=<" + detail::node_label(shape, {}, "") + ">]\n";
      std::size_t slot = 0;
      for (const detail::ChildPlace& place : detail::places_of(shape.fields())) {
        // An arrow ends at the frame around its head, unless it starts in there too.
        const Id child = snapshot->child(member, slot++);
        arrows += "  " + name(member) + " -> " +
                  name(child == owner ? member : snapshot->members(child)[0]) + " [label=< " +
                  detail::label_text(place.path) + '>' +
                  (child == owner ? "" : ", lhead=cluster_" + to_string(child)) + "]\n";
      }
    }
    dot += "  }\n";
  }
  return dot + arrows + "}\n";
}

}  // namespace pleach
