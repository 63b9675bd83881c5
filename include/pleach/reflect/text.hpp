#pragma once

#include <pleach/reflect/detail/form_of.hpp>

namespace pleach {
namespace detail {

// `printable`, cut to `limit` bytes.
inline std::string escaped(std::string_view text, std::size_t limit = std::string::npos) {
  Printer out{limit};
  out.escape(text);
  return std::move(out).finish();
}

}  // namespace detail

/// Any value as one line of at most `limit` bytes, such as `Span{file: "a.c", line: 3}`. What does
/// not fit, or lies more than 64 levels down, becomes `...` and is not visited, so a huge graph
/// prints as quickly as a small one. Strings are escaped as by `printable`, and quoted.
template <class T>
std::string to_text(const T& value, std::size_t limit = 160) {
  detail::Printer out{limit};
  detail::print(out, value);
  return std::move(out).finish();
}

/// `text` as one line that is safe to show on a terminal: control characters and malformed UTF-8
/// become escapes such as `\n` and `\x1b`. Nothing is cut.
inline std::string printable(std::string_view text) { return detail::escaped(text); }

}  // namespace pleach
