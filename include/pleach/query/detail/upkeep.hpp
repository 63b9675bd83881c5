// The jobs that visit every cell of an idle engine: collecting, auditing and reporting.
#pragma once

#include <pleach/query/detail/runtime.hpp>

namespace pleach::detail {

template <class Action>
struct Finally {
  explicit Finally(Action given) : action{std::move(given)} {}
  Finally(const Finally&) = delete;
  Finally& operator=(const Finally&) = delete;
  ~Finally() { action(); }

  Action action;
};

// Marks as needed all that a needed cell has read. If it throws, more is kept, which is harmless.
inline void spread_need(Runtime& runtime) {
  std::vector<Id> pending;
  runtime.cells.for_each([&](Id root, Cell& cell) {
    const bool is_set = runtime.cells.type(root).run == nullptr && cell.has_value;
    cell.needed = cell.needed || is_set || runtime.budget.is_held(root);
    if (!cell.needed || cell.reads == 0) {
      return;
    }
    for (pending.push_back(cell.reads); !pending.empty();) {
      Id edge = pending.back();
      for (pending.pop_back(); edge != 0; edge = runtime.edges[edge].next_read) {
        if (Cell& source = runtime.cells[runtime.edges[edge].source]; !source.needed) {
          pending.push_back(source.reads);
          source.needed = true;
        }
      }
    }
  });
}

inline void collect(Runtime& runtime) {
  Cells& cells = runtime.cells;
  runtime.mark_readers();
  spread_need(runtime);
  cells.for_each([&](Id, Cell& cell) {
    if (!cell.needed) {
      runtime.edges.drop_from(cell.reads);
    }
  });
  cells.unfile_if([&](Id id) { return !cells[id].needed; });
  cells.for_each([&](Id id, Cell& cell) {
    if (cell.needed) {
      cell.needed = false;
    } else {
      runtime.remove(id);
    }
  });
  runtime.shrink();
}

// Whether a settled query's last run threw, and not because one that it read did.
inline bool is_first_failure(const Runtime& runtime, Id id) {
  const auto has_failed = [&](Id each) {
    const Cell& cell = runtime.cells[each];
    return cell.caught && !cell.has_value &&
           !(runtime.cells.type(each).sized && static_cast<const SizedCell&>(cell).dropped);
  };
  for (Id edge = runtime.cells[id].reads; edge != 0; edge = runtime.edges[edge].next_read) {
    if (has_failed(runtime.edges[edge].source)) {
      return false;
    }
  }
  return has_failed(id);
}

// Runs a settled query again in a scenario of its own, so that nothing comes of it.
inline bool gives_another_result(Runtime& runtime, Id id) {
  Cell& cell = runtime.cells[id];
  const bool had_value = cell.has_value;
  const Finally undo{[&, scenario = runtime.open_scenario()] { runtime.close_scenario(scenario); }};
  std::optional<OutermostLoan> loan;
  if (runtime.cells.type(id).sized) {
    loan.emplace(runtime.budget, id);
  }
  runtime.journal.save_state(id);
  cell.state = State::dirty;
  try {
    runtime.get(id, cell);
  } catch (...) {
    if (cell.state != State::clean) {
      throw;  // The error was fatal, and not the query's own.
    }
  }
  return had_value ? runtime.journal.has_saved_value(id) : cell.has_value;
}

// Its runs keep nothing from being collected, and the watchers do not hear of them.
inline std::vector<std::string> audit(Runtime& runtime) {
  Cells& cells = runtime.cells;
  runtime.mark_readers();
  std::vector<Id> queries;
  std::vector<Id> unneeded;
  cells.for_each([&](Id id, const Cell& cell) {
    if (cells.type(id).run != nullptr && cell.state == State::clean) {
      queries.push_back(id);
    }
    if (!cell.needed) {
      unneeded.push_back(id);
    }
  });
  std::vector<Watcher*> watchers = std::exchange(runtime.watchers, {});
  const Finally restore{[&] {
    runtime.watchers = std::move(watchers);
    for (const Id id : unneeded) {
      cells[id].needed = false;
    }
  }};
  std::vector<std::string> culprits;
  for (const Id id : queries) {
    const bool has_result =
        cells.type(id).is_comparable(cells[id]) || is_first_failure(runtime, id);
    if (has_result && gives_another_result(runtime, id)) {
      culprits.push_back(cells.describe(id));
    }
  }
  std::sort(culprits.begin(), culprits.end());
  return culprits;
}

inline std::vector<Usage> report(const Runtime& runtime) {
  std::unordered_map<const Table*, Usage> rows;
  for (const auto& table : runtime.cells.tables()) {
    rows[table.get()] = {.name = table->type->name(),
                         .is_input = table->type->run == nullptr,
                         .runs = table->runs,
                         .time = table->time};
  }
  runtime.cells.for_each([&](Id id, const Cell& cell) {
    const CellType& type = runtime.cells.type(id);
    Usage& row = rows[&runtime.cells.table_of(id)];
    ++row.entries;
    row.bytes += type.size + (type.sized ? static_cast<const SizedCell&>(cell).bytes : 0);
    for (Id edge = cell.reads; edge != 0; edge = runtime.edges[edge].next_read) {
      row.bytes += sizeof(Edge);
    }
  });
  std::vector<Usage> sorted;
  for (const auto& table : runtime.cells.tables()) {
    sorted.push_back(std::move(rows[table.get()]));
  }
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const Usage& a, const Usage& b) { return a.name < b.name; });
  return sorted;
}

}  // namespace pleach::detail
