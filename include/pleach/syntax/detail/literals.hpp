// Integers, floats and strings as text and back, whatever the locale.
#pragma once

#include <pleach/node/detail/bytes/byte_writer.hpp>
#include <pleach/reflect/detail/printer.hpp>
#include <pleach/syntax/detail/tokens.hpp>

#include <cerrno>
#include <cstdlib>

namespace pleach::detail::syntax {

// 16 for what is no hexadecimal digit.
constexpr unsigned digit_value(char c) {
  const char lower = static_cast<char>(c | 0x20);
  return static_cast<unsigned>(is_digit(c)                    ? c - '0'
                               : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10
                                                              : 16);
}

// Whether it was a minus.
constexpr bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
  return negative;
}

// Of bytes that are stored lowest first, so that the highest leads.
inline std::string hex_of(std::string_view bytes) {
  std::string digits;
  for (auto at = bytes.rbegin(); at != bytes.rend(); ++at) {
    const auto byte = static_cast<unsigned char>(*at);
    digits += {"0123456789abcdef"[byte >> 4U], "0123456789abcdef"[byte & 15U]};
  }
  return digits;
}

// The way back. False unless the digits are those of just `size` bytes.
inline bool parse_hex(std::string_view digits, std::size_t size, std::string& out) {
  if (digits.size() != 2 * size) {
    return false;
  }
  for (; !digits.empty(); digits.remove_suffix(2)) {
    const unsigned high = digit_value(digits[digits.size() - 2]);
    const unsigned low = digit_value(digits.back());
    if (high > 15 || low > 15) {
      return false;
    }
    out += static_cast<char>(high << 4U | low);
  }
  return true;
}

inline std::string integer_text(AnyInteger value) {
  Printer out;
  out.integer(value.negative, value.negative ? -value.bits : value.bits);
  return std::move(out).finish();
}

inline WidestUnsigned greatest_integer(const Form& form) {
  const std::size_t unused = 8 * (sizeof(WidestUnsigned) - form.size) + (form.is_signed ? 1 : 0);
  return ~WidestUnsigned{} >> unused;
}

// Nothing unless it is an integer that the form can hold.
inline std::optional<AnyInteger> parse_integer(std::string_view text, const Form& form) {
  const bool minus = take_sign(text);
  const unsigned base = text.starts_with("0x") ? 16 : 10;
  text.remove_prefix(base == 16 ? 2 : 0);
  WidestUnsigned magnitude = 0;
  for (const char c : text) {
    const unsigned digit = digit_value(c);
    if (digit >= base || __builtin_mul_overflow(magnitude, WidestUnsigned{base}, &magnitude) ||
        __builtin_add_overflow(magnitude, WidestUnsigned{digit}, &magnitude)) {
      return std::nullopt;
    }
  }
  const bool negative = minus && magnitude != 0;
  if (text.empty() || (negative && !form.is_signed) ||
      magnitude - (negative ? 1 : 0) > greatest_integer(form)) {
    return std::nullopt;
  }
  return AnyInteger{negative ? -magnitude : magnitude, negative};
}

// Some libraries have no `from_chars` for floats, or one that refuses a subnormal long double. The
// C library is given the number without its point, which is all that a locale could read otherwise.
template <class T>
bool parse_without_point(std::string_view text, T& value) {
  const std::size_t marker = std::min(text.find_first_of("eE"), text.size());
  std::string digits{text.substr(0, marker)};
  int written = 0;
  if (marker != text.size()) {
    std::string_view power = text.substr(marker + 1);
    const bool negative = take_sign(power);
    const auto [end, error] = std::from_chars(power.data(), power.data() + power.size(), written);
    if (error != std::errc{} || end != power.data() + power.size() || !is_digit(power[0])) {
      return false;
    }
    written = negative ? -written : written;
  }
  long long exponent = written;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    exponent -= static_cast<long long>(digits.erase(point, 1).size() - point);
  }
  if (digits.empty() || !std::all_of(digits.begin(), digits.end(), is_digit)) {
    return false;
  }
  (digits += 'e') += std::to_string(exponent);
  errno = 0;
  if constexpr (std::is_same_v<T, float>) {
    value = std::strtof(digits.c_str(), nullptr);
  } else if constexpr (std::is_same_v<T, double>) {
    value = std::strtod(digits.c_str(), nullptr);
  } else {
    value = std::strtold(digits.c_str(), nullptr);
  }
  return errno != ERANGE || (value > 0 && value < 1);
}

template <class T>
bool parse_magnitude(std::string_view text, T& value) {
  if (text == "inf" || text == "nan") {
    static constexpr T infinity = std::numeric_limits<T>::infinity();
    static constexpr T nan = std::numeric_limits<T>::quiet_NaN();
    std::memcpy(&value, text == "inf" ? &infinity : &nan, sizeof value);
    return true;
  }
  if (text.empty() || (!is_digit(text[0]) && text[0] != '.')) {
    return false;
  }
#if defined(__cpp_lib_to_chars)
  if constexpr (!std::is_same_v<T, long double>) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size();
  }
#endif
  return syntax::parse_without_point(text, value);
}

// Calls `use` with a zero of the form's type. False if that is none of the standard three.
template <class Use>
bool with_float_type(const Form& form, Use use) {
  const auto try_type = [&]<class T>(T zero) {
    return form.digits == std::numeric_limits<T>::digits && use(zero);
  };
  return try_type(0.0) || try_type(0.0F) || try_type(0.0L);
}

// Appends its bytes. False unless it is a number within the range of the form.
inline bool parse_float(std::string_view text, const Form& form, ByteWriter& out) {
  const bool negative = take_sign(text);
  return with_float_type(form, [&](auto value) {
    if (!syntax::parse_magnitude(text, value)) {
      return false;
    }
    out.little_endian(&value, form.size);
    // Under -ffast-math, negation could lose the sign of a zero or a NaN.
    out.bytes.back() = static_cast<char>(out.bytes.back() | (negative ? 0x80 : 0));
    return true;
  });
}

// The shortest number that reads back with the same bits, or else those bits.
inline std::string float_text(AnyValue value) {
  ByteWriter stored;
  stored.little_endian(value.address, value.form->size);
  Printer out;
  with_float_type(*value.form, [&]<class T>(T) {
    out.floating(value.as<T>());
    return true;
  });
  std::string text = std::move(out).finish();
  ByteWriter again;
  parse_float(text, *value.form, again);
  return again.bytes == stored.bytes ? text : "bits(0x" + hex_of(stored.bytes) + ")";
}

inline std::string in_quotes(std::string_view text) {
  Printer out;
  out.quote(text);
  return std::move(out).finish();
}

// Appends what stands between two quotes. Gives the first escape that means nothing, if any.
inline std::string_view unescape(std::string_view text, std::string& out) {
  constexpr std::string_view letters = "ntr0\\\"'";
  constexpr std::string_view meanings{"\n\t\r\0\\\"'", letters.size()};
  for (std::size_t at = 0; (at = text.find('\\')) != std::string_view::npos;) {
    out += text.substr(0, at);
    const std::string_view escape = text.substr(at, text[at + 1] == 'x' ? 4 : 2);
    if (const std::size_t known = letters.find(escape[1]); known != std::string_view::npos) {
      out += meanings[known];
    } else if (!parse_hex(escape.substr(2), 1, out)) {
      return escape;
    }
    text.remove_prefix(at + escape.size());
  }
  out += text;
  return {};
}

}  // namespace pleach::detail::syntax
