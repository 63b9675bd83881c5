// Breaks a long line: what stands between brackets that do not fit gets a line for each item.
#pragma once

#include <pleach/syntax/detail/tokens.hpp>

#include <string>

namespace pleach::detail::syntax {

inline constexpr std::size_t line_width = 100;

// The length of the brackets that start `text`, or 0 if they do not close within it.
inline std::size_t bracket_length(std::string_view text) {
  Lexer lexer{text};
  int depth = 0;
  for (Token token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
    depth += static_cast<int>(token.opens()) - static_cast<int>(token.closes());
    if (depth == 0) {
      return static_cast<std::size_t>(token.text.data() - text.data()) + 1;
    }
  }
  return 0;
}

inline void append_wrapped(std::string& out, std::string_view line) {
  constexpr std::size_t deepest_indent = 16;
  std::size_t depth = 0;
  std::size_t line_begin = out.size();
  const auto new_line = [&] {
    line_begin = (out += '\n').size();
    out.append(2 * std::min(depth, deepest_indent), ' ');
  };
  const auto copy = [&](std::size_t size) {
    out += line.substr(0, size);
    line.remove_prefix(size);
  };
  copy(line.size() <= line_width ? line.size() : 0);
  while (!line.empty()) {
    const Token token = Lexer{line}.next();
    copy(static_cast<std::size_t>(token.text.data() - line.data()));
    if (token.opens()) {
      // It leaves room for a comma, and never breaks brackets that are empty.
      const std::size_t room = line_width - std::min(out.size() - line_begin + 1, line_width - 2);
      const std::size_t length = bracket_length(line.substr(0, room));
      copy(std::max<std::size_t>(length, 1));
      if (length == 0) {
        ++depth;
        new_line();
      }
    } else if (token.is(',')) {
      out += ',';
      line.remove_prefix(2);
      new_line();
    } else {
      if (token.closes()) {
        out += ',';
        --depth;
        new_line();
      }
      copy(token.text.size());
    }
  }
  out += '\n';
}

}  // namespace pleach::detail::syntax
