// How a get hears that it should stop.
//
// An exception takes some twenty times as long as a return to get out of a query. So a deep
// recursion that is asked to stop carries on for as long as unwinding it would take, in the hope of
// returning.
#pragma once

#include <pleach/detail/clock.hpp>

#include <algorithm>

namespace pleach::detail {

// A `std::stop_token`, known by its members so that only its users compile <stop_token>.
template <class Token>
concept StopToken = requires(const Token& token) {
  token.stop_possible();
  token.stop_requested();
};

class Stop {
 public:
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
    const std::int64_t now = steady_nanoseconds();
    since_ = steps_ == 1 ? now : since_;
    return now - since_ < static_cast<std::int64_t>(deepest_) * nanoseconds_to_unwind;
  }

  // While it lasts, the token is the one that is asked.
  class Scope {
   public:
    template <StopToken Token>
    Scope(Stop& stop, const Token& token) : stop_{stop} {
      stop.token_ = &token;
      stop.ask_ = [](const void* erased) noexcept {
        return static_cast<const Token*>(erased)->stop_requested();
      };
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { stop_ = {}; }

   private:
    Stop& stop_;
  };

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
};

}  // namespace pleach::detail
