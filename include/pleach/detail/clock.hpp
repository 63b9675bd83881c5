#pragma once

#include <pleach/detail/config.hpp>

#include <cstdint>
// It brings the steady clock of its timed waits, and compiles far sooner than all of <chrono>.
#include <mutex>

namespace pleach::detail {

inline std::int64_t steady_nanoseconds() noexcept {
  return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

}  // namespace pleach::detail
