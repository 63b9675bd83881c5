#pragma once

#include <type_traits>

namespace pleach::tensor::operators {

/// `value`, in a type whose sums and products wrap around where those of `T` would overflow.
template <class T>
constexpr auto wrapping(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::make_unsigned_t<T>>(value);
  } else {
    return value;
  }
}

}  // namespace pleach::tensor::operators
