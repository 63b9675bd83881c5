// How the tools outside the engine hear of its work.
#pragma once

#include <pleach/query/detail/graph/cells.hpp>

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

using Watchers = Buffer<Watcher*>;

// Leaves the others in their order.
inline void stop_watching(Watchers& watchers, const Watcher& leaving) noexcept {
  std::size_t kept = 0;
  for (Watcher* const watcher : watchers) {
    if (watcher != &leaving) {
      watchers[kept++] = watcher;
    }
  }
  watchers.truncate(kept);
}

}  // namespace pleach::detail
