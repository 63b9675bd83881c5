#pragma once

#include <pleach/query/detail/features/journal.hpp>

namespace pleach::detail {

PLEACH_DETAIL_DEFINE Journal::Journal(QueryGraph& graph) : graph_{graph} {}

PLEACH_DETAIL_DEFINE Journal& Journal::of(QueryGraph& graph) {
  struct Attached final : Journal {
    explicit Attached(QueryGraph& given) : Journal{given} {}

    void on_state(Id id) override { save_state(id); }
    const void* on_value(Id id) override { return save_value(id); }
    void on_run(Id id) override { save_run(id); }
    void before_add() override { make_room(added_); }
    void after_add(Filing filing) noexcept override { added_.push_back(filing); }
    void on_close(Serial serial) noexcept override { close(serial); }
    void on_collect() override { shrink(); }
  };
  if (graph.scenarios.recorder == nullptr) {
    graph.scenarios.recorder = new Attached{graph};
  }
  return static_cast<Journal&>(*graph.scenarios.recorder);
}

PLEACH_DETAIL_DEFINE Serial Journal::open() {
  levels_.push_back({++serials_, states_.size(), values_.size(), runs_.size(), added_.size()});
  return graph_.scenarios.innermost = serials_;
}

PLEACH_DETAIL_DEFINE void Journal::close(Serial serial) noexcept {
  if (!is_open(serial)) {
    return;
  }
  while (graph_.scenarios.innermost >= serial) {
    graph_.marks.clear_queue();
    for (Watcher* each = graph_.watchers.first(); each != nullptr; each = each->next()) {
      each->closing(graph_.scenarios.innermost);
    }
    undo_innermost();
  }
}

PLEACH_DETAIL_DEFINE void Journal::shrink() {
  give_back_room(states_);
  give_back_room(values_);
  give_back_room(runs_);
  give_back_room(added_);
  deep_levels_.shrink();
}

PLEACH_DETAIL_DEFINE void Journal::save_state(Id id) {
  Cell& cell = graph_.cells[id];
  if (const auto level = static_cast<Id>(levels_.size()); level >= Cell::deepest) [[unlikely]] {
    save_deep_state(id, cell, level);
  } else if (cell.saved_level != level) {
    add_state(id, cell, cell.saved_level, level);
  }
}

PLEACH_DETAIL_DEFINE const void* Journal::save_value(Id id) {
  save_state(id);
  Cell& cell = graph_.cells[id];
  if (cell.saved_value) {
    return nullptr;
  }
  make_room(values_);
  const CellType& type = graph_.cells.type(id);
  const SizedCell size = type.sized ? static_cast<SizedCell&>(cell) : SizedCell{};
  values_.push_back(
      {id, size.dropped, size.bytes, cell.has_value() ? type.take_value(cell) : nullptr});
  cell.saved_value = true;
  return values_.back().box;
}

PLEACH_DETAIL_DEFINE void Journal::save_run(Id id) {
  if (Cell& cell = graph_.cells[id]; !cell.saved_run) {
    make_room(runs_);
    runs_.push_back({id, graph_.edges.copy_reads(id), graph_.diagnostics.of(id)});
    cell.saved_run = true;
  }
}

PLEACH_DETAIL_DEFINE bool Journal::has_saved_value(Id id) const {
  for (std::size_t i = levels_.back().values; i != values_.size(); ++i) {
    if (values_[i].id == id) {
      return true;
    }
  }
  return false;
}

PLEACH_DETAIL_DEFINE void Journal::add_state(Id id, Cell& cell, Id from, Id to) {
  states_.push_back(
      {id, from, cell.state(), cell.caught, cell.emits, cell.saved_value, cell.saved_run});
  cell.saved_level = to & Cell::deepest;
  cell.saved_value = cell.saved_run = false;
}

PLEACH_DETAIL_DEFINE void Journal::save_deep_state(Id id, Cell& cell, Id level) {
  const Id from = cell.saved_level == Cell::deepest ? deep_levels_.find(id) : cell.saved_level;
  if (from != level) {
    make_room(states_);
    deep_levels_.assign(id, level);
    add_state(id, cell, from, Cell::deepest);
  }
}

PLEACH_DETAIL_DEFINE void Journal::undo_innermost() noexcept {
  const Level level = levels_.back();
  const bool is_deep = levels_.size() >= Cell::deepest;
  levels_.pop_back();
  graph_.scenarios.innermost = levels_.empty() ? 0 : levels_.back().serial;
  for (; states_.size() > level.states; states_.pop_back()) {
    restore_state(states_.back(), is_deep);
  }
  for (; runs_.size() > level.runs; runs_.pop_back()) {
    const OldRun& old = runs_.back();
    graph_.edges.restore_reads(old.id, old.reads);
    graph_.diagnostics.set(old.id, old.diagnostics.get());
  }
  for (std::size_t i = values_.size(); i-- != level.values;) {
    values_[i].lost = values_[i].lost || !restore_value(values_[i]);
  }
  for (; added_.size() > level.added; added_.pop_back()) {
    if (const Filing& added = added_.back(); !graph_.budget.is_held(added.id)) {
      graph_.cells.unfile(added);
      graph_.remove(added.id);
    }
  }
  pass_on_losses(level.values);
}

PLEACH_DETAIL_DEFINE void Journal::restore_state(const OldState& old, bool is_deep) noexcept {
  Cell& cell = graph_.cells[old.id];
  graph_.edges.unpark(old.id, cell);
  States::restore(cell, old.state);
  cell.caught = old.caught;
  cell.emits = old.emits;
  cell.saved_level = old.level & Cell::deepest;
  cell.saved_value = old.saved_value;
  cell.saved_run = old.saved_run;
  if (is_deep) [[unlikely]] {
    deep_levels_.assign(old.id, old.level >= Cell::deepest ? old.level : 0);
    cell.saved_level = std::min(old.level, Cell::deepest) & Cell::deepest;
  }
}

// Returns false if the value threw as it was moved back.
PLEACH_DETAIL_DEFINE bool Journal::restore_value(const OldValue& old) noexcept {
  const CellType& type = graph_.cells.type(old.id);
  Cell& cell = graph_.cells[old.id];
  if (type.sized) {
    graph_.budget.remove(old.id);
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
    graph_.budget.add(old.id, old.bytes);
  }
  return true;
}

// A query without its value runs when it is asked for, but to an input the loss is a write. The
// scenario around takes over the record of it, because that too will put back states that rest on
// the value.
PLEACH_DETAIL_DEFINE void Journal::pass_on_losses(std::size_t first) noexcept {
  std::size_t kept = first;
  for (std::size_t i = first; i != values_.size(); ++i) {
    const Id id = values_[i].id;
    Cell& cell = graph_.cells[id];
    if (values_[i].lost && cell.state() != State::vacant && !cell.has_value()) {
      if (graph_.cells.type(id).is_input()) {
        graph_.marks.queue(id, cell);
      }
      values_[kept++] = values_[i];
    }
  }
  const auto count = static_cast<std::ptrdiff_t>(levels_.empty() ? first : kept);
  values_.erase(values_.begin() + count, values_.end());
}

}  // namespace pleach::detail
