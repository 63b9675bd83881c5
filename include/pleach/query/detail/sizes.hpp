// Which values report their size to the byte budget, and what they report.
#pragma once

#include <pleach/detail/config.hpp>

#include <concepts>
#include <optional>
#include <vector>

namespace pleach::detail {

template <class T>
concept ReportsSize = requires(const T& value) {
  { byte_size(value) } -> std::convertible_to<std::size_t>;
};

template <class T>
inline constexpr bool is_sized = ReportsSize<T>;
template <class T>
inline constexpr bool is_sized<std::optional<T>> = is_sized<T>;
template <class T, class Allocator>
inline constexpr bool is_sized<std::vector<T, Allocator>> = is_sized<T>;

template <class T>
std::size_t reported_size(const T& value) {
  if constexpr (ReportsSize<T>) {
    return byte_size(value);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? detail::reported_size(*value) : 0;
  } else {
    std::size_t sum = 0;
    for (const auto& element : value) {
      sum += detail::reported_size(element);
    }
    return sum;
  }
}

}  // namespace pleach::detail
