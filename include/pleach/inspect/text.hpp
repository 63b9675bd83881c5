#pragma once

#include <pleach/inspect/detail/graph.hpp>
#include <pleach/inspect/detail/stencil.hpp>
#include <pleach/inspect/display.hpp>

namespace pleach {

/// The whole graph as lines such as `%1 = Add{lhs: %0, rhs: Num{value: 1.0}}`, children first and
/// the root last. A node has a line of its own if it is shared, long, noted (`// note`) or
/// highlighted (`*`), and otherwise stands inside its user. Ignored fields are left out and long
/// values are cut, but every child appears. Time and text are linear in the distinct nodes and
/// edges, and the text depends on content alone. Throws `Error` on a null handle, and what `note`
/// throws.
template <class = void>
std::string graph_text(const Ref<>& root, const Display& display = {}) {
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
