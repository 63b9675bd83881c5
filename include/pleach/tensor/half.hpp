// Floats of 16 bits. They are for storage: each converts to `float`, in which all arithmetic is
// done.
#pragma once

#include <bit>
#include <cstdint>

namespace pleach::tensor {

/// IEEE binary16.
struct Float16 {
  std::uint16_t bits;  ///< The sign, five bits of exponent and ten of fraction.

  Float16() = default;

  /// The nearest, with ties to even.
  explicit constexpr Float16(float value) : bits{0} {
    const std::uint32_t whole = std::bit_cast<std::uint32_t>(value), size = whole & 0x7fff'ffffU;
    // Below 2^-14 the steps are of 2^-24, which is what a sum with 0.5 rounds to.
    const std::uint32_t small =
        std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) - 0x3f00'0000U;
    const std::uint32_t normal = (size - (112U << 23U) + 0xfffU + (size >> 13U & 1U)) >> 13U;
    const std::uint32_t huge = size > 0x7f80'0000U ? 0x7e00U : 0x7c00U;
    bits = static_cast<std::uint16_t>((whole >> 16U & 0x8000U) | (size < 113U << 23U   ? small
                                                                  : size < 143U << 23U ? normal
                                                                                       : huge));
  }

  /// Its exact value.
  constexpr operator float() const {
    const std::uint32_t size = bits & 0x7fffU;
    const std::uint32_t small = std::bit_cast<std::uint32_t>(static_cast<float>(size) * 0x1p-24F);
    const std::uint32_t other = (size << 13U) + ((size < 0x7c00U ? 112U : 224U) << 23U);
    return std::bit_cast<float>((bits & 0x8000U) << 16U | (size < 0x400U ? small : other));
  }
};

/// The upper half of a `float`.
struct BFloat16 {
  std::uint16_t bits;  ///< The sign, eight bits of exponent and seven of fraction.

  BFloat16() = default;

  /// The nearest, with ties to even.
  explicit constexpr BFloat16(float value) : bits{0} {
    const std::uint32_t whole = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (whole & 0x7fff'ffffU) > 0x7f80'0000U;
    bits = static_cast<std::uint16_t>(
        (is_nan ? whole | 0x40'0000U : whole + 0x7fffU + (whole >> 16U & 1U)) >> 16U);
  }

  /// Its exact value.
  constexpr operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

}  // namespace pleach::tensor
