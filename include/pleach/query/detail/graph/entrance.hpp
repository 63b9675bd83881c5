// What an engine knows of its `Threads`, behind virtual functions so that only a program that has
// one generates it. threads/crew.hpp says how it works.
#pragma once

#include <pleach/query/detail/graph/cells.hpp>

namespace pleach::detail {

class Entrance {
 public:
  explicit Entrance(std::size_t helper_count) : helpers{helper_count} {}
  Entrance(const Entrance&) = delete;
  Entrance& operator=(const Entrance&) = delete;
  virtual ~Entrance() = default;

  const std::size_t helpers;  // threads of its own

  // A get comes in, and is given a worker. This and the next throw if the thread is in already.
  virtual Worker& enter(const char* action) = 0;

  // Waits for all gets to leave, and keeps them out until it is opened. It holds the lock
  // meanwhile.
  virtual void close(const char* action) = 0;
  virtual void open() noexcept = 0;

  // The engine's lock. The first returns false, and does nothing, if this thread has it already.
  virtual bool lock() noexcept = 0;
  virtual void unlock() noexcept = 0;

  // What the functions of these names do, in a way that is safe beside threads without the lock.
  virtual Slot claim(Table& table, std::uint32_t key, bool is_numbered) = 0;
  virtual Id* drop_repeats(Id* first, Id* last) noexcept = 0;

  // The hits of the gets that took no lock, which are in no worker's counters.
  virtual std::uint64_t lone_hits() const noexcept = 0;
};

// Holds the engine's lock, if it has one.
class Locked {
 public:
  explicit Locked(Entrance* entrance) noexcept
      : taken_{entrance != nullptr && entrance->lock() ? entrance : nullptr} {}
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() { taken_ != nullptr ? taken_->unlock() : void(); }

 private:
  Entrance* taken_;
};

}  // namespace pleach::detail
