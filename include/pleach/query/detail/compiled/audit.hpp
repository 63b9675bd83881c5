// Finds the queries that read something which the engine does not track.
#pragma once

#include <pleach/query/engine.hpp>

#include <pleach/query/detail/features/journal.hpp>
#include <pleach/query/detail/finally.hpp>
#include <pleach/query/detail/run/worker.hpp>

#include <algorithm>

namespace pleach::detail {

// Whether a settled query's last run threw, and not because one that it read did.
inline bool is_first_failure(const QueryGraph& graph, Id id) {
  const auto has_failed = [&](Id each) {
    const Cell& cell = graph.cells[each];
    return cell.caught && !cell.has_value() && !is_dropped(graph.cells, each);
  };
  for (Id edge = graph.cells[id].reads; edge != 0; edge = graph.edges[edge].next_read) {
    if (has_failed(graph.edges[edge].source)) {
      return false;
    }
  }
  return has_failed(id);
}

inline bool is_restored(const QueryGraph& graph, Id id) {
  return graph.keeper != nullptr && graph.cells[id].has_value() && graph.keeper->is_restored(id);
}

// Runs a settled query again in a scenario of its own, so that nothing comes of it.
PLEACH_DETAIL_DECLARE bool gives_another_result(Worker& worker, Id id);

PLEACH_DETAIL_DEFINE bool gives_another_result(Worker& worker, Id id) {
  QueryGraph& graph = worker.graph;
  Cell& cell = graph.cells[id];
  const bool had_value = cell.has_value();
  const std::string restored = is_restored(graph, id) ? graph.keeper->outcome(id) : "";
  Solver* const solver = worker.solver;
  if (solver != nullptr && !solver->begin_audit(id)) {
    return false;
  }
  const Finally end_audit{[&] { solver != nullptr ? solver->end_audit() : void(); }};
  worker.take_in_writes();
  Journal& journal = Journal::of(graph);
  const Finally undo{[&, scenario = journal.open()] { journal.close(scenario); }};
  const OutermostLoan loan{worker, graph.cells.type(id).sized ? id : 0};
  graph.states.outdate(id, cell);
  try {
    worker.get(id, cell);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (...) {
    if (cell.state() != State::clean) {
      throw;  // The error was fatal, and not the query's own.
    }
  }
  if (!restored.empty()) {
    return !cell.has_value() || graph.keeper->outcome(id) != restored;
  }
  return had_value ? journal.has_saved_value(id) : cell.has_value();
}

}  // namespace pleach::detail

namespace pleach {

// Its runs keep nothing from being collected, and no watcher but the keeper hears of them.
PLEACH_DETAIL_DEFINE std::vector<std::string> Engine::audit() {
  using detail::Id;
  const detail::Turn turn{worker(), "audit"};
  detail::QueryGraph& graph = worker().graph;
  detail::Cells& cells = graph.cells;
  worker().take_in_writes();
  std::vector<Id> queries;
  std::vector<Id> unneeded;
  cells.for_each([&](Id id, const detail::Cell& cell) {
    if (const detail::CellType& type = cells.type(id); type.purpose == detail::Purpose::shown &&
                                                       !type.is_input() &&
                                                       cell.state() == detail::State::clean) {
      queries.push_back(id);
    }
    if (!cell.needed) {
      unneeded.push_back(id);
    }
  });
  const auto add_keeper = [&] {
    graph.keeper != nullptr ? graph.watchers.add(*graph.keeper) : void();
  };
  graph.keeper != nullptr ? graph.watchers.remove(*graph.keeper) : void();
  const detail::Finally restore{[&, watchers = std::exchange(graph.watchers, {})] {
    graph.watchers = watchers;
    add_keeper();
    for (const Id id : unneeded) {
      cells[id].needed = false;
    }
  }};
  add_keeper();
  std::vector<std::string> culprits;
  for (const Id id : queries) {
    const bool has_result = is_restored(graph, id) ||
                            cells.type(id).holds_boxed(cells[id], nullptr) ||
                            is_first_failure(graph, id);
    if (has_result && gives_another_result(worker(), id)) {
      culprits.push_back(cells.describe(id));
    }
  }
  std::sort(culprits.begin(), culprits.end());
  return culprits;
}

}  // namespace pleach
