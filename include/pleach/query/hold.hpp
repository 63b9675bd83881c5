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
  Hold(Hold&& other) noexcept : runtime_{std::exchange(other.runtime_, nullptr)}, id_{other.id_} {}

  Hold& operator=(Hold other) noexcept {
    std::swap(runtime_, other.runtime_);
    std::swap(id_, other.id_);
    return *this;
  }

  ~Hold() {
    if (runtime_ != nullptr) {
      const detail::WaitingTurn turn{runtime_->turns};
      runtime_->budget.release(id_);
    }
  }

  /// Whether the value is there and no write has put it in doubt, so that a `get` would only copy
  /// it. Runs no query. Throws `Error` while one runs.
  bool ready() const {
    if (runtime_ == nullptr) {
      return false;
    }
    const detail::Turn turn{runtime_->turns, "ready"};
    runtime_->marks.spread();
    return runtime_->cells[id_].is_ready();
  }

 private:
  friend Engine;
  Hold(detail::Runtime& runtime, detail::Id id) : runtime_{&runtime}, id_{id} {
    runtime.budget.hold(id);
  }

  detail::Runtime* runtime_ = nullptr;
  detail::Id id_ = 0;
};

}  // namespace pleach
