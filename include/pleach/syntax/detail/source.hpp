// The text being read: the token at hand, and errors that say where they are.
#pragma once

#include <pleach/reflect/text.hpp>
#include <pleach/syntax/detail/hints.hpp>
#include <pleach/syntax/detail/literals.hpp>

namespace pleach::detail::syntax {

class Source {
 public:
  explicit Source(std::string_view text)
      : text_{text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0)} {}

  const Token& token() const { return token_; }
  const char* place() const { return token_.text.data(); }
  const char* next_place() const { return lexer_.place(); }

  // Gives the text of the token at hand, and goes on to the next.
  std::string_view take() {
    const std::string_view text{token_.text.data(), token_.text.size()};
    lexer_.next(token_);
    return text;
  }

  // The same, for a token that is known to have a mark after it, which it passes over too.
  std::string_view take_with_mark() {
    lexer_.skip_mark();
    return take();
  }

  bool take(char mark) {
    const bool is_there = token_.is(mark);
    if (is_there) {
      lexer_.next(token_);
    }
    return is_there;
  }

  void expect(char mark) {
    if (!take(mark)) {
      refuse_token(to_text(mark));
    }
  }

  Lexer lexer_at(const char* place) const {
    return Lexer{text_.substr(static_cast<std::size_t>(place - text_.data()))};
  }

  void go_to(const char* place) {
    lexer_ = lexer_at(place);
    token_ = lexer_.next();
  }

  // What the string or character at hand means. It lasts until the next is taken.
  std::string_view take_quoted() {
    const std::string_view inside = token_.text.substr(1, token_.text.size() - 2);
    unescaped_.clear();
    if (const std::string_view bad = unescape(inside, unescaped_); !bad.empty()) {
      refuse(bad.data(),
             R"(expected one of the escapes \n \t \r \0 \\ \" \' and \xHH, found )" + excerpt(bad));
    }
    take();
    return unescaped_;
  }

  // Passes over a value of any type.
  void skip_value() {
    while (take('?') || token_.is('@')) {
      if (take('@')) {
        take();
      }
    }
    if (token_.text == "#" || (token_.kind == Token::Kind::word && !token_.is_bare_word())) {
      take();
    }
    std::size_t depth = 0;
    do {
      if (token_.kind == Token::Kind::end || token_.kind == Token::Kind::unclosed ||
          (depth == 0 && token_.kind == Token::Kind::mark && !token_.opens())) {
        refuse_token(depth == 0 ? "a value" : "a closing bracket");
      }
      depth += token_.opens() ? 1U : 0U;
      depth -= token_.closes() ? 1U : 0U;
      take();
    } while (depth != 0);
  }

  [[noreturn]] void refuse_token(const std::string& expected, const std::string& hint = {}) const {
    using enum Token::Kind;
    const std::string found = token_.kind == end        ? "the end of the text"
                              : token_.kind == unclosed ? "a quote that its line does not close"
                              : token_.kind == mark     ? to_text(token_.text[0])
                                                        : excerpt(token_.text);
    refuse(place(), "expected " + expected + ", found " + found + hint);
  }

  // Columns count characters.
  [[noreturn]] void refuse(const char* place, const std::string& why) const {
    const std::string_view before = text_.substr(0, static_cast<std::size_t>(place - text_.data()));
    const std::string_view on_line = before.substr(before.rfind('\n') + 1);
    const auto line = std::count(before.begin(), before.end(), '\n') + 1;
    const auto column =
        std::count_if(on_line.begin(), on_line.end(), [](char c) { return (c & 0xc0) != 0x80; }) +
        1;
    throw Error{"cannot load the text: line " + std::to_string(line) + ", column " +
                std::to_string(column) + ": " + why};
  }

 private:
  std::string_view text_;
  Lexer lexer_{text_};
  Token token_ = lexer_.next();
  std::string unescaped_;
};

}  // namespace pleach::detail::syntax
