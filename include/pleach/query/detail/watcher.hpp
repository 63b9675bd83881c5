// How the tools outside the engine hear of its work.
#pragma once

#include <pleach/query/detail/cells.hpp>

#include <chrono>

namespace pleach::detail {

class Watcher {
 public:
  Watcher() = default;
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  virtual ~Watcher() = default;

  // A query starts. `asker` is the one that runs or is re-checked below it, or 0.
  virtual void started(Id /*query*/, Id /*asker*/) {}

  // It returned or threw. If a watcher threw as it started, the others may not have heard of that.
  virtual void ended(Id /*query*/) noexcept {}

  // `reader` must run again, because `source` has changed.
  virtual void dirtied(Id /*reader*/, Id /*source*/) {}

  // A query fails without running, because re-checking its read of `source` has met a cycle.
  virtual void cut_short(Id /*query*/, Id /*source*/) {}

  // The innermost scenario is about to be undone.
  virtual void closing(std::uint64_t /*serial*/) noexcept {}

  // The cell is gone, and its id may be reused.
  virtual void forgotten(Id /*cell*/) noexcept {}
};

// Adds the time of each run, less that of the runs within it, to its query's table.
class Timer final : public Watcher {
 public:
  explicit Timer(Cells& cells) : cells_{cells} {}

  void started(Id query, Id) override {
    charge();
    running_.push_back(query);
  }

  void ended(Id query) noexcept override {
    if (!running_.empty() && running_.back() == query) {
      charge();
      running_.pop_back();
    }
  }

 private:
  void charge() noexcept {
    const auto before = std::exchange(last_, std::chrono::steady_clock::now());
    if (!running_.empty()) {
      cells_.table_of(running_.back()).time += last_ - before;
    }
  }

  Cells& cells_;
  std::vector<Id> running_;
  std::chrono::steady_clock::time_point last_;
};

}  // namespace pleach::detail
