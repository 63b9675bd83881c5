// Keeps a collection apart from the threads that make nodes, with no write to memory that they
// share.
//
// A maker raises the flag of its own lane, and then looks for a collector. A collector announces
// itself, and then waits for every flag to fall. All four are sequentially consistent, so at least
// one of the two sees the other. A maker that does queues on the collector's mutex.
#pragma once

#include <pleach/node/detail/store/arena.hpp>

#include <sched.h>

namespace pleach::detail {

class Gate {
 public:
  class Maker {
   public:
    Maker(Gate& gate, Arena::Lane& lane) : lane_{lane}, is_nested_{lane.busy.exchange(true)} {
      if (gate.collector_.load() != 0 && !is_nested_) [[unlikely]] {
        gate.wait(lane);
      }
    }
    Maker(const Maker&) = delete;
    Maker& operator=(const Maker&) = delete;
    ~Maker() { lane_.busy.store(is_nested_, std::memory_order_release); }

   private:
    Arena::Lane& lane_;
    bool is_nested_;
  };

  class Collector {
   public:
    Collector(Gate& gate, const Arena& arena) : gate_{gate} {
      gate.refuse_if_collector();
      arena.for_each_lane([](const Arena::Lane& lane) {
        lane.owner == this_thread() && lane.busy.load() ? refuse() : void();
      });
      gate.mutex_.lock();
      gate.collector_.store(this_thread());
      arena.for_each_lane([](const Arena::Lane& lane) {
        while (lane.busy.load()) {
          sched_yield();
        }
      });
    }
    Collector(const Collector&) = delete;
    Collector& operator=(const Collector&) = delete;

    ~Collector() {
      gate_.collector_.store(0);
      gate_.mutex_.unlock();
    }

   private:
    Gate& gate_;
  };

 private:
  [[noreturn]] static void refuse() {
    throw Error{
        "a field's ==, move or destructor used the factory that was running it; make and collect "
        "nodes outside those"};
  }

  void refuse_if_collector() const { collector_.load() == this_thread() ? refuse() : void(); }

  [[gnu::noinline]] void wait(Arena::Lane& lane) {
    lane.busy.store(false);
    refuse_if_collector();
    const std::lock_guard lock{mutex_};
    lane.busy.store(true);
  }

  std::atomic<std::uintptr_t> collector_ = 0;  // its thread
  std::mutex mutex_;
};

}  // namespace pleach::detail
