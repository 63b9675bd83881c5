// Numbers as their bits, so that no answer depends on the platform or on the compiler's flags.
#pragma once

#include <pleach/detail/config.hpp>

#include <algorithm>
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

// Whether `char` is signed varies, so it is stored as a byte.
template <class T>
inline constexpr bool is_stored_signed =
    !std::is_same_v<Underlying<T>, char> && is_negative(static_cast<Underlying<T>>(-1));

// The value of an integer, enum or character, as it is stored.
template <class T>
constexpr auto stored_integer(T value) {
  using Plain =
      std::conditional_t<std::is_same_v<Underlying<T>, char>, unsigned char, Underlying<T>>;
  return +static_cast<Plain>(value);
}

// The same in the widest type, whose upper bits repeat the sign.
template <class T>
constexpr WidestUnsigned stored_bits(T value) {
  return static_cast<WidestUnsigned>(detail::stored_integer(value));
}

// The bytes that make up a number's value: x87's long double is padded.
template <class T>
inline constexpr std::size_t value_size =
    std::is_floating_point_v<T>&& std::numeric_limits<T>::digits == 64 ? 10 : sizeof(T);
template <class T>
std::string_view value_bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), value_size<T>};
}

// Copies a number's bytes from this machine's order to the stored one, lowest first, or back.
template <class Out>
void copy_little_endian(std::string_view from, Out to) {
  std::endian::native == std::endian::little ? std::copy(from.begin(), from.end(), to)
                                             : std::copy(from.rbegin(), from.rend(), to);
}

// Compares two floats of one type, given as their `value_bytes`, with those of its infinity.
// Negative before positive, numbers by value, NaNs after numbers and among themselves by memory.
// Under -ffast-math, `<` would tie the zeros and the subnormals, and `isnan` would see nothing.
inline int compare_floats(std::string_view a, std::string_view b, std::string_view infinity) {
  const std::size_t size = a.size();
  const auto from_the_top = [size](std::string_view bytes, std::size_t at) -> int {
    return static_cast<unsigned char>(
        bytes[std::endian::native == std::endian::little ? size - 1 - at : at]);
  };
  // But for the sign, which leads, the bytes sort as the magnitude does.
  const auto compare_magnitudes = [&](std::string_view x, std::string_view y) {
    int order = from_the_top(x, 0) % 0x80 - from_the_top(y, 0) % 0x80;
    for (std::size_t at = 1; order == 0 && at != size; ++at) {
      order = from_the_top(x, at) - from_the_top(y, at);
    }
    return order;
  };
  const bool positive = from_the_top(a, 0) < 0x80;
  if (positive != (from_the_top(b, 0) < 0x80)) {
    return positive ? 1 : -1;
  }
  const bool a_is_nan = compare_magnitudes(a, infinity) > 0;
  const bool b_is_nan = compare_magnitudes(b, infinity) > 0;
  if (a_is_nan && b_is_nan) {
    return a.compare(b);
  }
  return positive || a_is_nan || b_is_nan ? compare_magnitudes(a, b) : compare_magnitudes(b, a);
}

}  // namespace pleach::detail
