// What an engine knows of its stored results, behind virtual functions so that only a program that
// has them links them. src/persist/results/keeper.cpp says how they work. With threads, the
// engine's lock is held unless a comment says otherwise.
#pragma once

#include <pleach/query/detail/emitted.hpp>
#include <pleach/query/detail/features/watcher.hpp>

namespace pleach::detail {

class Keeper : public Watcher {
 public:
  // The table whose `run` is to stand for the query's own, or null. Nobody counts or hears of such
  // a run, unless it calls `Worker::really_start`.
  virtual const CellType* take_over(Id query) noexcept = 0;

  virtual void will_write(Id input) noexcept = 0;

  // Without the lock: these queries are about to be read.
  virtual void will_read(const Place* first, const Place* last) = 0;

  // A run has emitted these. Returns the cell that has them already, which it is to read, or 0.
  virtual Id stand_in(Id query, const Emitted& last) = 0;

  // The frame at `depth` is on a cycle, with those from `lowest` up. It may make the get start
  // over.
  virtual void on_cycle(Worker& worker, std::size_t depth, std::size_t lowest) = 0;

  // A cycle has settled. Its members are the clean readers of this knot.
  virtual void solved(Id knot) = 0;

  virtual void collected() noexcept = 0;

  // For an audit: whether a query's result is from a store, and bytes that stand for the value and
  // diagnostics of such a query.
  virtual bool is_restored(Id query) const = 0;
  virtual std::string outcome(Id query) = 0;
};

}  // namespace pleach::detail
