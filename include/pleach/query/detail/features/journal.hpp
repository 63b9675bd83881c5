// What open scenarios have changed, so that it can be put back without allocating.
//
// A scenario works on the engine's own cells. Before it first changes a cell's state, its value, or
// what its last run read and emitted, the old one is saved here. So it costs what it touches.
#pragma once

#include <pleach/query/detail/features/budget.hpp>
#include <pleach/query/detail/features/diagnostics.hpp>

namespace pleach::detail {

class Journal {
 public:
  using Serial = std::uint64_t;  // of a scenario; 0 is the engine itself

  Journal(Cells& cells, Edges& edges, Budget& budget, Diagnostics& diagnostics)
      : cells_{cells}, edges_{edges}, budget_{budget}, diagnostics_{diagnostics} {}

  bool is_open() const { return !levels_.empty(); }
  Serial innermost() const { return levels_.empty() ? 0 : levels_.back().serial; }

  bool is_open(Serial serial) const {
    const Level* level = levels_.end();
    while (level != levels_.begin() && level[-1].serial >= serial) {
      --level;
    }
    return level != levels_.end() && level->serial == serial;
  }

  Serial open() {
    levels_.push_back({++serials_, states_.size(), values_.size(), runs_.size(), added_.size()});
    return serials_;
  }

  void shrink() {
    states_.shrink();
    values_.shrink();
    runs_.shrink();
    added_.shrink();
    deep_levels_.shrink();
  }

  // A scenario must be open for these, and they change nothing if they throw.

  [[gnu::noinline]] void save_state(Id id) {
    Cell& cell = cells_[id];
    if (const auto level = static_cast<Id>(levels_.size()); level >= Cell::deepest) [[unlikely]] {
      save_deep_state(id, cell, level);
    } else if (cell.saved_level != level) {
      add_state(id, cell, cell.saved_level, level);
    }
  }

  // It may take the value away, so call it only before that is replaced or dropped.
  [[gnu::noinline]] void save_value(Id id) {
    save_state(id);
    Cell& cell = cells_[id];
    if (cell.saved_value) {
      return;
    }
    values_.make_room();
    const CellType& type = cells_.type(id);
    const SizedCell size = type.sized ? static_cast<SizedCell&>(cell) : SizedCell{};
    values_.push_back(
        {id, size.dropped, size.bytes, cell.has_value ? type.take_value(cell) : nullptr});
    cell.saved_value = true;
  }

  // The cell is on the stack, so its state has been saved.
  [[gnu::noinline]] void save_run(Id id) {
    if (Cell& cell = cells_[id]; !cell.saved_run) {
      runs_.make_room();
      runs_.push_back({id, edges_.copy_reads(id), diagnostics_.of(id)});
      cell.saved_run = true;
    }
  }

  bool has_saved_value(Id id) const {
    for (std::size_t i = levels_.back().values; i != values_.size(); ++i) {
      if (values_[i].id == id) {
        return true;
      }
    }
    return false;
  }

  // These two come before and after a cell is added, and need no open scenario.

  void will_add() {
    if (is_open()) [[unlikely]] {
      added_.make_room();
    }
  }

  void added(Filing filing) noexcept {
    if (is_open()) [[unlikely]] {
      added_.push_back(filing);
    }
  }

  // Undoes the innermost scenario. `put_back` gives a cell its old state. `lost` is told of each
  // cell whose value threw while it was moved back, now or in a scenario inside it, and `remove` of
  // each that the scenario added.
  template <class Lost, class Remove>
  void close(void (*put_back)(Cell&, State), Lost&& lost, Remove&& remove) noexcept {
    const Level level = levels_.back();
    const bool is_deep = levels_.size() >= Cell::deepest;
    levels_.pop_back();
    undo(states_, level.states, [&](const OldState& old) {
      Cell& cell = cells_[old.id];
      edges_.unpark(old.id, cell);
      put_back(cell, old.state);
      cell.caught = old.caught;
      cell.emits = old.emits;
      cell.saved_level = (is_deep ? restore_deep_level(old) : old.level) & Cell::deepest;
      cell.saved_value = old.saved_value;
      cell.saved_run = old.saved_run;
    });
    undo(runs_, level.runs, [&](OldRun& old) {
      edges_.restore_reads(old.id, old.reads);
      diagnostics_.set(old.id, old.diagnostics);
    });
    for (std::size_t i = values_.size(); i-- != level.values;) {
      values_[i].lost = values_[i].lost || !restore(values_[i]);
    }
    undo(added_, level.added, remove);
    pass_on_losses(level.values, lost);
  }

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

  void add_state(Id id, Cell& cell, Id from, Id to) {
    states_.push_back(
        {id, from, cell.state(), cell.caught, cell.emits, cell.saved_value, cell.saved_run});
    cell.saved_level = to & Cell::deepest;
    cell.saved_value = cell.saved_run = false;
  }

  [[gnu::noinline]] void save_deep_state(Id id, Cell& cell, Id level) {
    const Id from = cell.saved_level == Cell::deepest ? *deep_levels_.find(id) : cell.saved_level;
    if (from != level) {
      states_.make_room();
      deep_levels_.set(id, level);
      add_state(id, cell, from, Cell::deepest);
    }
  }

  // Returns what the cell itself is to record.
  [[gnu::noinline]] Id restore_deep_level(const OldState& old) noexcept {
    old.level >= Cell::deepest ? deep_levels_.set(old.id, old.level) : deep_levels_.erase(old.id);
    return std::min(old.level, Cell::deepest);
  }

  template <class T, class Undo>
  static void undo(Buffer<T>& list, std::size_t first, Undo&& undo_one) {
    for (; list.size() > first; list.pop_back()) {
      undo_one(list.back());
    }
  }

  // The scenario around takes over the record of a lost value, because it too will put back states
  // that rest on that value.
  template <class Lost>
  void pass_on_losses(std::size_t first, Lost& lost) noexcept {
    std::size_t kept = first;
    for (std::size_t i = first; i != values_.size(); ++i) {
      const Cell& cell = cells_[values_[i].id];
      if (values_[i].lost && cell.state() != State::vacant && !cell.has_value) {
        lost(values_[i].id);
        values_[kept++] = values_[i];
      }
    }
    values_.truncate(is_open() ? kept : first);
  }

  bool restore(const OldValue& old) noexcept {
    const CellType& type = cells_.type(old.id);
    Cell& cell = cells_[old.id];
    if (type.sized) {
      budget_.remove(old.id);
      static_cast<SizedCell&>(cell).dropped = old.dropped;
    }
    type.drop_value(cell);
    if (old.box == nullptr) {
      return true;
    }
    if (!type.put_value(cell, old.box)) {
      return false;
    }
    if (type.sized) {
      budget_.add(old.id, old.bytes);
    }
    return true;
  }

  Cells& cells_;
  Edges& edges_;
  Budget& budget_;
  Diagnostics& diagnostics_;
  Serial serials_ = 0;
  Buffer<Level> levels_;
  Buffer<OldState> states_;
  Buffer<OldValue> values_;
  Buffer<OldRun> runs_;
  Buffer<Filing> added_;
  CellMap<Id> deep_levels_;  // of the cells whose `saved_level` is too small to say
};

}  // namespace pleach::detail
