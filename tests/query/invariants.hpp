// Checks what the headers under query/detail say is always so, by looking at all of an engine.
#pragma once

#include <pleach/query.hpp>
#include <pleach/query/detail/features/diagnostics.hpp>

#include <map>

namespace pleach::test {

// Throws `std::logic_error` unless an engine that runs nothing is in order.
void check_invariants(const World& world);

// The same from within a query, for what holds meanwhile. It aborts, since a query could catch.
void check_invariants(Query& q) noexcept;

// Makes marking park each stale reader that it meets, as it does only in large engines.
void park_eagerly(Engine& engine);

// Whether a cycle has passed through a query that has an `OnCycle`.
bool has_met_cycle(const Engine& engine);

// Unlike `Engine::size`, this counts the hidden ones.
std::size_t count_cells(const Engine& engine);

// What the end of a scenario must put back. Take it just after opening one.
class Snapshot {
 public:
  explicit Snapshot(const World& world);

  // Throws `std::logic_error` unless each cell is as it was, and any other is blank. The budget may
  // have dropped a value meanwhile, and with `may_lose`, one may have thrown as it was moved back.
  void check_restored(const World& world, bool may_lose = false) const;

 private:
  struct Picture {
    detail::State state;
    bool caught, emits;
    std::vector<detail::Id> reads;
    detail::Diagnostics::List diagnostics;
    bool has_value, dropped;
    std::size_t bytes;
  };

  std::map<detail::Id, Picture> cells_;
};

}  // namespace pleach::test
