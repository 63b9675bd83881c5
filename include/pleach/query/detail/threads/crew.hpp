// What the threads of one engine share.
//
// One lock guards the graph. A worker holds it all through the settling loop, and lets go only
// while a query's own code runs, while it waits, and now and then in a long re-check. So the loop
// is the one that a single thread runs, and its invariants hold whenever the lock is free.
//
// A hit takes no lock. That rests on three things:
//  - Writes and all else that makes a ready cell unready wait until no get is under way, and their
//    marks are spread before the next one starts. The budget is the exception, so while there is
//    one, a sized value is held under the lock before it is read.
//  - A cell's value is stored before its status, and a new cell before its entry in an index, each
//    with a release that the reader's load acquires.
//  - No index or list of pages moves while a thread looks in it (seats.hpp).
//
// To link an edge into its source's readers would write to a cell that other threads are reading.
// Only marking needs those links, so a first run leaves them until the entrance is next closed.
#pragma once

#include <pleach/query/detail/finally.hpp>
#include <pleach/query/detail/run/worker.hpp>
#include <pleach/query/detail/threads/seats.hpp>

namespace pleach::detail {

class Waiter;

// An outermost get, with the tasks that work ahead for it.
struct Request {
  Stop stop;                        // These two are set before it has a task.
  std::uint64_t cancellations = 0;  // of all gets, before it began
  std::atomic<bool> is_over = false;
  std::atomic<bool> is_alone = false;  // Its tasks are to stop, and it is to have no more.
  std::uint64_t age = 0;               // from 1, once it has taken the lock
  std::size_t tasks = 0;
  std::size_t lost_frames = 0;  // by its tasks, in deadlocks
  std::exception_ptr fatal;     // what a task met that the plain loop might not meet again
  Bell* bell = nullptr;
};

// Who last gave a cell a frame, and at what depth.
struct Claim {
  std::uint32_t hand = 0;
  std::uint32_t depth = 0;
};

class Crew : public Entrance {
 public:
  Crew(Worker& worker, std::size_t helper_count) : Entrance{helper_count}, engines{worker} {}

  Worker& engines;  // the engine's own worker, which is used while the entrance is closed
  QueryGraph& graph = engines.graph;
  Seats seats;
  std::atomic<std::uint64_t> cancellations = 0;
  std::atomic<bool> has_writes = true;  // whose marks may not have been spread

  SpinningMutex mutex;         // It guards the rest.
  std::vector<Waiter*> hands;  // owned
  std::vector<Claim> claims;   // by cell
  std::vector<Id> unlinked;
  std::vector<Bell*> idle;  // It has room for all helpers.
  std::size_t waiting = 0;  // hands that wait for a cell
  std::uint64_t requests = 0;

  bool lock() noexcept override {
    if (mutex.is_mine()) {
      return false;
    }
    mutex.lock();
    return true;
  }

  void open() noexcept override {
    has_writes.store(true, std::memory_order_relaxed);
    mutex.unlock();
    seats.unbar(visiting);
    turnstile_.unlock();
  }

  Slot claim(Table& table, std::uint32_t key, bool is_numbered) override {
    if (graph.cells.has_room(table, key, is_numbered)) [[likely]] {
      return graph.claim(table, key, is_numbered);
    }
    seats.bar(looking);
    const Finally unbar{[&] { seats.unbar(looking); }};
    return graph.claim(table, key, is_numbered);
  }

  // The usual way marks each cell, which would take its cache line from those that read it.
  Id* drop_repeats(Id* first, Id* last) noexcept override {
    constexpr std::ptrdiff_t few = 64;
    if (last - first > few) {
      const Locked locked{this};
      return detail::drop_repeats(graph.cells, first, last);
    }
    Id* kept = first;
    std::uint64_t seen[4] = {};  // a filter, which spares most of the searches
    for (const Id* read = first; read != last; ++read) {
      const std::uint32_t hash = *read * 0x9e3779b1U >> 24U;
      std::uint64_t& word = seen[hash / 64];
      const std::uint64_t bit = std::uint64_t{1} << hash % 64;
      if ((std::exchange(word, word | bit) & bit) == 0 || std::find(first, kept, *read) == kept) {
        *kept++ = *read;
      }
    }
    return kept;
  }

  std::uint64_t lone_hits() const noexcept override {
    std::uint64_t sum = 0;
    for (const Seat* seat = seats.first(); seat != nullptr; seat = seat->next) {
      sum += seat->lone_hits.load(std::memory_order_relaxed);
    }
    return sum;
  }

  // ThreadSanitizer cannot see the standard library count the owners of an exception, and would
  // take the last one's release for a race with the others. So there, exceptions last as long as
  // this.
  void retire([[maybe_unused]] const std::exception_ptr& error) noexcept {
#if defined(PLEACH_DETAIL_TSAN)
    retired_.push_back(error);
#endif
  }

 protected:
  // A get that finds the entrance closed waits behind whoever closed it.
  void let_in(Seat& seat) {
    if (!seats.try_raise(seat, visiting)) [[unlikely]] {
      const std::lock_guard behind{turnstile_};
      seats.try_raise(seat, visiting);
    }
    if (has_writes.load(std::memory_order_acquire)) [[unlikely]] {
      try {
        const Locked locked{this};
        engines.take_in_writes();
        has_writes.store(false, std::memory_order_release);
      } catch (...) {
        Seats::drop(seat, visiting);
        throw;
      }
    }
  }

  void shut_out() noexcept {
    turnstile_.lock();
    seats.bar(visiting);
    mutex.lock();
    for (const Id id : unlinked) {
      graph.edges.unpark(id, graph.cells[id]);
    }
    unlinked.clear();
  }

 private:
  std::mutex turnstile_;
  std::vector<std::exception_ptr> retired_;
};

}  // namespace pleach::detail
