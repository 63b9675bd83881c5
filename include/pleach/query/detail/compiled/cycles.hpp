#pragma once

#include <pleach/query/cycles.hpp>

#include <pleach/query/detail/cycles/fixed_points.hpp>

namespace pleach::detail {

PLEACH_DETAIL_DEFINE void attach_solver(Worker& worker) { worker.solver = new FixedPoints{worker}; }

PLEACH_DETAIL_DEFINE bool takes_fallback(Worker& worker, const Cell& cell) {
  const Locked locked{worker.graph.entrance};
  return is_provisional(cell) && static_cast<FixedPoints*>(worker.solver)->takes_fallback();
}

PLEACH_DETAIL_DEFINE int begin_widening(Worker& worker, const Cell& cell) {
  const Locked locked{worker.graph.entrance};
  return is_provisional(cell) ? static_cast<FixedPoints*>(worker.solver)->begin_widening() : 0;
}

}  // namespace pleach::detail
