#pragma once

#include <pthread.h>

#include <exception>
#include <functional>
#include <system_error>

namespace pleach::test {

// Runs `body` on a thread with a stack of this size, and waits for it.
inline void on_stack(std::size_t bytes, const std::function<void()>& body) {
  std::exception_ptr error;
  std::function<void()> job = [&] {
    try {
      body();
    } catch (...) {
      error = std::current_exception();
    }
  };
  const auto start = [](void* erased) -> void* {
    (*static_cast<std::function<void()>*>(erased))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_t thread;
  const int status = pthread_create(&thread, &attributes, start, &job);
  pthread_attr_destroy(&attributes);
  if (status != 0) {
    throw std::system_error{status, std::generic_category()};
  }
  pthread_join(thread, nullptr);
  if (error) {
    std::rethrow_exception(error);
  }
}

inline void on_small_stack(const std::function<void()>& body) {
  on_stack(std::size_t{512} << 10U, body);
}

}  // namespace pleach::test
