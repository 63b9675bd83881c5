// Cuts text into tokens. It refuses nothing: what is malformed becomes a token that nothing takes.
#pragma once

#include <pleach/detail/config.hpp>

#include <algorithm>
#include <array>
#include <string_view>

namespace pleach::detail::syntax {

// These are the same in any locale. Each byte of a character beyond ASCII counts as a letter.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         (c & 0x80) != 0;
}
inline constexpr std::array<bool, 256> word_parts = [] {
  std::array<bool, 256> all{};
  for (std::size_t c = 0; c != all.size(); ++c) {
    all[c] = is_letter(static_cast<char>(c)) || is_digit(static_cast<char>(c));
  }
  return all;
}();
constexpr bool is_word_part(char c) { return word_parts[static_cast<unsigned char>(c)]; }
constexpr bool is_opener(char c) { return c == '{' || c == '[' || c == '('; }
constexpr bool is_closer(char c) { return c == '}' || c == ']' || c == ')'; }

// Names are too short to pay for a call of `memcmp`.
constexpr bool is_same_name(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) {
    return false;
  }
  std::size_t at = 0;
  while (at != a.size() && a[at] == b[at]) {
    ++at;
  }
  return at == a.size();
}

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
  bool is_bare(std::string_view word) const { return is_bare_word() && is_same_name(text, word); }
  bool is_label() const { return next == ':' && (kind == Kind::word || kind == Kind::string); }
};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : at_{text.data()}, end_{text.data() + text.size()} {
    skip_space();
  }

  // In place, since copying a token that has just been written stalls the processor.
  void next(Token& token) {
    const char* const begin = at_;
    if (const char first = peek(); first == ',' || first == '}') {
      ++at_;  // The commonest need no call.
      token.kind = Token::Kind::mark;
    } else {
      token.kind = at_ != end_ ? scan() : Token::Kind::end;
    }
    token.text = {begin, static_cast<std::size_t>(at_ - begin)};
    skip_space();
    token.next = peek();
  }

  Token next() {
    Token token;
    next(token);
    return token;
  }

  // Where the next token starts.
  const char* place() const { return at_; }

  // Passes over a token that is known to be a mark.
  void skip_mark() {
    ++at_;
    skip_space();
  }

 private:
  char peek(std::ptrdiff_t ahead = 0) const { return end_ - at_ > ahead ? at_[ahead] : '\0'; }

  // Most tokens have one space after them, or none.
  [[gnu::always_inline]] void skip_space() {
    at_ += peek() == ' ' ? 1 : 0;
    if (const char c = peek(); c <= ' ' || c == '/') {
      skip_more_space();
    }
  }

  void skip_more_space() {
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

  // Gives the character after them.
  [[gnu::always_inline]] char skip_word_parts() {
    const char* at = at_;
    while (at != end_ && is_word_part(*at)) {
      ++at;
    }
    at_ = at;
    return peek();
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
      while (skip_word_parts() == '.') {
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
    for (char c = skip_word_parts();; c = skip_word_parts()) {
      if (c == '.' && is_letter(peek(1))) {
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
    for (char c = skip_word_parts();; c = skip_word_parts()) {
      const bool is_exponent_sign = (c == '-' || c == '+') && (at_[-1] == 'e' || at_[-1] == 'E');
      if (c != '.' && !is_exponent_sign) {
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
