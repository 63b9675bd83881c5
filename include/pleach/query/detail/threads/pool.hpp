// The threads that a `Threads` starts, and how any thread gets its seat and its first hand.
#pragma once

#include <pleach/query/detail/threads/hand.hpp>

namespace pleach::detail {

class Pool final : public Crew {
 public:
  Pool(Worker& worker, std::size_t helper_count) : Crew{worker, helper_count} {
    idle.reserve(helpers);
    try {
      while (threads_.size() != helpers) {
        threads_.emplace_back([this] { help(); });
      }
    } catch (...) {
      dismiss();
      throw;
    }
  }

  ~Pool() override { dismiss(); }

  Worker& enter(const char* action) override {
    Seat* const known = refuse_if_inside(action);
    Seat& seat = known != nullptr ? *known : add_seat();
    let_in(seat);
    seat.first_hand->begin_request();
    return seat.first_hand->worker;
  }

  void close(const char* action) override {
    refuse_if_inside(action);
    shut_out();
  }

  void unlock() noexcept override {
    for (std::size_t i = 0; waiting != 0 && i != hands.size(); ++i) {
      hands[i]->wake_if_free();
    }
    mutex.unlock();
  }

 private:
  // Returns the thread's seat, if it has one. To take a turn twice gives the error.
  Seat* refuse_if_inside(const char* action) {
    Seat* const seat = seats.mine();
    if (seat != nullptr && seat->hand != nullptr) [[unlikely]] {
      const Locked locked{this};
      seat->hand->worker.turns.take(action);
    }
    if (engines.turns.is_mine()) [[unlikely]] {
      engines.turns.take(action);
    }
    return seat;
  }

  Seat& add_seat() {
    auto seat = std::make_unique<Seat>();
    const Locked locked{this};
    seat->first_hand = new Hand{*this, *seat, nullptr};
    return seats.add(std::move(seat));
  }

  // A helper that gets no memory for its seat leaves the work to the others.
  void help() noexcept try {
    Hand& hand = *add_seat().first_hand;
    for (const Locked locked{this}; !is_dismissed_;) {
      if (!hand.help_anyone()) {
        if (std::find(idle.begin(), idle.end(), &hand.bell) == idle.end()) {
          idle.push_back(&hand.bell);
        }
        unlock();
        hand.bell.wait(false);
        lock();
      }
    }
  } catch (const std::bad_alloc&) {
  }

  void dismiss() noexcept {
    {
      const Locked locked{this};
      is_dismissed_ = true;
      for (Waiter* const hand : hands) {
        hand->bell.ring();
      }
    }
    for (std::thread& thread : threads_) {
      thread.join();
    }
    for (const Waiter* const hand : hands) {
      delete hand;
    }
  }

  bool is_dismissed_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace pleach::detail
