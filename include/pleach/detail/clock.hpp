// A steady clock, without the time that <chrono> takes to compile.
#pragma once

#include <pleach/detail/config.hpp>

#include <cstdint>
#include <ctime>

namespace pleach::detail {

inline std::int64_t steady_nanoseconds() noexcept {
  std::timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return std::int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

}  // namespace pleach::detail
