// How cells end: with the scenario that added them, or in a collection. The engine is idle.
#pragma once

#include <pleach/query/detail/run/worker.hpp>

namespace pleach::detail {

// Destroys a cell that has no edges, and is in no index.
inline void remove_cell(Runtime& runtime, Id id) noexcept {
  if (runtime.cells.type(id).sized) {
    runtime.budget.remove(id);
  }
  runtime.diagnostics.forget(id);
  for (Watcher* const watcher : runtime.watchers) {
    watcher->forgotten(id);
  }
  runtime.cells.remove(id);
}

inline Journal::Serial open_scenario(Runtime& runtime) {
  runtime.marks.spread();
  return runtime.journal.open();
}

// Ends a scenario, and any inside it, unless it has ended.
inline void close_scenario(Runtime& runtime, Journal::Serial serial) noexcept {
  // A query without its value runs when it is asked for, but to an input the loss is a write.
  const auto lost = [&](Id id) {
    if (runtime.cells.type(id).is_input()) {
      runtime.marks.queue(id, runtime.cells[id]);
    }
  };
  const auto remove = [&](const Filing& added) {
    if (!runtime.budget.is_held(added.id)) {
      runtime.cells.unfile(added);
      remove_cell(runtime, added.id);
    }
  };
  if (!runtime.journal.is_open(serial)) {
    return;
  }
  while (runtime.journal.innermost() >= serial) {
    runtime.marks.clear_queue();
    for (Watcher* const watcher : runtime.watchers) {
      watcher->closing(runtime.journal.innermost());
    }
    runtime.journal.close(lost, remove);
  }
}

// Marks as needed all that a needed cell has read. If it throws, more is kept, which is harmless.
// Cells are visited by rising id, so only one that has been passed has its reads walked at once.
inline void spread_need(Runtime& runtime) {
  Buffer<Id> pending;
  runtime.cells.for_each([&](Id root, Cell& cell) {
    const bool is_set = runtime.cells.type(root).is_input() && cell.has_value;
    cell.needed = cell.needed || is_set || runtime.budget.is_held(root);
    if (!cell.needed || cell.reads == 0) {
      return;
    }
    for (pending.push_back(cell.reads); !pending.empty();) {
      Id next = pending.back();
      for (pending.pop_back(); next != 0; next = runtime.edges[next].next_read) {
        const Id id = runtime.edges[next].source;
        Cell& source = runtime.cells[id];
        if (!source.needed && id < root) {
          pending.push_back(source.reads);
        }
        source.needed = true;
      }
    }
  });
}

// No scenario may be open. It also gives back the memory of the largest get so far.
inline void collect(Runtime& runtime) {
  Cells& cells = runtime.cells;
  spread_need(runtime);
  cells.for_each([&](Id, Cell& cell) {
    if (!cell.needed && cell.reads != 0) {
      runtime.edges.drop_from(cell.reads);
      cell.state = State::dirty;  // It stays if marking throws.
    }
  });
  runtime.marks.spread();  // This comes late so that it reaches only what is kept.
  cells.unfile_if([&](Id id) { return !cells[id].needed; });
  cells.for_each([&](Id id, Cell& cell) {
    if (cell.needed) {
      cell.needed = false;
    } else {
      remove_cell(runtime, id);
    }
  });
  runtime.journal.shrink();
  runtime.budget.shrink();
  runtime.marks.shrink();
  runtime.frames.shrink();
  runtime.failures.shrink();
  runtime.diagnostics.shrink();
  cells.shrink();
  runtime.edges.shrink();
}

}  // namespace pleach::detail
