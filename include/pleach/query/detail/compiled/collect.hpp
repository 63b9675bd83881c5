// Drops the cells that nothing has needed.
#pragma once

#include <pleach/query/engine.hpp>

#include <pleach/query/detail/run/worker.hpp>

namespace pleach::detail {

// Marks as needed all that a needed cell has read. If it throws, more is kept, which is harmless.
// Cells are visited by rising id, so only one that has been passed has its reads walked at once.
PLEACH_DETAIL_DECLARE void spread_need(QueryGraph& graph);

PLEACH_DETAIL_DEFINE void spread_need(QueryGraph& graph) {
  std::vector<Id> pending;
  graph.cells.for_each([&](Id root, Cell& cell) {
    const bool is_set = graph.cells.type(root).is_input() && cell.has_value();
    cell.needed = cell.needed || is_set || graph.budget.is_held(root);
    if (!cell.needed || cell.reads == 0) {
      return;
    }
    for (pending.push_back(cell.reads); !pending.empty();) {
      Id next = pending.back();
      for (pending.pop_back(); next != 0; next = graph.edges[next].next_read) {
        const Id id = graph.edges[next].source;
        Cell& source = graph.cells[id];
        if (!source.needed && id < root) {
          pending.push_back(source.reads);
        }
        source.needed = true;
      }
    }
  });
}

}  // namespace pleach::detail

namespace pleach {

// It also gives back the memory of the largest get so far.
PLEACH_DETAIL_DEFINE void Engine::collect() {
  using detail::Cell, detail::Id;
  const detail::Turn turn{worker(), "collect"};
  require_innermost("collect");
  detail::QueryGraph& graph = worker().graph;
  detail::Cells& cells = graph.cells;
  detail::spread_need(graph);
  cells.for_each([&](Id id, Cell& cell) {
    if (!cell.needed && cell.reads != 0) {
      graph.edges.drop_from(cell.reads);
      graph.states.outdate(id, cell);  // It stays if marking throws.
    }
  });
  worker().take_in_writes();  // This comes late so that it reaches only what is kept.
  cells.unfile_if([&](Id id) { return !cells[id].needed; });
  cells.for_each([&](Id id, Cell& cell) {
    if (cell.needed) {
      cell.needed = false;
    } else {
      graph.remove(id);
    }
  });
  if (graph.scenarios.recorder != nullptr) {
    graph.scenarios.recorder->on_collect();
  }
  if (graph.keeper != nullptr) {
    graph.keeper->collected();
  }
  graph.budget.shrink();
  graph.marks.shrink();
  worker().frames.shrink();
  worker().failures.shrink();
  if (worker().solver != nullptr) {
    worker().solver->shrink();
  }
  graph.diagnostics.shrink();
  cells.shrink();
  graph.edges.shrink();
}

}  // namespace pleach
