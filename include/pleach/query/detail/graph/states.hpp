// The one place where a cell's state changes. docs/architecture.md draws these steps.
#pragma once

#include <pleach/query/detail/features/watcher.hpp>
#include <pleach/query/detail/graph/recorder.hpp>

namespace pleach::detail {

class States {
 public:
  States(Scenarios& scenarios, Watchers& watchers) : scenarios_{scenarios}, watchers_{watchers} {}

  // Whether anyone is to hear of a step. A loop may ask once for all of its steps.
  bool is_heard() const { return scenarios_.is_open() || !watchers_.empty(); }

  // From clean: something under the cell has changed. If it throws, it has changed nothing.
  [[gnu::always_inline]] void doubt(Id id, Cell& cell, bool heard) {
    if (heard) [[unlikely]] {
      announce(id, 0);
    }
    cell.set_state(State::suspect);
  }

  // From clean or suspect: the cell must run, because `source` has changed. With no source, it
  // cannot fail for a cell that has a frame, or outside a scenario.
  [[gnu::always_inline]] void outdate(Id id, Cell& cell, Id source, bool heard) {
    if (heard) [[unlikely]] {
      announce(id, source);
    }
    cell.set_state(State::dirty);
  }
  void outdate(Id id, Cell& cell) { outdate(id, cell, 0, is_heard()); }

  // From any: the query is found to be on a cycle. Its state has been saved for any scenario.
  static void enrol(Cell& cell) noexcept { cell.set_state(State::provisional); }

  // From any: the query has been re-checked, has run or has failed, alone or with its cycle.
  static void settle(Cell& cell) noexcept { cell.set_state(State::clean); }

  // From any: a scenario is being undone, or the solving of a cycle given up.
  static void restore(Cell& cell, State old) noexcept { cell.set_state(old); }

 private:
  [[gnu::noinline]] void announce(Id id, Id source) {
    if (scenarios_.is_open()) {
      scenarios_.recorder->on_state(id);
    }
    for (Watcher* each = watchers_.first(); each != nullptr; each = each->next()) {
      each->staled(id);
      if (source != 0) {
        each->dirtied(id, source);
      }
    }
  }

  Scenarios& scenarios_;
  Watchers& watchers_;
};

}  // namespace pleach::detail
