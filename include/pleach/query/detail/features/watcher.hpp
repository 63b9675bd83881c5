// How the tools outside the engine hear of its work.
#pragma once

#include <pleach/query/detail/cell.hpp>

namespace pleach::detail {

// What came of looking for a query's result in the stores.
enum class Search : std::uint8_t { restored, absent, outdated, unreadable };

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

  // It has been restored, or else has just started. `changed` is the read that outdated its entry.
  virtual void searched(Id /*query*/, Id /*asker*/, Search /*outcome*/, Id /*changed*/) {}

  // A query is about to be made suspect or dirty.
  virtual void staled(Id /*query*/) {}

  // `reader` must run again, because `source` has changed.
  virtual void dirtied(Id /*reader*/, Id /*source*/) {}

  // A query fails without running, because re-checking its read of `source` has met a cycle.
  virtual void cut_short(Id /*query*/, Id /*source*/) {}

  // The innermost scenario is about to be undone.
  virtual void closing(Serial /*scenario*/) noexcept {}

  // The cell is gone, and its id may be reused.
  virtual void forgotten(Id /*cell*/) noexcept {}

  Watcher* next() const { return next_; }

 private:
  friend class Watchers;
  Watcher* next_ = nullptr;
};

// They are linked through themselves, in the order added.
class Watchers {
 public:
  bool empty() const { return first_ == nullptr; }
  Watcher* first() const { return first_; }

  void add(Watcher& added) noexcept {
    added.next_ = nullptr;
    *link_to(nullptr) = &added;
  }

  // It need not be among them.
  void remove(const Watcher& leaving) noexcept {
    if (Watcher** const link = link_to(&leaving); *link != nullptr) {
      *link = leaving.next_;
    }
  }

 private:
  Watcher** link_to(const Watcher* wanted) noexcept {
    Watcher** link = &first_;
    while (*link != nullptr && *link != wanted) {
      link = &(*link)->next_;
    }
    return link;
  }

  Watcher* first_ = nullptr;
};

}  // namespace pleach::detail
