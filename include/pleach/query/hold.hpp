#pragma once

#include <pleach/query/detail/run/worker.hpp>

namespace pleach {

class Engine;

/// While it lasts, neither the byte budget nor a collection drops the value of one query: the value
/// that it has, or any that it gets later. `Engine::hold` makes one, and the engine must outlive
/// it.
class Hold {
 public:
  /// Holds nothing.
  Hold() = default;
  Hold(Hold&& other) noexcept : worker_{std::exchange(other.worker_, nullptr)}, id_{other.id_} {}

  Hold& operator=(Hold other) noexcept {
    std::swap(worker_, other.worker_);
    std::swap(id_, other.id_);
    return *this;
  }

  ~Hold() {
    if (worker_ != nullptr) {
      const detail::WaitingTurn turn{worker_->turns};
      worker_->graph.budget.release(id_);
    }
  }

  /// Whether the value is there and no write has put it in doubt, so that a `get` would only copy
  /// it. Runs no query. Throws `Error` while one runs.
  bool ready() const {
    if (worker_ == nullptr) {
      return false;
    }
    const detail::Turn turn{worker_->turns, "ready"};
    worker_->take_in_writes();
    return worker_->graph.cells[id_].is_ready();
  }

 private:
  friend Engine;
  Hold(detail::Worker& worker, detail::Id id) : worker_{&worker}, id_{id} {
    worker.graph.budget.hold(id);
  }

  detail::Worker* worker_ = nullptr;
  detail::Id id_ = 0;
};

}  // namespace pleach
