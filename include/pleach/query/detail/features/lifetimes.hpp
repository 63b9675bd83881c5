// How cells end: with the scenario that added them, or in a collection. The engine is idle.
#pragma once

#include <pleach/query/detail/run/worker.hpp>

namespace pleach::detail {

inline Journal::Serial open_scenario(Worker& worker) {
  worker.take_in_writes();
  return worker.graph.journal.open();
}

// Ends a scenario, and any inside it, unless it has ended.
inline void close_scenario(QueryGraph& graph, Journal::Serial serial) noexcept {
  // A query without its value runs when it is asked for, but to an input the loss is a write.
  const auto lost = [&](Id id) {
    if (graph.cells.type(id).is_input()) {
      graph.marks.queue(id, graph.cells[id]);
    }
  };
  const auto remove = [&](const Filing& added) {
    if (!graph.budget.is_held(added.id)) {
      graph.cells.unfile(added);
      graph.remove(added.id);
    }
  };
  if (!graph.journal.is_open(serial)) {
    return;
  }
  while (graph.journal.innermost() >= serial) {
    graph.marks.clear_queue();
    for (Watcher* const watcher : graph.watchers) {
      watcher->closing(graph.journal.innermost());
    }
    graph.journal.close(States::restore, lost, remove);
  }
}

// Marks as needed all that a needed cell has read. If it throws, more is kept, which is harmless.
// Cells are visited by rising id, so only one that has been passed has its reads walked at once.
inline void spread_need(QueryGraph& graph) {
  Buffer<Id> pending;
  graph.cells.for_each([&](Id root, Cell& cell) {
    const bool is_set = graph.cells.type(root).is_input() && cell.has_value;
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

// No scenario may be open. It also gives back the memory of the largest get so far.
inline void collect(Worker& worker) {
  QueryGraph& graph = worker.graph;
  Cells& cells = graph.cells;
  spread_need(graph);
  cells.for_each([&](Id id, Cell& cell) {
    if (!cell.needed && cell.reads != 0) {
      graph.edges.drop_from(cell.reads);
      graph.states.outdate(id, cell);  // It stays if marking throws.
    }
  });
  worker.take_in_writes();  // This comes late so that it reaches only what is kept.
  cells.unfile_if([&](Id id) { return !cells[id].needed; });
  cells.for_each([&](Id id, Cell& cell) {
    if (cell.needed) {
      cell.needed = false;
    } else {
      graph.remove(id);
    }
  });
  graph.journal.shrink();
  graph.budget.shrink();
  graph.marks.shrink();
  worker.frames.shrink();
  worker.failures.shrink();
  graph.diagnostics.shrink();
  cells.shrink();
  graph.edges.shrink();
}

}  // namespace pleach::detail
