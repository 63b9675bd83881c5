// How a change reaches the cells that depend on it.
//
// A write only queues its input. The next outermost get marks the input's readers dirty, and all
// that depend on those suspect. From then on, a clean cell has read only clean cells, and a query
// whose value changes makes its suspect readers dirty.
#pragma once

#include <pleach/query/detail/journal.hpp>
#include <pleach/query/detail/watcher.hpp>
#include <pleach/query/settings.hpp>

namespace pleach::detail {

class Marks {
 public:
  Marks(Cells& cells, Edges& edges, Journal& journal, Watchers& watchers, Counters& counters)
      : cells_{cells}, edges_{edges}, journal_{journal}, watchers_{watchers}, counters_{counters} {}

  // An input is about to change.
  void queue(Id id, Cell& cell) {
    if (cell.readers != 0 && !cell.queued) {
      changed_.push_back(id);
      cell.queued = true;
    }
  }

  void clear_queue() noexcept {
    for (const Id id : changed_) {
      cells_[id].queued = false;
    }
    changed_.truncate(0);
  }

  // Marks all that the queued inputs reach. If this runs out of memory, the next call starts over
  // and finishes the job.
  void spread() {
    if (!changed_.empty()) {
      mark_readers();
    }
  }

  // A query's value is about to change.
  void will_change(Id source, const Cell& cell) {
    edges_.for_each_reader(cell, [&](Id id) {
      // A clean reader, on a cycle or after a retry, has nothing to learn from this run.
      if (Cell& reader = cells_[id]; reader.state == State::suspect) {
        if (is_watched()) [[unlikely]] {
          announce(id, source);
        }
        reader.state = State::dirty;
      }
    });
  }

  void shrink() { changed_.shrink(); }

 private:
  bool is_watched() const { return journal_.is_open() || !watchers_.empty(); }

  [[gnu::noinline]] void mark_readers() {
    const bool is_heard = is_watched();
    for (std::size_t i = 0; i != changed_.size(); ++i) {
      const Id source = changed_[i];
      const Cell& cell = cells_[source];
      const bool is_written = cell.queued;
      edges_.for_each_reader(cell, [&](Id id) {
        Cell& reader = cells_[id];
        if (is_heard && reader.state != State::dirty) [[unlikely]] {
          announce(id, is_written ? source : 0);
        }
        if (reader.state == State::clean) {
          changed_.push_back(id);
          reader.state = State::suspect;
          ++counters_.marks;
          __builtin_prefetch(&edges_[reader.reads]);  // Its re-check starts there.
        }
        if (is_written) {
          reader.state = State::dirty;
        }
      });
    }
    clear_queue();
  }

  // The state of `reader` is about to change: to dirty, unless `source` is 0.
  [[gnu::noinline]] void announce(Id reader, Id source) {
    if (journal_.is_open()) {
      journal_.save_state(reader);
    }
    for (std::size_t i = 0; source != 0 && i != watchers_.size(); ++i) {
      watchers_[i]->dirtied(reader, source);
    }
  }

  Cells& cells_;
  Edges& edges_;
  Journal& journal_;
  Watchers& watchers_;
  Counters& counters_;
  Buffer<Id> changed_;  // written inputs, and while marking, the cells marked
};

}  // namespace pleach::detail
