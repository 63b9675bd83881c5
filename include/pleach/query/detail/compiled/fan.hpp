#pragma once

#include <pleach/query/detail/fan.hpp>

#include <pleach/query/detail/run/worker.hpp>

namespace pleach::detail {

// Its key is the fan's first cell. A run that opens two fans with one first cell thus has edges to
// the fork and join of only one, and the other is re-checked in order.
template <Purpose Which>
struct FanEnd : Signature<Cell, bool, Id> {
  static std::string name() { return "get_all"; }
  static constexpr CellType type = hidden_type(Which, name, type_id<FanEnd>);
};

PLEACH_DETAIL_DEFINE Id open_fan(Worker& worker, const std::vector<Place>& places) {
  if (places.size() < 2) {
    return 0;
  }
  Id join = 0;
  if (!worker.frames.empty()) {
    using Fork = FanEnd<Purpose::fork>;
    using Join = FanEnd<Purpose::join>;
    const Id fork = Fork::locate<IfAbsent::add>(worker, Fork::type, places[0].id).id;
    join = Join::locate<IfAbsent::add>(worker, Join::type, places[0].id).id;
    note_read(worker, fork);
  }
  if (worker.graph.keeper != nullptr) {
    worker.graph.keeper->will_read(places.data(), places.data() + places.size());
  }
  if (worker.sharing != nullptr) {
    worker.sharing->offer(places.data(), places.data() + places.size());
  }
  return join;
}

PLEACH_DETAIL_DEFINE void close_fan(Worker& worker, Id join) noexcept {
  if (worker.sharing != nullptr) {
    worker.sharing->withdraw();
  }
  try {
    join != 0 ? note_read(worker, join) : void();
  } catch (...) {
    doom_all(worker);
  }
}

}  // namespace pleach::detail
