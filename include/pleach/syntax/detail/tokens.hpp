// Cuts text into tokens. It refuses nothing: what is malformed becomes a token that nothing takes.
#pragma once

#include <pleach/detail/config.hpp>

#include <algorithm>
#include <string_view>

namespace pleach::detail::syntax {

inline constexpr int format_version = 1;

// These are the same in any locale. Each byte of a character beyond ASCII counts as a letter.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         (c & 0x80) != 0;
}
constexpr bool is_word_part(char c) { return is_letter(c) || is_digit(c); }
constexpr bool is_opener(char c) { return c == '{' || c == '[' || c == '('; }
constexpr bool is_closer(char c) { return c == '}' || c == ']' || c == ')'; }

struct Token {
  enum class Kind {
    end,
    mark,       // any other one character
    word,       // Add, calc::Box<int>, none
    number,     // 1, -2.5e-3, -inf
    string,     // "x"
    character,  // 'x'
    unclosed,   // either of those, to the end of its line
    name,       // %x
    identity,   // # and any digits
  };

  Kind kind = Kind::end;
  std::string_view text{};
  char next = 0;  // the first character of the token after it

  bool is(char mark) const { return kind == Kind::mark && text[0] == mark; }
  bool opens() const { return kind == Kind::mark && is_opener(text[0]); }
  bool closes() const { return kind == Kind::mark && is_closer(text[0]); }
  bool is_word_before(char mark) const { return kind == Kind::word && next == mark; }
  bool is_bare_word() const { return kind == Kind::word && next != '{' && next != '('; }
  bool is_bare(std::string_view word) const { return is_bare_word() && text == word; }
  bool is_label() const { return next == ':' && (kind == Kind::word || kind == Kind::string); }
};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : at_{text.data()}, end_{text.data() + text.size()} {
    skip_space();
  }

  Token next() {
    const char* const begin = at_;
    const Token::Kind kind = at_ != end_ ? scan() : Token::Kind::end;
    const std::string_view text{begin, static_cast<std::size_t>(at_ - begin)};
    skip_space();
    return {kind, text, peek()};
  }

 private:
  char peek(std::ptrdiff_t ahead = 0) const { return end_ - at_ > ahead ? at_[ahead] : '\0'; }

  void skip_space() {
    for (char c = peek();; c = peek()) {
      if (c == ' ' || (c >= '\t' && c <= '\r')) {
        ++at_;
      } else if (c == '/' && peek(1) == '/') {
        at_ = std::find(at_, end_, '\n');
      } else {
        return;
      }
    }
  }

  Token::Kind scan() {
    using enum Token::Kind;
    const char first = *at_++;
    if (is_letter(first)) {
      scan_word();
      return word;
    }
    if (first == '%' || first == '#') {
      const char* const begin = at_;
      while (is_word_part(peek()) || peek() == '.') {
        ++at_;
      }
      return first == '#' ? identity : at_ != begin ? name : mark;
    }
    if (first == '"' || first == '\'') {
      return !scan_quoted(first) ? unclosed : first == '"' ? string : character;
    }
    if (is_digit(first) || ((first == '-' || first == '+' || first == '.') &&
                            (is_word_part(peek()) || peek() == '.'))) {
      scan_number();
      return number;
    }
    return mark;
  }

  // With its qualifiers and its template arguments.
  void scan_word() {
    for (char c = peek();; c = peek()) {
      if (is_word_part(c) || (c == '.' && is_letter(peek(1)))) {
        ++at_;
      } else if (c == ':' && peek(1) == ':' && is_letter(peek(2))) {
        at_ += 2;
      } else if (c == '<') {
        scan_arguments();
      } else {
        return;
      }
    }
  }

  void scan_arguments() {
    std::size_t depth = 0;
    do {
      depth += *at_ == '<' ? 1U : 0U;
      depth -= *at_ == '>' ? 1U : 0U;
    } while (++at_ != end_ && depth != 0 && *at_ != '\n');
  }

  void scan_number() {
    for (char c = peek();; c = peek()) {
      const bool is_exponent_sign = (c == '-' || c == '+') && (at_[-1] == 'e' || at_[-1] == 'E');
      if (!is_word_part(c) && c != '.' && !is_exponent_sign) {
        return;
      }
      ++at_;
    }
  }

  bool scan_quoted(char quote) {
    while (at_ != end_ && *at_ != '\n') {
      const char c = *at_++;
      if (c == quote) {
        return true;
      }
      at_ += c == '\\' && at_ != end_ && *at_ != '\n' ? 1 : 0;
    }
    return false;
  }

  const char* at_;
  const char* end_;
};

}  // namespace pleach::detail::syntax
