// The engine's parts, and the algorithm that settles a cell: re-checking and running.
//
// Writes have marked cells dirty or suspect (marks.hpp). A suspect cell is re-checked by bringing
// what it read up to date, in the order read; when one of those changes it makes the cell dirty,
// and the check stops there, because the later reads may no longer happen. So there are no revision
// numbers, and a cell runs only when something that it read has changed. failures.hpp says what
// becomes of exceptions and cycles.
//
// The byte budget takes a cell's value, and leaves its state and edges. So a re-check passes over a
// dropped cell that is clean, and to run that cell again changes nothing for its readers. A dirty
// one has no value to compare with, and counts as changed.
//
// Within a scenario, the journal hears of each change to a cell before it is made. That may throw,
// so it comes before anything that must not be left half done.
//
// One thread at a time uses an engine, so only `turns` is atomic.
#pragma once

#include <pleach/query/detail/graph/marks.hpp>
#include <pleach/query/detail/run/failures.hpp>
#include <pleach/query/detail/run/stacks.hpp>
#include <pleach/query/detail/run/stop.hpp>
#include <pleach/query/detail/run/turn.hpp>

namespace pleach::detail {

class Runtime {
 public:
  explicit Runtime(Query& query) : query_{query} {}

  Cells cells;
  Edges edges{cells};
  Frames frames{cells};
  Failures failures{cells, edges, frames};
  Turns turns{cells, frames};
  Stop stop;
  Counters counters;
  Limits limits;
  Watchers watchers;
  Watcher* observer = nullptr;  // hears only of starts, but of an audit's too
  Budget budget{cells};
  Diagnostics diagnostics{cells, edges};
  Journal journal{cells, edges, budget, diagnostics};
  Marks marks{cells, edges, journal, watchers, counters};

  // Call just before an input's value is replaced or dropped.
  void will_write(Id id, Cell& cell) {
    marks.queue(id, cell);
    save_value(id);
  }

  // The outermost get. It returns with the cell holding its value, or throws.
  void get(Id id, Cell& cell) {
    cell.needed = true;
    marks.spread();
    if (cell.is_ready()) {
      ++counters.hits;
      return;
    }
    const Outermost outermost{*this};
    const bool has_value = demand(id, cell);
    if (stop.was_put_off()) [[unlikely]] {
      failures.cancel();
    }
    if (!has_value || failures.is_fatal()) {
      failures.leave(id);
    }
  }

  // Call before the running query reads anything.
  void before_read() {
    if (!turns.may_read()) [[unlikely]] {
      turns.refuse_read();
    }
    if (must_stop() || failures.is_doomed()) [[unlikely]] {
      failures.rethrow();
    }
  }

  // A get by the running query. It returns with the cell holding its value, or throws.
  void read(Id id, Cell& cell) {
    cell.needed = true;  // Its edge may not last, in a scenario or a get that is stopped.
    if (cell.is_ready()) {
      ++counters.hits;
    } else if (!demand(id, cell)) [[unlikely]] {
      failures.rethrow(id);
    }
  }

  // The running query has returned. This throws if its result may not be kept.
  void end_run() {
    if (failures.is_doomed()) [[unlikely]] {
      failures.rethrow();
    }
    keep_run();
  }

  // The running query's value is about to be replaced. If it is sized, `stored` comes after.
  void will_store(const Cell& cell) {
    marks.will_change(frames.top().cell, cell);
    save_value(frames.top().cell);
  }

  void will_store(const SizedCell& cell) {
    if (!cell.dropped || cell.state != State::clean) {
      marks.will_change(frames.top().cell, cell);
    }
    save_value(frames.top().cell);
    budget.remove(frames.top().cell);
  }

  // The frame below needs the value even if it is only re-checking, because it is now dirty.
  void stored(std::size_t bytes) noexcept {
    end_loans();
    budget.lend(frames.top().cell, frames.size() - 1);
    budget.add(frames.top().cell, bytes);
  }

 private:
  class Outermost {
   public:
    explicit Outermost(Runtime& runtime) : runtime_{runtime} { runtime.stacks_.start(); }
    Outermost(const Outermost&) = delete;
    Outermost& operator=(const Outermost&) = delete;
    ~Outermost() {
      if (runtime_.failures.is_fatal()) {
        runtime_.budget.end_loans(1);  // A frame that never ran has not ended its own.
      }
      runtime_.failures.clear();
      runtime_.stacks_.finish();
    }

   private:
    Runtime& runtime_;
  };

  bool succeeded(const Cell& cell) const { return !failures.is_doomed() && !cell.failed; }

  // Settles a cell that is not ready, and returns whether it then has its value.
  bool demand(Id id, Cell& cell) noexcept {
    return cell.state == State::dirty && !cell.active && !cell.failed ? run(id, cell)
                                                                      : revisit(id, cell);
  }

  [[gnu::noinline]] bool revisit(Id id, Cell& cell) noexcept {
    if (cell.active) {
      failures.doom_cycle(id);
    } else if (cell.state == State::suspect && !recheck(id, cell) && cell.has_value) {
      counters.hits += static_cast<std::uint64_t>(!failures.is_doomed());
    } else if (succeeded(cell) && (cell.state == State::dirty || !cell.has_value)) {
      return run(id, cell);
    }
    return succeeded(cell);
  }

  // Settles a suspect cell, with an explicit stack, and returns whether it had to run.
  bool recheck(Id root, Cell& root_cell) noexcept {
    const std::size_t base = frames.size();
    bool ran = false;
    for (start_recheck(root, root_cell); frames.size() > base;) {
      Frame& frame = frames.top();
      const Id id = frame.cell;
      Cell& cell = cells[id];
      Id& next = frame.edge == 0 ? cell.reads : edges[frame.edge].next_read;
      if (must_stop() || failures.is_doomed()) [[unlikely]] {
        cut_short(id, next);
        pop(cell);
      } else if (cell.state == State::dirty) {
        pop(cell);
        ran = id == root;
        run(id, cell);
      } else if (next == 0) {
        if (diagnostics.in_use()) [[unlikely]] {
          diagnostics.settle(id);
        }
        cell.state = State::clean;
        pop(cell);
      } else {
        frame.edge = next;
        const Edge& edge = edges[next];
        if (edge.next_read != 0) {
          __builtin_prefetch(&cells[edges[edge.next_read].source]);
        }
        if (Cell& read = cells[edge.source]; read.active) {
          cell.state = State::dirty;  // Running it finds the cycle.
        } else if (read.state == State::suspect) {
          start_recheck(edge.source, read);
        } else if (read.state == State::dirty) {
          run(edge.source, read);
        }
      }
    }
    return ran;
  }

  [[gnu::always_inline]] void start_recheck(Id id, Cell& cell) noexcept {
    ++counters.rechecks;
    push(id, cell, 0);
  }

  // A cell that is doomed by a cycle while it is re-checked ends as if it had run up to there.
  [[gnu::noinline]] void cut_short(Id id, Id& unread) noexcept {
    failures.fatal_if_thrown([&] {
      if (journal.is_open()) {
        journal.save_run(id);
      }
      const Id edge = frames.top().edge;
      for (std::size_t i = 0; edge != 0 && i != watchers.size(); ++i) {
        watchers[i]->cut_short(id, edges[edge].source);
      }
      edges.drop_from(unread);
      diagnostics.set(id, {});
    });
    fail(id);
  }

  // Afterwards the cell has a value or a remembered failure, unless the error was fatal. Most of
  // the cost of a deep recursion is in faulting its stack in, so this frame holds next to nothing.
  [[gnu::noinline]] bool run(Id id, Cell& cell) noexcept {
    const CellType* const type = start_run(id, cell);
    if (type == nullptr) [[unlikely]] {
      return succeeded(cell);
    }
    try {
      type->run(cell, query_);
      if (cell.caught && cell.state == State::dirty) [[unlikely]] {
        recovered(cell);
      }
      cell.state = State::clean;
    } catch (const std::bad_alloc&) {
      failures.doom_all();
    } catch (...) {
      run_failed();
    }
    return finish_run(cell);
  }

  // Returns null if the query cannot start, or has been run on another segment.
  [[gnu::noinline]] const CellType* start_run(Id id, Cell& cell) noexcept {
    if (running_ >= limits.depth || !stacks_.has_room()) [[unlikely]] {
      run_deeper(id, cell);
      return nullptr;
    }
    if (must_stop() || !push(id, cell, cell.reads)) [[unlikely]] {
      return nullptr;
    }
    ++running_;
    ++counters.runs;
    ++cells.table_of(id).runs;
    if ((observer != nullptr || !watchers.empty()) && !announce_start(id)) [[unlikely]] {
      finish_run(cell);
      return nullptr;
    }
    return &cells.type(id);
  }

  [[gnu::noinline]] bool finish_run(Cell& cell) noexcept {
    --running_;
    for (Watcher* const watcher : watchers) {
      watcher->ended(frames.top().cell);
    }
    diagnostics.end_run(frames.size());
    end_loans();
    pop(cell);
    return succeeded(cell);
  }

  [[gnu::noinline]] void run_deeper(Id id, Cell& cell) noexcept {
    failures.fatal_if_thrown([&] {
      if (running_ >= limits.depth || stacks_.bytes_if_extended() > limits.stack_bytes) {
        if (stop.is_requested()) {
          return failures.cancel();
        }
        throw LimitError{"queries nest " + std::to_string(running_) + " deep at " +
                         cells.describe(id) + ", past the limit on " +
                         (running_ >= limits.depth ? "depth" : "stack_bytes") +
                         "; end the recursion, or raise the limit with set_limits"};
      }
      stacks_.extend([&] { run(id, cell); });
    });
  }

  // What an observer throws owes nothing to the inputs, so no query may catch it and be cached.
  [[gnu::noinline]] bool announce_start(Id id) noexcept {
    const Id asker = frames.size() > 1 ? frames[frames.size() - 2].cell : 0;
    failures.fatal_if_thrown([&] {
      if (observer != nullptr) {
        observer->started(id, asker);
      }
      for (Watcher* const watcher : watchers) {
        watcher->started(id, asker);
      }
    });
    return !failures.is_fatal();
  }

  // Whatever the value, it is news to a reader that cached the failure.
  [[gnu::noinline]] void recovered(Cell& cell) {
    marks.will_change(frames.top().cell, cell);
    cell.caught = false;
  }

  // Called while the query's exception is being handled.
  [[gnu::noinline]] void run_failed() noexcept {
    failures.fatal_if_thrown([&] { keep_run(); });
    fail(frames.top().cell);
  }

  // The cell fails with the doom, or else with the exception being handled.
  void fail(Id id) noexcept {
    Cell& cell = cells[id];
    failures.fatal_if_thrown([&] {
      failures.remember(id);
      if (cell.state != State::clean) {
        marks.will_change(id, cell);
      }
      save_value(id);
    });
    if (failures.is_fatal()) {
      return;
    }
    // What a cycle's member read is not settled yet.
    cell.emits = cell.emits || failures.is_doomed();
    if (cells.type(id).sized) {
      budget.remove(id);
    }
    cells.type(id).drop_value(cell);
    cell.state = State::clean;
    cell.failed = cell.caught = true;
  }

  // Records what the running query has read and emitted.
  void keep_run() {
    if (journal.is_open() || diagnostics.in_use()) [[unlikely]] {
      keep_whole_run();
    } else {
      edges.set_reads(frames.top().cell, frames.distinct_reads());
    }
  }

  // How far a query on a cycle gets depends on who was asked first, so it emits nothing.
  [[gnu::noinline]] void keep_whole_run() {
    const Id id = frames.top().cell;
    const Reads reads = frames.distinct_reads();
    const auto emitted =
        failures.is_doomed() ? Diagnostics::List{} : diagnostics.emitted(frames.size());
    if (journal.is_open() && (emitted || diagnostics.of(id) || !edges.reads_are(id, reads))) {
      journal.save_run(id);
    }
    diagnostics.set(id, emitted);
    edges.set_reads(id, reads);
    if (diagnostics.in_use()) {
      diagnostics.settle(id);
    }
  }

  // Whether the get has been asked to stop, which is then a fatal error.
  bool must_stop() noexcept {
    if (stop.is_requested()) [[unlikely]] {
      return heed_stop();
    }
    return false;
  }

  [[gnu::noinline]] bool heed_stop() noexcept {
    if (!stop.put_off(running_)) {
      failures.cancel();
    }
    return failures.is_fatal();
  }

  [[gnu::always_inline]] bool push(Id id, Cell& cell, Id edge) noexcept {
    try {
      if (journal.is_open()) [[unlikely]] {
        journal.save_state(id);
      }
      edges.unpark(id, cell);
      frames.push(id, cell, edge);
      return true;
    } catch (...) {
      failures.doom_all();
      return false;
    }
  }

  void pop(Cell& cell) noexcept {
    frames.pop(cell);
    failures.popped();
  }

  void save_value(Id id) {
    if (journal.is_open()) [[unlikely]] {
      journal.save_value(id);
    }
  }

  // The top frame is done with the values that it read.
  void end_loans() noexcept {
    if (budget.has_loans()) [[unlikely]] {
      budget.end_loans(frames.size());
    }
  }

  Query& query_;
  Stacks stacks_;
  std::size_t running_ = 0;
};

}  // namespace pleach::detail
