#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace pleach::support {

/// The number that the whole of `text` spells, if it is one that a `T` can hold.
template <class T>
std::optional<T> number_in(std::string_view text) {
  T number{};
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  return error == std::errc{} && end == last ? std::optional{number} : std::nullopt;
}

}  // namespace pleach::support
