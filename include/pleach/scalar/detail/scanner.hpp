// The signs, names and numbers of a formula's text.
#pragma once

#include <pleach/scalar/detail/ieee.hpp>
#include <pleach/scalar/detail/names.hpp>

#include <charconv>
#include <cstdlib>

namespace pleach::scalar::detail {

// It always stands at the start of a token, or at the end.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_{text} { skip(0); }

  std::size_t place() const { return place_; }
  bool at_end() const { return place_ == text_.size(); }
  bool sees(std::string_view sign) const { return rest().starts_with(sign); }
  bool sees_number() const { return digits_at(place_ + (sees(".") ? 1 : 0)).size() != 0; }

  bool take(std::string_view sign) {
    const bool is_there = sees(sign);
    skip(is_there ? sign.size() : 0);
    return is_there;
  }

  // These two give nothing if there is none.
  std::string_view take_name() { return taken(leading_name(rest())); }
  std::string_view take_label() {
    const std::size_t digits = sees("%") ? digits_at(place_ + 1).size() : 0;
    return taken(rest().substr(0, digits != 0 ? digits + 1 : 0));
  }

  // The C library is given no decimal point, which it would read by the locale.
  double take_number() {
    std::string digits{digits_at(place_)};
    std::size_t end = place_ + digits.size();
    long long exponent = 0;
    if (is_one_of(".", end)) {
      const std::string_view fraction = digits_at(end + 1);
      digits += fraction;
      exponent -= static_cast<long long>(fraction.size());
      end += 1 + fraction.size();
    }
    if (is_one_of("eE", end)) {
      const std::size_t first = end + (is_one_of("+-", end + 1) ? 2 : 1);
      const std::string_view power = digits_at(first);
      if (power.empty()) {
        fail(end, "an exponent needs digits, as in 1e-3");
      }
      int written = std::numeric_limits<int>::max();
      std::from_chars(power.data(), power.data() + power.size(), written);
      exponent += text_[end + 1] == '-' ? -written : written;
      end = first + power.size();
    }
    const double value = std::strtod((digits + 'e' + std::to_string(exponent)).c_str(), nullptr);
    if (!is_finite(value)) {
      fail(place_, "the number is too large for a double; for infinity, write inf");
    }
    skip(end - place_);
    return value;
  }

  std::string take_quoted() {
    std::string name;
    std::size_t at = place_ + 1;
    while (!is_one_of("\"", at)) {
      if (at == text_.size()) {
        fail(place_, "this quote is never closed");
      }
      name += text_[at] == '\\' ? escaped(at) : text_[at++];
    }
    skip(at + 1 - place_);
    return name;
  }

  [[noreturn]] void expected(const std::string& what) const {
    const std::string_view name = leading_name(rest());
    fail(place_,
         "expected " + what + ", but found " +
             (at_end() ? "the end" : quoted(name.empty() ? first_character(rest()) : name)));
  }

  // Lines and columns count from 1, and a column is a character.
  [[noreturn]] void fail(std::size_t at, const std::string& cause) const {
    const std::size_t start = text_.starts_with("\ufeff") ? 3 : 0;
    std::size_t line = 1;
    std::size_t column = 1;
    for (const char c : text_.substr(start, at - start)) {
      line += c == '\n' ? 1 : 0;
      column = c == '\n' ? 1 : column + (continues_character(c) ? 0 : 1);
    }
    throw Error{
        "cannot read the formula: " + (line == 1 ? "" : "line " + std::to_string(line) + ", ") +
        "column " + std::to_string(column) + ": " + cause};
  }

  static std::string quoted(std::string_view text) { return to_text(std::string{text}, 40); }

 private:
  std::string_view rest() const { return text_.substr(place_); }

  bool is_one_of(std::string_view any, std::size_t at) const {
    return at < text_.size() && any.find(text_[at]) != std::string_view::npos;
  }

  std::string_view digits_at(std::size_t at) const {
    return text_.substr(at, text_.find_first_not_of("0123456789", at) - at);
  }

  std::string_view taken(std::string_view token) {
    skip(token.size());
    return token;
  }

  // And then any space.
  void skip(std::size_t length) {
    for (place_ += length; !at_end(); place_ += length) {
      const std::string_view c = first_character(rest());
      if (!is_one_of(" \t\n\r\f\v", place_) && c != "\u00a0" && c != "\u202f" && c != "\u3000" &&
          c != "\ufeff" && (c < "\u2000" || c > "\u200b")) {
        return;
      }
      length = c.size();
    }
  }

  // Moves `at` from a backslash to the end of its escape.
  char escaped(std::size_t& at) const {
    if (is_one_of("nt\"\\", at + 1)) {
      const char letter = text_[(at += 2) - 1];
      return letter == 'n' ? '\n' : letter == 't' ? '\t' : letter;
    }
    unsigned char byte = 0;
    if (!is_one_of("x", at + 1) || text_.size() < at + 4 ||
        std::from_chars(&text_[at + 2], &text_[at + 2] + 2, byte, 16).ptr != &text_[at + 2] + 2) {
      fail(at, R"(the escapes are \n, \t, \", \\, and \x with two hexadecimal digits)");
    }
    at += 4;
    return static_cast<char>(byte);
  }

  std::string_view text_;
  std::size_t place_ = 0;
};

}  // namespace pleach::scalar::detail
