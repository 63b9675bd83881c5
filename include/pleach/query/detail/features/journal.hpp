// What open scenarios have changed, so that it can be put back without allocating.
//
// A scenario works on the engine's own cells. Before it first changes a cell's state, its value, or
// what its last run read and emitted, the old one is saved here. So it costs what it touches.
#pragma once

#include <pleach/query/detail/graph/graph.hpp>

namespace pleach::detail {

class Journal : public Recorder {
 public:
  // The graph's own, which is made if it has none yet.
  PLEACH_DETAIL_DECLARE static Journal& of(QueryGraph& graph);

  // No write may be waiting to mark what it reaches.
  PLEACH_DETAIL_DECLARE Serial open();

  // Ends a scenario, and any inside it, unless it has ended.
  PLEACH_DETAIL_DECLARE void close(Serial serial) noexcept;

  bool is_open(Serial serial) const final {
    std::size_t level = levels_.size();
    while (level != 0 && levels_[level - 1].serial > serial) {
      --level;
    }
    return level != 0 && levels_[level - 1].serial == serial;
  }

  PLEACH_DETAIL_DECLARE void shrink();

  // A scenario must be open for these, and they change nothing if they throw.

  PLEACH_DETAIL_DECLARE void save_state(Id id);

  // It may take the value away, into the box that it returns, so call it only before that is
  // replaced or dropped.
  PLEACH_DETAIL_DECLARE const void* save_value(Id id);

  // The cell is on the stack, so its state has been saved.
  PLEACH_DETAIL_DECLARE void save_run(Id id);

  PLEACH_DETAIL_DECLARE bool has_saved_value(Id id) const;

 private:
  friend struct Invariants;

  struct Level {
    Serial serial;
    std::size_t states, values, runs, added;  // where its part of each list starts
  };

  struct OldState {
    Id id;
    Id level;
    State state;
    bool caught, emits, saved_value, saved_run;
  };

  struct OldValue {
    Id id;
    bool dropped;
    std::size_t bytes;
    void* box;          // null if there was no value
    bool lost = false;  // the box is gone, and its value could not be moved back
  };

  struct OldRun {
    Id id;
    Id reads;
    Diagnostics::List diagnostics;
  };

  PLEACH_DETAIL_DECLARE explicit Journal(QueryGraph& graph);

  PLEACH_DETAIL_DECLARE void add_state(Id id, Cell& cell, Id from, Id to);
  PLEACH_DETAIL_DECLARE void save_deep_state(Id id, Cell& cell, Id level);
  PLEACH_DETAIL_DECLARE void undo_innermost() noexcept;
  PLEACH_DETAIL_DECLARE void restore_state(const OldState& old, bool is_deep) noexcept;
  PLEACH_DETAIL_DECLARE bool restore_value(const OldValue& old) noexcept;
  PLEACH_DETAIL_DECLARE void pass_on_losses(std::size_t first) noexcept;

  QueryGraph& graph_;
  Serial serials_ = 0;
  std::vector<Level> levels_;
  std::vector<OldState> states_;
  std::vector<OldValue> values_;
  std::vector<OldRun> runs_;
  std::vector<Filing> added_;
  IdMap deep_levels_;  // of the cells whose `saved_level` is too small to say
};

}  // namespace pleach::detail

#if !defined(PLEACH_COMPILED)
#include <pleach/query/detail/compiled/journal.hpp>
#endif
