#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

// Arithmetic on single elements that is defined for every value.

namespace pleach::tensor::operators {

/// The quotient, rounded towards infinity. The divisor is positive.
constexpr std::int64_t divide_up(std::int64_t value, std::int64_t divisor) {
  return value / divisor + (value % divisor > 0 ? 1 : 0);
}

/// `value`, in a type whose sums and products wrap around where those of `T` would overflow.
template <class T>
constexpr auto wrapping(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::make_unsigned_t<T>>(value);
  } else {
    return value;
  }
}

/// `value` as a `To`. A float becomes the nearest integer towards zero that a `To` can hold, and a
/// NaN becomes 0. An integer loses the high bits that do not fit.
template <class To, class From>
To converted(From value) {
  if constexpr (std::is_same_v<To, bool>) {
    return value != From{};
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    if (value <= static_cast<From>(Limits::min())) return Limits::min();
    return std::isnan(value) ? To{} : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

/// The `T` nearest to `value`. For integers a tie goes to the even one, and a NaN to 0.
template <class T>
T nearest_element(double value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value);
  } else {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(value)) return T{};
    if (value >= static_cast<double>(Limits::max())) return Limits::max();
    return static_cast<T>(std::nearbyint(std::max(value, static_cast<double>(Limits::min()))));
  }
}

/// Whether `value` is larger than `best`. A NaN counts as the largest of all, so none is hidden.
template <class T>
bool exceeds(T value, T best) {
  return !(value <= best) && !std::isnan(best);
}

struct Plus {
  template <class T>
  T operator()(T a, T b) const {
    return static_cast<T>(wrapping(a) + wrapping(b));
  }
};

struct Minus {
  template <class T>
  T operator()(T a, T b) const {
    return static_cast<T>(wrapping(a) - wrapping(b));
  }
};

struct Times {
  template <class T>
  T operator()(T a, T b) const {
    return static_cast<T>(wrapping(a) * wrapping(b));
  }
};

/// The larger of two values, or a NaN if either is one. It needs no branch.
struct Larger {
  template <class T>
  static constexpr T identity() {
    using Limits = std::numeric_limits<T>;
    return Limits::has_infinity ? static_cast<T>(-Limits::infinity()) : Limits::lowest();
  }

  template <class T>
  T operator()(T a, T b) const {
    const T larger = a < b ? b : a;
    return std::isnan(b) ? b : larger;
  }
};

/// The smaller of two values, likewise.
struct Smaller {
  template <class T>
  static constexpr T identity() {
    using Limits = std::numeric_limits<T>;
    return Limits::has_infinity ? Limits::infinity() : Limits::max();
  }

  template <class T>
  T operator()(T a, T b) const {
    const T smaller = b < a ? b : a;
    return std::isnan(b) ? b : smaller;
  }
};

}  // namespace pleach::tensor::operators
