// The lines of text that the copies of an `Error` share. It is not a `std::shared_ptr`, because one
// exception may be rethrown in several threads, each of which would set it.
#pragma once

#include <pleach/detail/config.hpp>

#include <atomic>
#include <string>
#include <vector>

namespace pleach::detail {

class QueryStack {
 public:
  QueryStack() = default;
  QueryStack(const QueryStack& other) noexcept : shared_{other.share()} {}
  ~QueryStack() { release(shared_); }

  QueryStack& operator=(QueryStack other) noexcept {
    other.shared_ = shared_.exchange(other.shared_);
    return *this;
  }

  std::vector<std::string> lines() const {
    const Shared* const shared = shared_;
    return shared != nullptr ? shared->lines : std::vector<std::string>{};
  }

  // They must have been set.
  const std::vector<std::string>& given_lines() const { return shared_.load()->lines; }

  // Only the first call counts.
  void set(std::vector<std::string>&& given) {
    auto* const fresh = new Shared{std::move(given)};
    if (Shared* none = nullptr; !shared_.compare_exchange_strong(none, fresh)) {
      delete fresh;
    }
  }

 private:
  struct Shared {
    std::vector<std::string> lines;
    std::atomic<std::size_t> owners = 1;
  };

  Shared* share() const noexcept {
    Shared* const shared = shared_;
    if (shared != nullptr) {
      ++shared->owners;
    }
    return shared;
  }

  // Once it is inlined, g++ takes two releases of one count for a use after free.
  [[gnu::noinline]] static void release(Shared* shared) noexcept {
    if (shared != nullptr && --shared->owners == 0) {
      delete shared;
    }
  }

  std::atomic<Shared*> shared_ = nullptr;
};

}  // namespace pleach::detail
