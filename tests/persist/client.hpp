// A user of the cache, whose artifacts can be told from their keys.
#pragma once

#include <pleach/persist/cache.hpp>

#include "support/catch.hpp"

namespace pleach::test {

using Catch::Matchers::ContainsSubstring;
using Stores = std::vector<std::shared_ptr<CacheStore>>;

inline Digest key(int number) {
  return {{static_cast<std::uint8_t>(number), static_cast<std::uint8_t>(number >> 8)}};
}

inline std::string artifact(int number, std::size_t size = 100) {
  std::string bytes = std::to_string(number) + '\0';
  bytes.resize(size, static_cast<char>(number));
  return bytes;
}

/// The size of an entry that holds an artifact of the usual size.
inline constexpr std::uint64_t entry_size = 173;

struct Client {
  explicit Client(Stores stores, std::chrono::milliseconds retry_after = std::chrono::hours{1})
      : cache{std::move(stores),
              {.warn = [this](const std::string& line) { warnings.push_back(line); },
               .retry_after = retry_after}} {}

  /// Asks for an artifact, and throws if it is wrong.
  bool hits(int number, std::size_t size = 100) {
    bool is_hit = true;
    const std::string bytes = cache.get(key(number), [&] {
      is_hit = false;
      return artifact(number, size);
    });
    if (bytes != artifact(number, size)) throw std::logic_error{"the artifact is wrong"};
    return is_hit;
  }

  /// An `h` for each hit, and an `m` for each miss.
  std::string ask(std::initializer_list<int> numbers) {
    std::string outcomes;
    for (const int number : numbers) outcomes += hits(number) ? 'h' : 'm';
    return outcomes;
  }

  std::string only_warning() const {
    if (warnings.size() != 1) throw std::logic_error{"the warnings are " + to_text(warnings, 999)};
    return warnings[0];
  }

  std::vector<std::string> warnings;
  CompileCache cache;
};

}  // namespace pleach::test
