// How a get hears that it should stop.
//
// An exception takes some twenty times as long as a return to get out of a query. So a deep
// recursion that is asked to stop carries on for as long as unwinding it would take, in the hope of
// returning.
#pragma once

#include <pleach/detail/config.hpp>

#include <algorithm>
#include <cstdint>

namespace pleach::detail {

class Stop {
 public:
  Stop() = default;

  // `ask` is given `token`. `now` counts nanoseconds, and comes from the caller so that only a
  // program with stop tokens generates a clock.
  Stop(const void* token, bool (*ask)(const void*) noexcept, std::int64_t (*now)() noexcept)
      : token_{token}, ask_{ask}, now_{now} {}

  bool is_requested() const noexcept { return token_ != nullptr && ask_(token_); }

  bool was_put_off() const noexcept { return steps_ != 0; }

  // Whether a get that has been asked to stop, with so many queries running, had better carry on.
  bool put_off(std::size_t running) noexcept {
    if (running < (was_put_off() ? shallow : deep)) {
      return false;
    }
    deepest_ = std::max(deepest_, running);
    if (steps_++ % steps_between_clocks != 0) {
      return true;
    }
    const std::int64_t now = now_();
    since_ = steps_ == 1 ? now : since_;
    return now - since_ < static_cast<std::int64_t>(deepest_) * nanoseconds_to_unwind;
  }

 private:
  static constexpr std::size_t deep = 10'000;
  static constexpr std::size_t shallow = 100;
  static constexpr std::size_t steps_between_clocks = 16;
  static constexpr std::int64_t nanoseconds_to_unwind = 3000;  // one query

  std::size_t steps_ = 0;  // These three are since the stop was first put off.
  std::size_t deepest_ = 0;
  std::int64_t since_ = 0;
  const void* token_ = nullptr;
  bool (*ask_)(const void*) noexcept = nullptr;
  std::int64_t (*now_)() noexcept = nullptr;
};

}  // namespace pleach::detail
