#pragma once

#include <pleach/detail/config.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <string_view>

namespace pleach::detail {

// The starting state of every hash.
inline constexpr std::uint64_t hash_seed = 0x243f6a8885a308d3;

// Adds one word to a hash. For a given state it is a bijection of the word, and each bit of either
// reaches every bit of the result, so the word may be as weak a hash as a small integer.
constexpr std::uint64_t mix(std::uint64_t state, std::uint64_t word) {
  constexpr std::uint64_t odd = 0xd6e8feb86659fd93;
  std::uint64_t x = (state + 0x9e3779b97f4a7c15) ^ word;
  x = (x ^ (x >> 32)) * odd;
  x = (x ^ (x >> 32)) * odd;
  return x ^ (x >> 32);
}

// Takes whole blocks off the front of `text`. Their words go to separate lanes, whose
// multiplications overlap.
[[gnu::noinline]] inline std::uint64_t mix_blocks(std::uint64_t state, std::string_view& text) {
  std::array<std::uint64_t, 8> lanes{};
  const std::size_t whole = text.size() - text.size() % sizeof lanes;
  for (std::size_t at = 0; at != whole;) {
#pragma GCC unroll 8
    for (std::uint64_t& lane : lanes) {
      std::uint64_t word = 0;
      std::memcpy(&word, text.data() + at, sizeof word);
      lane = mix(lane, word);
      at += sizeof word;
    }
  }
  text.remove_prefix(whole);
  return std::accumulate(lanes.begin(), lanes.end(), state, mix);
}

// Adds text to a hash, at least sixteen bytes a step. Boost 1.74 takes one.
inline std::uint64_t mix_text(std::uint64_t state, std::string_view text) {
  if (text.size() >= 1024) {
    state = mix_blocks(mix(state, text.size()), text);
  }
  const auto load = [&]<class Word>(std::size_t at, Word word) -> std::uint64_t {
    std::memcpy(&word, text.data() + at, sizeof word);
    return word;
  };
  const std::size_t size = text.size();
  std::uint64_t other = mix(hash_seed, size);
  // The last loads overlap the ones before, so that none runs past the end.
  if (size >= 8) {
    std::size_t at = 0;
    for (; size - at > 16; at += 16) {
      state = mix(state, load(at, std::uint64_t{}));
      other = mix(other, load(at + 8, std::uint64_t{}));
    }
    state = mix(state, load(std::min(at, size - 8), std::uint64_t{}));
    return state + mix(other, load(size - 8, std::uint64_t{}));
  }
  if (size >= 4) {
    other ^= load(0, std::uint32_t{}) << 32U | load(size - 4, std::uint32_t{});
  } else if (size != 0) {
    const std::uint8_t byte = 0;
    other ^= load(0, byte) << 16U | load(size / 2, byte) << 8U | load(size - 1, byte);
  }
  return mix(state, other);
}

}  // namespace pleach::detail
