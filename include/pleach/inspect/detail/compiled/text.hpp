#pragma once

#include <pleach/inspect/text.hpp>
// What the definitions need.
#include <pleach/inspect/detail/graph.hpp>
#include <pleach/inspect/detail/stencil.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE std::string graph_text(const Ref<>& root, const Display& display) {
  constexpr std::size_t longest_inline = 48;
  const detail::Graph graph{root};
  const std::vector<bool> marked = graph.among(display.highlight);
  const bool has_margin = std::find(marked.begin(), marked.end(), true) != marked.end();

  std::string lines;
  std::size_t named = 0;
  std::vector<std::string> mentions(graph.size());  // what stands for each node in its users
  for (const detail::Id vertex : graph.post_order()) {
    const detail::Node& node = graph.node(vertex);
    std::string text = detail::Stencil{node}.fill([&](std::size_t index) -> std::string_view {
      return mentions[graph.children(vertex)[index].child];
    });
    const std::string note = display.note ? display.note(detail::handle_of(node)) : "";
    if (graph.uses(vertex).size() == 1 && text.size() <= longest_inline && note.empty() &&
        !marked[vertex]) {
      mentions[vertex] = std::move(text);
      continue;
    }
    mentions[vertex] = '%' + std::to_string(named++);
    if (has_margin) {
      lines += marked[vertex] ? "* " : "  ";
    }
    lines += mentions[vertex] + " = " + text;
    lines += note.empty() ? "\n" : "  // " + printable(note) + "\n";
  }
  return lines;
}

}  // namespace pleach
