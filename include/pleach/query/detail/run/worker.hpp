// One thread's work on an engine's graph, and the loop that settles a cell: re-checking and
// running.
//
// Writes have marked cells dirty or suspect (marks.hpp). A suspect cell is re-checked by bringing
// what it read up to date, in the order read; when one of those changes it makes the cell dirty,
// and the check stops there, because the later reads may no longer happen. So there are no revision
// numbers, and a cell runs only when something that it read has changed. failures.hpp says what
// becomes of exceptions and cycles.
//
// Features attach in graph.hpp, to the changes that the loop makes, and in hooks.hpp, to its
// frames. Only the solver of cycles (solver.hpp), threads (sharing.hpp) and stored results
// (features/keeper.hpp) take over any steps.
#pragma once

#include <pleach/query/detail/run/failures.hpp>
#include <pleach/query/detail/run/hooks.hpp>
#include <pleach/query/detail/run/solver.hpp>
#include <pleach/query/detail/run/stacks.hpp>
#include <pleach/query/detail/run/stop.hpp>
#include <pleach/query/detail/run/turn.hpp>

namespace pleach::detail {

class Worker {
 public:
  Worker(QueryGraph& shared, Query& query) : graph{shared}, query_{query} {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { delete solver; }

  QueryGraph& graph;
  Frames frames{graph.cells, graph.entrance};
  Failures failures{graph, frames};
  Hooks hooks{graph, frames};
  Turns turns{graph.cells, frames};
  Stop stop;
  Counters counters;
  Solver* solver = nullptr;    // owned; from the first cycle through a query that has an `OnCycle`
  Sharing* sharing = nullptr;  // if it is one of those that a `Threads` makes
  bool starts_over = false;    // The fatal error is only to unwind the get, which then tries again.

  // Marks all that the writes so far have reached.
  void take_in_writes() { graph.marks.spread(counters); }

  // The outermost get. It returns with the cell holding its value, or throws.
  void get(Id id, Cell& cell) {
    cell.needed = true;
    take_in_writes();
    if (cell.is_ready()) {
      ++counters.hits;
      return;
    }
    do {
      const Outermost outermost{*this};
      const bool has_value = demand(id, cell);
      if (stop.was_put_off()) [[unlikely]] {
        failures.cancel();
      }
      if ((!has_value || failures.is_fatal()) && !starts_over) {
        failures.leave(id);
      }
    } while (starts_over);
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
    if (cell.is_ready()) {
      cell.note_hit();  // Its edge may not last, in a scenario or a get that is stopped.
      ++counters.hits;
    } else if (sharing != nullptr) [[unlikely]] {
      sharing->read({id, &cell});
    } else if (cell.needed = true; !demand(id, cell)) [[unlikely]] {
      failures.rethrow(id);
    }
  }

  // The running query has returned. This throws if its result may not be kept.
  [[gnu::always_inline]] void end_run() {
    if (failures.is_doomed()) [[unlikely]] {
      failures.rethrow();
    }
    if (sharing != nullptr) [[unlikely]] {
      sharing->end_run();
    } else {
      hooks.record(frames.distinct_reads(), false);
    }
  }

  // Its value is about to be replaced by another.
  template <class Header>
  [[gnu::always_inline]] void will_store(const Header& cell) {
    if (is_provisional(cell)) [[unlikely]] {
      solver->will_store();
    } else {
      graph.will_store(frames.top().cell, cell);
    }
  }

  // Counts the top frame's run, and tells of it. What an observer throws owes nothing to the
  // inputs, so no query may catch it and be cached.
  void really_start() noexcept {
    count_run(frames.top().cell);
    failures.fatal_if_thrown([&] { hooks.starting(); });
  }

  // The frame at `depth` is found to be on a cycle, with those from `lowest` up.
  void note_cycle(std::size_t depth, std::size_t lowest) {
    graph.keeper != nullptr ? graph.keeper->on_cycle(*this, depth, lowest) : void();
  }

  // The error for the top frame's read of the cell at `depth`.
  CycleError cycle_from(std::size_t depth) {
    for (std::size_t each = depth; each != frames.size(); ++each) {
      note_cycle(each, depth);
    }
    return failures.cycle_from(depth);
  }

 private:
  friend Solver;
  friend class Hand;

  class Outermost {
   public:
    explicit Outermost(Worker& worker) : worker_{worker} {
      worker.stacks_.start();
      worker.starts_over = false;
    }
    Outermost(const Outermost&) = delete;
    Outermost& operator=(const Outermost&) = delete;
    ~Outermost() {
      if (worker_.failures.is_fatal()) {
        worker_.abandon();
      }
      worker_.failures.clear();
      worker_.stacks_.finish();
    }

   private:
    Worker& worker_;
  };

  [[gnu::noinline]] void abandon() noexcept {
    if (solver != nullptr) {
      solver->abandon();
    }
    hooks.abandoned();
    if (sharing != nullptr) {
      sharing->abandon();
    }
  }

  bool succeeded(const Cell& cell) const { return !failures.is_doomed() && !cell.failed; }

  // Settles a cell that is not ready, and returns whether it then has its value.
  bool demand(Id id, Cell& cell) noexcept {
    return cell.state() == State::dirty && !cell.active && !cell.failed ? run(id, cell)
                                                                        : revisit(id, cell);
  }

  [[gnu::noinline]] bool revisit(Id id, Cell& cell) noexcept {
    if (sharing != nullptr && sharing->wait_for(id)) [[unlikely]] {
      return !failures.is_doomed() && (cell.is_ready() || demand(id, cell));
    }
    if (cell.active) {
      failures.fatal_if_thrown([&] { close_cycle(id); });
    } else if (cell.state() == State::suspect &&
               !(solver == nullptr && sharing == nullptr ? recheck<false>(id, cell)
                                                         : recheck<true>(id, cell)) &&
               cell.has_value()) {
      counters.hits += static_cast<std::uint64_t>(!failures.is_doomed());
    } else if (succeeded(cell) && (cell.state() == State::dirty || !cell.has_value()) &&
               (solver == nullptr || cell.state() != State::clean || !solver->repeat(id))) {
      return run(id, cell);
    }
    return succeeded(cell);
  }

  // The top frame has asked for an active cell.
  [[gnu::noinline]] void close_cycle(Id id) {
    std::size_t depth = frames.size();
    while (solver == nullptr) {
      const Id member = frames[--depth].cell;
      if (const CycleRules* const rules = graph.cells.type(member).on_cycle) {
        rules->attach_solver(*this);
        sharing != nullptr ? sharing->share_solver() : void();
      } else if (member == id) {
        return failures.doom_from(depth, std::make_exception_ptr(cycle_from(depth)));
      }
    }
    solver->close_cycle(id);
  }

  // Settles a suspect cell, with an explicit stack, and returns whether it had to run. Knots
  // that are tied meanwhile are clean, so a loop that starts with no solver need look for none.
  template <bool MeetsHidden>
  bool recheck(Id root, Cell& root_cell) noexcept {
    const Cells& cells = graph.cells;
    const Edges& edges = graph.edges;
    const auto is_knot = [&](Id id) { return MeetsHidden && cells.type(id).is_knot(); };
    const std::size_t base = frames.size();
    bool ran = false;
    for (start_recheck<MeetsHidden>(root, root_cell); frames.size() > base;) {
      MeetsHidden&& sharing != nullptr ? sharing->let_others_in() : void();
      Frame& frame = frames.top();
      const Id id = frame.cell;
      Cell& cell = cells[id];
      const auto unread = [&]() -> Id& {
        return frame.edge == 0 ? cell.reads : edges[frame.edge].next_read;
      };
      if (must_stop() || failures.is_doomed()) [[unlikely]] {
        cut_short(id, cell, unread());
      } else if (cell.state() != State::suspect) {
        pop(cell);
        if (!MeetsHidden || cell.state() != State::clean) {
          ran = id == root;
          is_knot(id) ? solver->untie(id) : void(run(id, cell));
        }
      } else if (const Id next = unread(); next == 0) {
        if (is_knot(id)) [[unlikely]] {
          solver->confirm(id);
        } else {
          graph.confirm(id, cell);
          pop(cell);
        }
      } else if (!MeetsHidden || sharing == nullptr || sharing->may_recheck(next)) {
        frame.edge = next;
        const Edge& edge = edges[next];
        if (edge.next_read != 0) {
          __builtin_prefetch(&cells[edges[edge.next_read].source]);
        }
        if (Cell& read = cells[edge.source]; read.active) {
          graph.states.outdate(id, cell);  // Running it finds the cycle.
        } else if (read.state() == State::suspect) {
          start_recheck<MeetsHidden>(edge.source, read);
          is_knot(edge.source) ? solver->enter(edge.source, id) : void();
        } else if (read.state() == State::dirty) {
          is_knot(edge.source) ? solver->untie(edge.source) : void(run(edge.source, read));
        }
      }
    }
    return ran;
  }

  template <bool MayShare>
  [[gnu::always_inline]] void start_recheck(Id id, Cell& cell) noexcept {
    ++counters.rechecks;
    if (push(id, cell, 0) && MayShare && sharing != nullptr) {
      failures.fatal_if_thrown([&] { sharing->claim(); });
    }
  }

  // A cell that is doomed by a cycle while it is re-checked ends as if it had run up to there.
  [[gnu::noinline]] void cut_short(Id id, Cell& cell, Id& unread) noexcept {
    failures.fatal_if_thrown([&] { graph.record_part(id, frames.top().edge, unread); });
    fail(id);
    is_provisional(cell) ? solver->finish() : pop(cell);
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
      if (!is_provisional(cell)) [[likely]] {
        graph.succeed(frames.top().cell, cell);
      }
    } catch (const std::bad_alloc&) {
      ran_out();
    } catch (...) {
      run_failed();
    }
    return finish_run(cell);
  }

  // Returns null if the query cannot start, or has been run on another segment.
  [[gnu::noinline]] const CellType* start_run(Id id, Cell& cell) noexcept {
    if (running_ >= graph.limits.depth || !stacks_.has_room()) [[unlikely]] {
      run_deeper(id, cell);
      return nullptr;
    }
    if (must_stop() || !push(id, cell, cell.reads)) [[unlikely]] {
      return nullptr;
    }
    ++running_;
    if (hooks.hears_of_starts() || sharing != nullptr) [[unlikely]] {
      return announce_start(id, cell);
    }
    count_run(id);
    return &graph.cells.type(id);
  }

  void count_run(Id id) noexcept {
    ++counters.runs;
    ++graph.cells.table_of(id).runs;
  }

  [[gnu::noinline]] bool finish_run(Cell& cell) noexcept {
    --running_;
    if (is_provisional(cell)) [[unlikely]] {
      solver->finish();
    } else {
      hooks.ended();
      pop(cell);
    }
    return succeeded(cell);
  }

  [[gnu::noinline]] void run_deeper(Id id, Cell& cell) noexcept {
    failures.fatal_if_thrown([&] {
      if (running_ >= graph.limits.depth ||
          stacks_.bytes_if_extended() > graph.limits.stack_bytes) {
        if (stop.is_requested()) {
          return failures.cancel();
        }
        throw LimitError{"queries nest " + std::to_string(running_) + " deep at " +
                         graph.cells.describe(id) + ", past the limit on " +
                         (running_ >= graph.limits.depth ? "depth" : "stack_bytes") +
                         "; end the recursion, or raise the limit with set_limits"};
      }
      stacks_.extend([&] { run(id, cell); });
    });
  }

  [[gnu::noinline]] const CellType* announce_start(Id id, Cell& cell) noexcept {
    if (sharing != nullptr) {
      failures.fatal_if_thrown([&] { sharing->claim(); });
    }
    const CellType* type = graph.keeper != nullptr ? graph.keeper->take_over(id) : nullptr;
    if (type == nullptr) {
      type = &graph.cells.type(id);
      really_start();
    }
    if (failures.is_fatal()) {
      finish_run(cell);
      return nullptr;
    }
    sharing != nullptr ? sharing->start_run() : void();
    return type;
  }

  // These two are called while the query's exception is being handled.

  [[gnu::noinline]] void ran_out() noexcept {
    sharing != nullptr ? void(graph.entrance->lock()) : void();
    failures.doom_all();
  }

  [[gnu::noinline]] void run_failed() noexcept {
    sharing != nullptr ? void(graph.entrance->lock()) : void();
    failures.fatal_if_thrown([&] { hooks.record(frames.distinct_reads(), failures.is_doomed()); });
    fail(frames.top().cell);
  }

  // The cell fails with the doom, or else with the exception being handled.
  void fail(Id id) noexcept {
    failures.fatal_if_thrown([&] {
      if (is_provisional(graph.cells[id])) {
        return solver->fail();
      }
      failures.remember(id);
      graph.fail(id, failures.is_doomed());
    });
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
      const Locked locked{graph.entrance};
      failures.cancel();
    }
    return failures.is_fatal();
  }

  [[gnu::always_inline]] bool push(Id id, Cell& cell, Id edge) noexcept {
    try {
      graph.will_settle(id, cell);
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

  Query& query_;
  Stacks stacks_;
  std::size_t running_ = 0;
};

inline void Solver::run(Worker& worker, Place place) noexcept { worker.run(place.id, *place.cell); }

}  // namespace pleach::detail
