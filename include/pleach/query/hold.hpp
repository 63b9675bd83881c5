#pragma once

#include <pleach/query/detail/facade.hpp>

#include <utility>

namespace pleach {

class Engine;

/// While it lasts, neither the byte budget nor a collection drops the value of one query: the value
/// that it has, or any that it gets later. `Engine::hold` makes one, and the engine must outlive
/// it.
class Hold {
 public:
  /// Holds nothing.
  Hold() = default;
  ///@{
  /// Takes over what `other` holds.
  Hold(Hold&& other) noexcept : worker_{std::exchange(other.worker_, nullptr)}, id_{other.id_} {}

  Hold& operator=(Hold other) noexcept {
    std::swap(worker_, other.worker_);
    std::swap(id_, other.id_);
    return *this;
  }
  ///@}

  ~Hold() {
    if (worker_ != nullptr) {
      detail::release_hold(*worker_, id_);
    }
  }

  /// Whether the value is there and no write has put it in doubt, so that a `get` would only copy
  /// it. Runs no query. Throws `Error` while one runs.
  PLEACH_DETAIL_DECLARE bool ready() const;

 private:
  friend Engine;
  Hold(detail::Worker& worker, detail::Id id) : worker_{&worker}, id_{id} {
    detail::add_hold(worker, id);
  }

  detail::Worker* worker_ = nullptr;
  detail::Id id_ = 0;
};

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/query/detail/compiled/hold.hpp>
#endif
