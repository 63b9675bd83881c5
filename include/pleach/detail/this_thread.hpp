#pragma once

#include <pleach/detail/config.hpp>

#include <pthread.h>

#include <cstdint>

namespace pleach::detail {

// Nonzero, and unlike that of any other living thread. Every `make` and read asks, so it avoids a
// call.
inline std::uintptr_t this_thread() noexcept {
#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__))
  return reinterpret_cast<std::uintptr_t>(__builtin_thread_pointer());
#else
  return std::uintptr_t(pthread_self());  // an integer or a pointer
#endif
}

}  // namespace pleach::detail
