// The points of a worker's loop at which features attach, with what they keep for that worker. One
// that is not in use costs a predictable branch.
#pragma once

#include <pleach/query/detail/features/emissions.hpp>
#include <pleach/query/detail/features/loans.hpp>
#include <pleach/query/detail/graph/graph.hpp>
#include <pleach/query/detail/run/frames.hpp>

namespace pleach::detail {

// Each of these is about the top frame.
class Hooks {
 public:
  Hooks(QueryGraph& graph, Frames& frames) : loans{graph.budget}, graph_{graph}, frames_{frames} {}

  Loans loans;
  Emissions emissions;
  Id first_asker = 0;  // of the lowest frame, if that is a task for another worker's query

  bool hears_of_starts() const { return graph_.observer != nullptr || !graph_.watchers.empty(); }

  Id asker() const { return frames_.size() > 1 ? frames_[frames_.size() - 2].cell : first_asker; }

  // Its query is about to run.
  void starting() {
    const Id id = frames_.top().cell;
    if (graph_.observer != nullptr) {
      graph_.observer->started(id, asker());
    }
    for (Watcher* each = graph_.watchers.first(); each != nullptr; each = each->next()) {
      each->started(id, asker());
    }
  }

  // It has returned or thrown, and what it read is to be kept. How far a query on a cycle gets
  // depends on who was asked first, so that emits nothing.
  [[gnu::always_inline]] void record(Reads reads, bool is_on_cycle) {
    if (emissions.has(frames_.size()) && !is_on_cycle) [[unlikely]] {
      record_emitting(reads);
    } else {
      graph_.record_run(frames_.top().cell, reads);
    }
  }

  // It has a new value that reports its size. The frame below needs that even if it is only
  // re-checking, because it is now dirty.
  void stored(std::size_t bytes) noexcept {
    leaving();
    loans.lend(frames_.top().cell, frames_.size() - 1);
    graph_.budget.add(frames_.top().cell, bytes);
  }

  // Its run is over, however that went.
  void ended() noexcept {
    for (Watcher* each = graph_.watchers.first(); each != nullptr; each = each->next()) {
      each->ended(frames_.top().cell);
    }
    emissions.end(frames_.size());
    leaving();
  }

  // It is done with the values that it read.
  void leaving() noexcept {
    if (!loans.empty()) [[unlikely]] {
      loans.end(frames_.size());
    }
  }

  // A fatal error has ended all frames. One that never ran has not had its own `leaving`.
  void abandoned() noexcept { loans.end(1); }

 private:
  [[gnu::noinline]] void record_emitting(Reads reads) {
    const Id id = frames_.top().cell;
    const Emitted* emitted = emissions.last();
    if (const Id twin = graph_.keeper != nullptr ? graph_.keeper->stand_in(id, *emitted) : 0) {
      frames_.note_read(twin);
      reads = frames_.distinct_reads();
      emitted = nullptr;
    }
    graph_.record_run(id, reads, emitted);
  }

  QueryGraph& graph_;
  Frames& frames_;
};

}  // namespace pleach::detail
