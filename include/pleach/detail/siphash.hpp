// SipHash-2-4 with 128 bits of output, as specified by Aumasson and Bernstein. Identities are
// stored, so this function is part of their format and never changes.
#pragma once

#include <pleach/detail/config.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace pleach::detail {

using Bits128 = std::array<std::uint64_t, 2>;

constexpr Bits128 siphash(const Bits128& key, std::string_view message) {
  std::array<std::uint64_t, 4> v{key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d ^ 0xee,
                                 key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
  const auto add_rotate_xor = [&v](std::size_t to, std::size_t from, int bits) {
    v[to] += v[from];
    v[from] = std::rotl(v[from], bits) ^ v[to];
  };
  const auto rounds = [&](int count) {
    while (count-- != 0) {
      add_rotate_xor(0, 1, 13);
      add_rotate_xor(2, 3, 16);
      v[0] = std::rotl(v[0], 32);
      add_rotate_xor(2, 1, 17);
      add_rotate_xor(0, 3, 21);
      v[2] = std::rotl(v[2], 32);
    }
    return v[0] ^ v[1] ^ v[2] ^ v[3];
  };
  for (std::size_t at = 0; at <= message.size(); at += 8) {
    const std::string_view block = message.substr(at, 8);
    std::uint64_t word = block.size() < 8 ? std::uint64_t{message.size()} << 56U : 0;
    for (std::size_t i = 0; i != block.size(); ++i) {
      word |= std::uint64_t{static_cast<unsigned char>(block[i])} << 8 * i;
    }
    v[3] ^= word;
    rounds(2);
    v[0] ^= word;
  }
  v[2] ^= 0xee;
  const std::uint64_t low = rounds(4);
  v[1] ^= 0xdd;
  return {low, rounds(4)};
}

}  // namespace pleach::detail
