// How a thread reads an engine without its lock, and without writing to a cache line that another
// thread reads.
//
// Each thread has a *seat* with two flags: one is up during a get, and one while it looks in an
// index. Whoever needs no flag of a kind to be up puts up a *barrier*, and waits for them to drop.
// Each side stores its own and then loads the other's, all in sequentially consistent order, so at
// least one sees the other. A flag or barrier is dropped with a release, which those loads acquire.
#pragma once

#include <pleach/query/detail/threads/waiting.hpp>

#include <memory>

namespace pleach::detail {

class Hand;

enum Activity : std::uint8_t { visiting, looking };

struct Seat {
  const std::uintptr_t thread = this_thread();
  Seat* next = nullptr;
  Hand* first_hand = nullptr;

  // Only its own thread writes from here on.
  alignas(cache_line) std::atomic<bool> flags[2] = {};
  Hand* hand = nullptr;  // the one at work, if the thread is in the engine
  std::atomic<std::uint64_t> lone_hits = 0;
};

// A seat lasts until all end, and passes to a later thread that gets the same id.
class Seats {
 public:
  Seats() = default;
  Seats(const Seats&) = delete;
  Seats& operator=(const Seats&) = delete;

  ~Seats() {
    for (Seat* seat = first(); seat != nullptr;) {
      delete std::exchange(seat, seat->next);
    }
  }

  Seat* first() const noexcept { return first_.load(); }

  Seat* mine() const noexcept {
    Seat* seat = first();
    while (seat != nullptr && seat->thread != this_thread()) {
      seat = seat->next;
    }
    return seat;
  }

  // One thread at a time.
  Seat& add(std::unique_ptr<Seat> seat) noexcept {
    seat->next = first();
    first_.store(seat.get());
    return *seat.release();
  }

  // Returns false, with the flag down, if there is a barrier.
  bool try_raise(Seat& seat, Activity activity) const noexcept {
    seat.flags[activity].store(true);
    PLEACH_DETAIL_JITTER();
    if (barriers_[activity].load()) [[unlikely]] {
      drop(seat, activity);
      return false;
    }
    return true;
  }

  static void drop(Seat& seat, Activity activity) noexcept {
    seat.flags[activity].store(false, std::memory_order_release);
  }

  // One thread at a time for each activity.
  void bar(Activity activity) noexcept {
    barriers_[activity].store(true);
    for (const Seat* seat = first(); seat != nullptr; seat = seat->next) {
      poll_until([&] { return !seat->flags[activity].load(); });
    }
  }

  void unbar(Activity activity) noexcept {
    barriers_[activity].store(false, std::memory_order_release);
  }

 private:
  std::atomic<Seat*> first_ = nullptr;  // owned, with all after it
  std::atomic<bool> barriers_[2] = {};
};

}  // namespace pleach::detail
