// The names that stand without quotes, for the printer and the parser alike.
#pragma once

#include <pleach/reflect/text.hpp>

namespace pleach::scalar::detail {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool continues_character(char c) { return (c & 0xc0) == 0x80; }

// Of UTF-8.
inline std::string_view first_character(std::string_view text) {
  std::size_t length = 1;
  while (length < std::min<std::size_t>(text.size(), 4) && (text[0] & 0xc0) == 0xc0 &&
         continues_character(text[length])) {
    ++length;
  }
  return text.substr(0, length);
}

// Any script will do, but not the spaces and signs that come with a formula copied from a page: if
// they did, `x×y` would be one name.
inline bool is_letter(std::string_view c) {
  const auto within = [c](std::string_view first, std::string_view last) {
    return c >= first && c <= last;
  };
  if (c.size() <= 1) {
    return c == "_" || within("a", "z") || within("A", "Z");
  }
  const bool is_sign = (within("\u00a0", "\u00bf") && c != "µ") || c == "×" || c == "÷" ||
                       within("\u2000", "\u2031") || within("\u2200", "\u22ff") ||
                       within("\u3000", "\u3003") || within("\ufeff", "\uff20") || c == "\uff3e";
  return !is_sign && printable(c) == c;
}

// The name that `text` starts with, which may be empty.
inline std::string_view leading_name(std::string_view text) {
  std::size_t length = 0;
  for (std::string_view c = first_character(text);
       is_letter(c) || (length != 0 && !c.empty() && is_digit(c[0]));
       c = first_character(text.substr(length))) {
    length += c.size();
  }
  return text.substr(0, length);
}

inline bool names_a_number(std::string_view name) {
  return name == "inf" || name == "nan" || name == "pi";
}

}  // namespace pleach::scalar::detail
