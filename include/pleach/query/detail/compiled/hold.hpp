#pragma once

#include <pleach/query/hold.hpp>

#include <pleach/query/detail/run/worker.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE bool Hold::ready() const {
  if (worker_ == nullptr) {
    return false;
  }
  const detail::Visit visit{*worker_, "ready"};
  const detail::Locked locked{worker_->graph.entrance};
  worker_->take_in_writes();
  return worker_->graph.cells[id_].is_ready();
}

}  // namespace pleach
