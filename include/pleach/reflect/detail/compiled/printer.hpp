#pragma once

#include <pleach/reflect/detail/printer.hpp>

namespace pleach::detail {

// The length of the UTF-8 character that starts `text`, or 0 if it is malformed or could steer a
// terminal: a control character, a line separator, or a change of writing direction.
constexpr std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) {
    return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  }
  const std::size_t length = lead >= 0xf0 ? 4 : 2 + static_cast<std::size_t>(lead >= 0xe0);
  if (lead < 0xc2 || lead > 0xf4 || length > text.size()) {
    return 0;
  }
  char32_t code = lead & (0x7fU >> length);
  for (const char c : text.substr(1, length - 1)) {
    if ((c & 0xc0) != 0x80) {
      return 0;
    }
    code = code << 6 | static_cast<char32_t>(c & 0x3f);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0xa0, 0x800, 0x10000};
  const bool valid = code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  const bool steers = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return valid && !steers ? length : 0;
}

PLEACH_DETAIL_DEFINE void Printer::escape(std::string_view text, std::string_view also) {
  constexpr std::string_view hex = "0123456789abcdef";
  while (!text.empty() && !full()) {
    const std::size_t length = printable_length(text);
    if (length != 0) {
      text_ += also.find(text[0]) == std::string_view::npos ? "" : "\\";
      text_ += text.substr(0, length);
    } else if (const auto byte = static_cast<unsigned char>(text[0]);
               byte == '\n' || byte == '\t') {
      text_ += byte == '\n' ? "\\n" : "\\t";
    } else {
      text_ += {'\\', 'x', hex[byte >> 4U], hex[byte & 15U]};
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
}

PLEACH_DETAIL_DEFINE void Printer::quote(std::string_view text) {
  write("\"");
  escape(text, "\"\\");
  write("\"");
}

PLEACH_DETAIL_DEFINE void Printer::integer(bool negative, WidestUnsigned magnitude) {
  std::string digits;
  for (; magnitude != 0 || digits.empty(); magnitude /= 10) {
    digits.insert(0, 1, static_cast<char>('0' + magnitude % 10));
  }
  write(digits.insert(0, negative ? 1 : 0, '-'));
}

PLEACH_DETAIL_DEFINE std::string Printer::finish() && {
  if (full()) {
    const std::string_view mark = ellipsis.substr(0, limit_);
    std::size_t end = limit_ - mark.size();
    while (end > 0 && (text_[end] & 0xc0) == 0x80) {
      --end;
    }
    text_.resize(end);
    text_ += mark;
  }
  return std::move(text_);
}

}  // namespace pleach::detail
