// What an engine knows, apart from any work under way: its cells, who read whom, and what is stale.
//
// Workers read it freely, and change a cell only through the functions here and in states.hpp. So
// this is where the scenario's journal hears of each change before it is made. That may throw, so
// it comes before anything that must not be left half done.
//
// The byte budget takes a cell's value, and leaves its state and edges. So a re-check passes over a
// dropped cell that is clean, and to run that cell again changes nothing for its readers. A dirty
// one has no value to compare with, and counts as changed.
#pragma once

#include <pleach/query/detail/features/budget.hpp>
#include <pleach/query/detail/features/diagnostics.hpp>
#include <pleach/query/detail/features/keeper.hpp>
#include <pleach/query/detail/features/services.hpp>
#include <pleach/query/detail/graph/entrance.hpp>
#include <pleach/query/detail/graph/marks.hpp>

#include <exception>

namespace pleach {
class Factory;
}

namespace pleach::detail {

class Failures;

// What a query failed with, for as long as that is remembered; see failures.hpp.
struct Failure {
  std::exception_ptr error;
  const Failures* by;
  const void* request;  // with threads, the get that it was for
};

class QueryGraph {
 public:
  explicit QueryGraph(Factory& nodes) : factory{nodes} {}

  Factory& factory;
  Cells cells;
  Edges edges{cells};
  Limits limits;
  Services services;
  Watchers watchers;
  Watcher* observer = nullptr;       // hears only of starts, but of an audit's too
  Watcher* subscriptions = nullptr;  // one of the watchers, from the first subscription on
  Keeper* keeper = nullptr;          // another, from the first `StoredResults` on
  Budget budget{cells};
  Diagnostics diagnostics{cells, edges};
  Scenarios scenarios;
  States states{scenarios, watchers};
  Marks marks{cells, edges, states};
  CellMap<Failure> failures;      // in the order that they failed
  std::size_t clean_members = 0;  // of the cycles being solved, those that were clean
  Entrance* entrance = nullptr;   // while there is a `Threads`

  // These two add a cell, as those of `Cells` do.

  [[gnu::always_inline]] Slot claim(Table& table, std::uint32_t key, bool is_numbered) {
    if (scenarios.is_open()) [[unlikely]] {
      scenarios.recorder->before_add();
    }
    return cells.claim(table, key, is_numbered);
  }

  [[gnu::always_inline]] void file(Table& table, Filing filing) noexcept {
    cells.file(table, filing);
    if (scenarios.is_open()) [[unlikely]] {
      scenarios.recorder->after_add(filing);
    }
  }

  // Destroys a cell that has no edges, and is in no index.
  void remove(Id id) noexcept {
    if (cells.type(id).sized) {
      budget.remove(id);
    }
    diagnostics.forget(id);
    for (Watcher* each = watchers.first(); each != nullptr; each = each->next()) {
      each->forgotten(id);
    }
    cells.remove(id);
  }

  // An input's value is about to be replaced or dropped.
  void will_write(Id id, Cell& cell) {
    marks.queue(id, cell);
    if (keeper != nullptr) [[unlikely]] {
      keeper->will_write(id);
    }
    save_value(id);
  }

  // A query is about to get a frame, to run or to be re-checked.
  [[gnu::always_inline]] void will_settle(Id id, Cell& cell) {
    if (scenarios.is_open()) [[unlikely]] {
      scenarios.recorder->on_state(id);
    }
    edges.unpark(id, cell);
  }

  // A re-check has found that nothing which the query read has changed.
  void confirm(Id id, Cell& cell) noexcept {
    if (diagnostics.in_use()) [[unlikely]] {
      diagnostics.settle(id);
    }
    States::settle(cell);
  }

  // A run has read these cells and emitted nothing.
  [[gnu::always_inline]] void record_run(Id id, Reads reads) {
    if (scenarios.is_open() || diagnostics.in_use()) [[unlikely]] {
      record_run(id, reads, nullptr);
    } else {
      edges.set_reads(id, reads);
    }
  }

  [[gnu::noinline]] void record_run(Id id, Reads reads, const Emitted* emitted) {
    if (scenarios.is_open() &&
        (emitted != nullptr || diagnostics.of(id) != nullptr || !edges.reads_are(id, reads))) {
      scenarios.recorder->on_run(id);
    }
    diagnostics.set(id, emitted);
    edges.set_reads(id, reads);
    if (diagnostics.in_use()) {
      diagnostics.settle(id);
    }
  }

  // The same outside a scenario, for a query that had no reads and has emitted nothing. Its sources
  // hear of it only when it is unparked.
  void record_first_run(Id id, Reads reads) {
    edges.set_parked_reads(id, reads);
    if (diagnostics.in_use()) {
      diagnostics.set(id, nullptr);
      diagnostics.settle(id);
    }
  }

  // A re-check ends as if the query had run, up to its read at `reached` and none from `unread` on.
  void record_part(Id id, Id reached, Id& unread) {
    save_run(id);
    for (Watcher* each = watchers.first(); reached != 0 && each != nullptr; each = each->next()) {
      each->cut_short(id, edges[reached].source);
    }
    edges.drop_from(unread);
    diagnostics.set(id, nullptr);
  }

  // A query's value is about to be replaced by another.
  PLEACH_DETAIL_HOT void will_store(Id id, const Cell& cell) {
    marks.will_change(id, cell);
    save_value(id);
  }

  void will_store(Id id, const SizedCell& cell) {
    if (!cell.dropped || cell.state() != State::clean) {
      marks.will_change(id, cell);
    }
    save_value(id);
    budget.remove(id);
  }

  // A query is left clean, with a failure in place of its value.
  void fail(Id id, bool is_on_cycle) {
    Cell& cell = cells[id];
    if (cell.state() != State::clean) {
      marks.will_change(id, cell);
    }
    save_value(id);
    cell.emits = cell.emits || is_on_cycle;  // What such a query read is not settled yet.
    if (cells.type(id).sized) {
      budget.remove(id);
    }
    cells.type(id).drop_value(cell);
    States::settle(cell);
    cell.failed = cell.caught = true;
  }

  // A query has returned, and has its value.
  void succeed(Id id, Cell& cell) {
    if (cell.caught && cell.state() == State::dirty) [[unlikely]] {
      recover(id, cell);
    }
    States::settle(cell);
  }

  // These two come before any other change to a cell's value, or to what its run read and emitted.
  // If the first takes the value away, it returns the journal's box.

  const void* save_value(Id id) {
    if (scenarios.is_open()) [[unlikely]] {
      return scenarios.recorder->on_value(id);
    }
    return nullptr;
  }

  void save_run(Id id) {
    if (scenarios.is_open()) {
      scenarios.recorder->on_run(id);
    }
  }

 private:
  // Whatever the value, it is news to a reader that cached the failure.
  [[gnu::noinline]] void recover(Id id, Cell& cell) {
    marks.will_change(id, cell);
    cell.caught = false;
  }
};

}  // namespace pleach::detail
