// How a get hears that it should stop.
#pragma once

#include <pleach/reflect/detail/config.hpp>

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
    ~Scope() { stop_.token_ = nullptr; }

   private:
    Stop& stop_;
  };

 private:
  const void* token_ = nullptr;
  bool (*ask_)(const void*) noexcept = nullptr;
};

}  // namespace pleach::detail
