// Which thread is in a worker. Without `Threads`, that is all that a second thread may touch.
// Taking a turn acquires, and giving it back releases, so an engine may pass from thread to thread.
#pragma once

#include <pleach/detail/this_thread.hpp>
#include <pleach/query/detail/run/frames.hpp>

#include <sched.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

#include <atomic>

namespace pleach::detail {

class Turns {
 public:
  Turns(const Cells& cells, const Frames& frames) : cells_{cells}, frames_{frames} {}

  bool is_mine() const noexcept { return owner_.load(std::memory_order_relaxed) == this_thread(); }

  // Whether a query is running, on this thread.
  bool may_read() const noexcept { return is_mine() && !frames_.empty(); }

  // Throws if another thread has the turn, or this one has.
  void take(const char* action) {
    if (!try_take()) [[unlikely]] {
      refuse(action);
    }
  }

  void give_back() noexcept { owner_.store(0, std::memory_order_release); }

  [[noreturn, gnu::noinline]] void refuse_read() const {
    throw Error{
        is_mine() || owner_.load(std::memory_order_relaxed) == 0
            ? "a Query& was used after its query returned; do not keep it"
            : "a Query& was used from another thread than its query's; it is for that alone"};
  }

 private:
  friend class WaitingTurn;

  bool try_take() noexcept {
    std::uintptr_t nobody = 0;
#if __has_include(<sys/single_threaded.h>)
    // A lone thread races with nobody, and need not pay for a locked instruction on each `set`.
    if (__libc_single_threaded != 0 && owner_.load(std::memory_order_relaxed) == nobody) {
      owner_.store(this_thread(), std::memory_order_relaxed);
      return true;
    }
#endif
    return owner_.compare_exchange_strong(nobody, this_thread(), std::memory_order_acquire,
                                          std::memory_order_relaxed);
  }

  [[noreturn, gnu::noinline]] void refuse(const char* action) const {
    const std::string call = std::string{action} + " was called on an engine while ";
    if (!is_mine()) {
      throw Error{call + "another thread was using it; one thread at a time may use an engine"};
    }
    if (frames_.empty()) {
      throw Error{call + "it was copying or destroying a key or value, which must not use it"};
    }
    throw Error{call + "it ran " + cells_.describe(frames_.top().cell) +
                "; a query may use only its Query&"};
  }

  const Cells& cells_;
  const Frames& frames_;
  std::atomic<std::uintptr_t> owner_ = 0;
};

// For a destructor, which cannot refuse: it waits for any other thread to leave. With `Threads`, it
// needs only their lock.
class WaitingTurn {
 public:
  WaitingTurn(Turns& turns, Entrance* entrance) noexcept
      : locked_{entrance}, taken_{entrance != nullptr || turns.is_mine() ? nullptr : &turns} {
    while (taken_ != nullptr && !turns.try_take()) {
      sched_yield();
    }
  }
  WaitingTurn(const WaitingTurn&) = delete;
  WaitingTurn& operator=(const WaitingTurn&) = delete;
  ~WaitingTurn() {
    if (taken_ != nullptr) {
      taken_->give_back();
    }
  }

 private:
  Locked locked_;
  Turns* taken_;
};

}  // namespace pleach::detail
