// Numbers as their bits, so that no answer depends on the platform or on the compiler's flags.
#pragma once

#include <pleach/detail/config.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

namespace pleach::detail {

// Under -std=c++20 the standard library takes those of 128 bits for no integers.
#if defined(__SIZEOF_INT128__)
__extension__ using WidestSigned = __int128;
__extension__ using WidestUnsigned = unsigned __int128;
#else
using WidestSigned = std::int64_t;
using WidestUnsigned = std::uint64_t;
#endif

template <class T>
concept Integer =
    std::is_integral_v<T> || std::is_same_v<T, WidestSigned> || std::is_same_v<T, WidestUnsigned>;

template <Integer T>
constexpr bool is_negative(T value) {
  return value <= T{} && value != T{};
}

// The integer that an enum is stored in. Any other type stands for itself.
template <class T>
using Underlying = typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>,
                                               std::type_identity<T>>::type;

// The bytes that make up a number's value: x87's long double is padded.
template <class T>
std::string_view value_bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value),
          std::is_floating_point_v<T> && std::numeric_limits<T>::digits == 64 ? 10 : sizeof(T)};
}

// Copies a number's bytes from this machine's order to the stored one, lowest first, or back.
template <class Out>
void copy_little_endian(std::string_view from, Out to) {
  std::endian::native == std::endian::little ? std::copy(from.begin(), from.end(), to)
                                             : std::copy(from.rbegin(), from.rend(), to);
}

// A float's bytes, highest first. But for the sign, which leads, they sort as its magnitude does.
template <class T>
std::array<unsigned char, sizeof(T)> bytes_from_the_top(const T& value) {
  std::array<unsigned char, sizeof(T)> bytes{};
  const std::string_view from = detail::value_bytes(value);
  detail::copy_little_endian(from, bytes.rend() - static_cast<std::ptrdiff_t>(from.size()));
  return bytes;
}

// Negative before positive, numbers by value, NaNs after numbers and among themselves by memory.
// Under -ffast-math, `<` would tie the zeros and the subnormals, and `isnan` would see nothing.
template <class T>
int compare_floats(const T& a, const T& b) {
  const auto split = [](const T& value) {
    auto magnitude = detail::bytes_from_the_top(value);
    const bool positive = magnitude[0] < 0x80;
    magnitude[0] &= 0x7fU;
    return std::pair{positive, magnitude};
  };
  const auto infinity = split(std::numeric_limits<T>::infinity()).second;
  const auto x = split(a);
  const auto y = split(b);
  if (x.first != y.first || x == y) {
    return static_cast<int>(x.first) - static_cast<int>(y.first);
  }
  if (x.second > infinity && y.second > infinity) {
    return detail::value_bytes(a).compare(detail::value_bytes(b));
  }
  const bool by_magnitude = x.first || x.second > infinity || y.second > infinity;
  return (x.second < y.second) == by_magnitude ? -1 : 1;
}

}  // namespace pleach::detail
