// The two ways in which threads wait for each other. Both spin for a moment first, since most waits
// are shorter than it takes to put a thread to sleep and wake it.
#pragma once

#include <pleach/detail/this_thread.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

// Tests define this, to disturb the schedule at every lock and claim.
#if !defined(PLEACH_DETAIL_JITTER)
#define PLEACH_DETAIL_JITTER() void()
#endif

namespace pleach::detail {

inline constexpr std::size_t cache_line = 128;  // or the pair of them that is fetched together

// Returns whether `is_done()` came true within some tens of microseconds.
template <class Condition>
bool spin_until(const Condition& is_done) {
  constexpr int tries = 1000;
  for (int left = tries; left != 0; --left) {
    if (is_done()) {
      return true;
    }
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
  }
  return false;
}

// For what no one will announce.
template <class Condition>
void poll_until(const Condition& is_done) {
  for (bool done = spin_until(is_done); !done; done = is_done()) {
    std::this_thread::sleep_for(std::chrono::microseconds{20});
  }
}

// It is no `std::mutex`, which does not spin, and which ThreadSanitizer would not let pass from one
// stack segment to another. The owner is a hint, except to a thread that finds its own name there.
class alignas(cache_line) SpinningMutex {
 public:
  bool is_mine() const noexcept { return owner_.load(std::memory_order_relaxed) == this_thread(); }
  bool is_wanted() const noexcept { return waiting_.load(std::memory_order_relaxed) != 0; }
  bool is_free() const noexcept { return state_.load(std::memory_order_relaxed) == free; }

  void lock() noexcept {
    PLEACH_DETAIL_JITTER();
    if (!try_lock()) {
      waiting_.fetch_add(1, std::memory_order_relaxed);
      if (!spin_until([&] { return is_free() && try_lock(); })) {
        while (state_.exchange(slept_on) != free) {
          state_.wait(slept_on);
        }
      }
      waiting_.fetch_sub(1, std::memory_order_relaxed);
    }
    owner_.store(this_thread(), std::memory_order_relaxed);
  }

  void unlock() noexcept {
    owner_.store(0, std::memory_order_relaxed);
    if (state_.exchange(free) == slept_on) {
      state_.notify_one();
    }
    PLEACH_DETAIL_JITTER();
  }

 private:
  static constexpr int free = 0, taken = 1, slept_on = 2;

  bool try_lock() noexcept {
    int expected = free;
    return state_.compare_exchange_strong(expected, taken);
  }

  std::atomic<int> state_ = free;
  std::atomic<int> waiting_ = 0;
  std::atomic<std::uintptr_t> owner_ = 0;
};

// Wakes one thread, which then looks again under the engine's lock. A ring is kept until it is
// heard.
class Bell {
 public:
  void ring() noexcept {
    const std::lock_guard guard{mutex_};
    rung_.store(true, std::memory_order_relaxed);
    ringing_.notify_one();
  }

  // If it `polls`, it also returns after a millisecond.
  void wait(bool polls) noexcept {
    const auto is_rung = [&] { return rung_.load(std::memory_order_relaxed); };
    if (!spin_until(is_rung)) {
      std::unique_lock guard{mutex_};
      polls ? void(ringing_.wait_for(guard, std::chrono::milliseconds{1}, is_rung))
            : ringing_.wait(guard, is_rung);
    }
    rung_.store(false, std::memory_order_relaxed);
  }

 private:
  std::mutex mutex_;
  std::condition_variable ringing_;
  std::atomic<bool> rung_ = false;
};

}  // namespace pleach::detail
