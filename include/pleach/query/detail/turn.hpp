// Which thread is in an engine, and whether another has asked it to stop. These are all of an
// engine that a second thread may touch.
#pragma once

#include <atomic>
#include <stop_token>
#include <thread>

namespace pleach::detail {

class Turns {
 public:
  bool try_take() noexcept {
    std::thread::id nobody;
    return owner_.compare_exchange_strong(nobody, std::this_thread::get_id(),
                                          std::memory_order_acquire, std::memory_order_relaxed);
  }

  void give_back() noexcept { owner_.store({}, std::memory_order_release); }

  bool is_mine() const noexcept { return owner() == std::this_thread::get_id(); }
  bool is_free() const noexcept { return owner() == std::thread::id{}; }
  bool is_stopping() const noexcept { return stopping_.load(std::memory_order_relaxed); }

  // For a destructor, which cannot refuse: it waits for any other thread to leave.
  class Waiting {
   public:
    explicit Waiting(Turns& turns) noexcept : taken_{turns.is_mine() ? nullptr : &turns} {
      while (taken_ != nullptr && !turns.try_take()) {
        std::this_thread::yield();
      }
    }
    Waiting(const Waiting&) = delete;
    Waiting& operator=(const Waiting&) = delete;
    ~Waiting() {
      if (taken_ != nullptr) {
        taken_->give_back();
      }
    }

   private:
    Turns* taken_;
  };

  // While it lasts, a stop that is requested of the token shows in `is_stopping`.
  class Stoppable {
   public:
    Stoppable(Turns& turns, const std::stop_token& token)
        : reset_{turns}, callback_{token, Request{&turns}} {}

   private:
    struct Request {
      Turns* turns;
      void operator()() const { turns->stopping_.store(true, std::memory_order_relaxed); }
    };
    struct Reset {
      Turns& turns;
      ~Reset() { turns.stopping_.store(false, std::memory_order_relaxed); }
    };

    Reset reset_;  // ends after the callback, which may be running until then
    std::stop_callback<Request> callback_;
  };

 private:
  std::thread::id owner() const noexcept { return owner_.load(std::memory_order_relaxed); }

  std::atomic<std::thread::id> owner_{};
  std::atomic<bool> stopping_ = false;
};

}  // namespace pleach::detail
