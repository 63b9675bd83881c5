// Tests of doubles that read their bits. Under -ffast-math a compiler takes it that no value is a
// NaN and that zero has no sign, and would drop the usual ones.
#pragma once

#include <pleach/reflect/error.hpp>

#include <bit>
#include <cstdint>
#include <functional>

namespace pleach::scalar::detail {

inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;
inline constexpr std::uint64_t infinity_bits = 0x7ff0'0000'0000'0000;
inline constexpr std::uint64_t nan_bits = 0x7ff8'0000'0000'0000;

inline std::uint64_t magnitude(double x) { return std::bit_cast<std::uint64_t>(x) & ~sign_bit; }
inline bool is_zero(double x) { return magnitude(x) == 0; }
inline bool is_nan(double x) { return magnitude(x) > infinity_bits; }
inline bool is_finite(double x) { return magnitude(x) < infinity_bits; }
inline bool has_minus(double x) { return std::bit_cast<std::uint64_t>(x) >= sign_bit; }

inline double from_bits(std::uint64_t bits) {
  const volatile std::uint64_t hidden = bits;
  return std::bit_cast<double>(std::uint64_t{hidden});
}
inline double minus_zero() { return from_bits(sign_bit); }
inline double with_other_sign(double x) {
  return from_bits(std::bit_cast<std::uint64_t>(x) ^ sign_bit);
}

// An integer that sorts as `x` does, unless that is a NaN.
inline std::int64_t rank(double x) {
  return static_cast<std::int64_t>(magnitude(x)) * (has_minus(x) ? -1 : 1);
}

template <class Comparison>
double compare(double a, double b) {
  const bool is_true = is_nan(a) || is_nan(b) ? std::is_same_v<Comparison, std::not_equal_to<>>
                                              : Comparison{}(rank(a), rank(b));
  return is_true ? 1 : 0;
}

// As `fmin` and `fmax`, which leave it to the compiler which of two zeros they give.
template <class Comparison>
double extreme(double a, double b) {
  if (is_nan(a) || is_nan(b)) {
    return is_nan(a) ? b : a;
  }
  return Comparison{}(rank(a) - has_minus(a), rank(b) - has_minus(b)) ? a : b;
}

}  // namespace pleach::scalar::detail
