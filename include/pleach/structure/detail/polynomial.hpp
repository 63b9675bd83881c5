// A hash of a sequence that can be put together from those of its pieces, however it is cut.
#pragma once

#include <pleach/detail/mix.hpp>

namespace pleach::detail {

// Modulo a prime: with 2^64 there are sequences that collide for any base.
struct Polynomial {
  static constexpr std::uint64_t prime = (std::uint64_t{1} << 61U) - 1;

  std::uint64_t value = 0;
  std::uint64_t scale = 1;  // the base, to the power of its length

  friend bool operator==(const Polynomial&, const Polynomial&) = default;

  static Polynomial of(std::uint64_t hash) { return {hash % prime, hash_seed % prime}; }

  void append(const Polynomial& next) {
    value = (product(value, next.scale) + next.value) % prime;
    scale = product(scale, next.scale);
  }

 private:
  // By halves, since not every platform has a wider type.
  static std::uint64_t product(std::uint64_t a, std::uint64_t b) {
    constexpr std::uint64_t low = 0xffffffff;
    const std::uint64_t lowest = (a & low) * (b & low);
    const std::uint64_t middle = (a >> 32U) * (b & low) + (a & low) * (b >> 32U);
    return ((a >> 32U) * (b >> 32U) * 8 + (middle >> 29U) + (middle << 32U & prime) +
            (lowest >> 61U) + (lowest & prime)) %
           prime;
  }
};

}  // namespace pleach::detail
