// Splits text into tokens. It cannot fail: a stray byte is a symbol that no rule accepts.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

namespace language {

struct Token {
  enum class Kind { name, keyword, number, symbol, end };
  Kind kind;
  std::string_view text;
  int line;
};

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_in_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

inline bool is_keyword(std::string_view word) {
  constexpr std::array<std::string_view, 9> keywords{"fn",  "type", "if",   "then", "else",
                                                     "int", "bool", "true", "false"};
  return std::find(keywords.begin(), keywords.end(), word) != keywords.end();
}

inline Token first_token(std::string_view text, int line) {
  const auto run_of = [&](bool (*belongs)(char)) {
    return std::string_view{text.begin(), std::find_if_not(text.begin(), text.end(), belongs)};
  };
  if (is_digit(text.front())) {
    return {Token::Kind::number, run_of(is_digit), line};
  }
  if (const std::string_view word = run_of(is_in_word); !word.empty()) {
    return {is_keyword(word) ? Token::Kind::keyword : Token::Kind::name, word, line};
  }
  return {Token::Kind::symbol, text.substr(0, 1), line};
}

// The tokens point into `text`. The last is an `end`, on the line of the one before it.
inline std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  for (int line = 1; !text.empty();) {
    std::size_t length = 1;
    if (const char c = text.front(); c == '\n') {
      ++line;
    } else if (c == '#') {
      length = std::min(text.find('\n'), text.size());
    } else if (c != ' ' && c != '\t' && c != '\r') {
      tokens.push_back(first_token(text, line));
      length = tokens.back().text.size();
    }
    text.remove_prefix(length);
  }
  tokens.push_back({Token::Kind::end, "", tokens.empty() ? 1 : tokens.back().line});
  return tokens;
}

}  // namespace language
