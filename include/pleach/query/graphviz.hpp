// A picture of an engine's dependencies.
#pragma once

#include <pleach/inspect/detail/label.hpp>
#include <pleach/query/detail/run/worker.hpp>
#include <pleach/query/engine.hpp>

#include <algorithm>
#include <unordered_map>

namespace pleach {

/// All that the engine holds, in Graphviz's `dot` language: a box for each input and query with its
/// keys, and an arrow from each query to what its last run read. Inputs are blue, and queries that
/// a write has put in doubt orange. Boxes are sorted by their text, and users' strings stay text.
/// Runs no query.
inline std::string graphviz(const Engine& engine) {
  detail::Worker& worker = detail::worker_of(engine);
  const detail::Turn turn{worker, "graphviz"};
  worker.take_in_writes();
  std::vector<std::pair<std::string, detail::Id>> boxes;
  worker.graph.cells.for_each([&](detail::Id id, const detail::Cell&) {
    if (worker.graph.cells.type(id).purpose == detail::Purpose::shown) {
      boxes.emplace_back(worker.graph.cells.describe(id), id);
    }
  });
  std::sort(boxes.begin(), boxes.end());
  std::unordered_map<detail::Id, std::string> names;
  for (const auto& box : boxes) {
    names.emplace(box.second, 'n' + std::to_string(names.size()));
  }

  std::string dot = R"(digraph {
  graph [rankdir=LR]
  node [shape=box, style="rounded,filled", color="#8c959f", fillcolor="#f6f8fa",
        fontname=Helvetica, fontsize=11]
  edge [color="#8c959f", arrowsize=0.6]
)";
  for (const auto& [text, id] : boxes) {
    const detail::Cell& cell = worker.graph.cells[id];
    dot += "  " + names[id] + " [label=<" + detail::label_text(text) + '>';
    dot += worker.graph.cells.type(id).is_input() ? ", fillcolor=\"#d6e9ff\"]\n"
           : cell.state() != detail::State::clean ? ", fillcolor=\"#ffe2b3\"]\n"
                                                  : "]\n";
    for (detail::Id edge = cell.reads; edge != 0; edge = worker.graph.edges[edge].next_read) {
      if (const auto source = names.find(worker.graph.edges[edge].source); source != names.end()) {
        dot += "  " + names[id] + " -> " + source->second + '\n';
      }
    }
  }
  return dot += "}\n";
}

}  // namespace pleach
