// How a change reaches the cells that depend on it.
//
// A write only queues its input. The next outermost get marks the input's readers dirty, and all
// that depend on those suspect. From then on, a clean cell has read only clean cells, and a query
// whose value changes makes its suspect readers dirty.
//
// A visit to a reader that is already as stale as it would be made is *idle*. A few cost less than
// parking the reader (edges.hpp), so they are allowed in proportion to the useful work of the last
// round. Beyond that the reader is parked, unless it ends its list, and so writes cost no more for
// all that has gone stale.
#pragma once

#include <pleach/detail/push.hpp>
#include <pleach/query/detail/graph/edges.hpp>
#include <pleach/query/detail/graph/states.hpp>
#include <pleach/query/settings.hpp>

namespace pleach::detail {

class Marks {
 public:
  Marks(Cells& cells, Edges& edges, States states)
      : cells_{cells}, edges_{edges}, states_{states} {}

  // An input is about to change.
  void queue(Id id, Cell& cell) {
    if (cell.readers != 0 && !cell.queued) {
      push(changed_, id);
      cell.queued = true;
    }
  }

  void clear_queue() noexcept {
    for (const Id id : changed_) {
      cells_[id].queued = false;
    }
    changed_.clear();
  }

  // Marks all that the queued inputs reach. If this runs out of memory, the next call starts over
  // and finishes the job.
  void spread(Counters& counters) {
    if (!changed_.empty()) {
      mark_readers(counters);
    }
  }

  // A query's value is about to change.
  [[gnu::always_inline]] void will_change(Id source, const Cell& cell) {
    edges_.for_each_reader(cell, [&](Id id, bool is_last) {
      make_dirty(id, cells_[id], source, is_last);
      return true;
    });
  }

  void shrink() { give_back_room(changed_); }

 private:
  friend struct Invariants;

  [[gnu::noinline]] void mark_readers(Counters& counters) {
    const bool is_heard = states_.is_heard();
    const std::uint64_t work = counters.marks + counters.rechecks + counters.runs;
    idle_in_round_ = patience_ * (work - std::exchange(work_before_, work));
    idle_source_ = 0;
    for (std::size_t i = 0; i != changed_.size(); ++i) {
      const Id source = changed_[i];
      const Cell& cell = cells_[source];
      const bool is_written = cell.queued;
      edges_.for_each_reader(
          cell, [&](Id id, bool is_last) __attribute__((always_inline)) {
            return mark(id, source, is_last, is_written, is_heard, counters);
          });
    }
    clear_queue();
  }

  // Returns whether any later reader of the source may need marking.
  [[gnu::always_inline]] bool mark(Id id, Id source, bool is_last, bool is_written, bool is_heard,
                                   Counters& counters) {
    Cell& reader = cells_[id];
    if (reader.state() == State::clean) {
      push(changed_, id);  // If the next step throws, starting over marks it all the same.
      is_written ? states_.outdate(id, reader, source, is_heard)
                 : states_.doubt(id, reader, is_heard);
      ++counters.marks;
      __builtin_prefetch(&edges_[reader.reads]);  // Its re-check starts there.
    } else if (is_written) {
      make_dirty(id, reader, source, is_last);
    } else if (reader.parked) {
      return false;
    } else if (!is_last) {
      visit_idly(source, id, reader);
    }
    return true;
  }

  // A clean reader, on a cycle or after a retry, has nothing to learn from a run.
  [[gnu::always_inline]] void make_dirty(Id id, Cell& reader, Id source, bool is_last) {
    if (reader.state() == State::suspect) {
      states_.outdate(id, reader, source, states_.is_heard());
    } else if (!is_last) {
      visit_idly(source, id, reader);
    }
  }

  [[gnu::noinline]] void visit_idly(Id source, Id id, const Cell& reader) noexcept {
    if (idle_in_round_ != 0) {
      --idle_in_round_;
      return;
    }
    if (std::exchange(idle_source_, source) != source) {
      idle_in_list_ = 0;
    }
    if (++idle_in_list_ > patience_ && reader.state() != State::clean && !reader.active) {
      edges_.park(id);
    }
  }

  Cells& cells_;
  Edges& edges_;
  States states_;
  std::vector<Id> changed_;  // written inputs, and while marking, the cells marked

  std::uint64_t patience_ = 4;  // idle visits for each unit of work, and in any one list of readers
  std::uint64_t work_before_ = 0;
  std::uint64_t idle_in_round_ = 0;  // still allowed
  std::uint64_t idle_in_list_ = 0;   // made since, to the readers of `idle_source_`
  Id idle_source_ = 0;
};

}  // namespace pleach::detail
