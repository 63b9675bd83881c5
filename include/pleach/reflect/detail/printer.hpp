// The buffer behind all text that Pleach shows: it is bounded, and escapes what users supply.
#pragma once

#include <pleach/detail/config.hpp>

#include <array>
#include <charconv>
#include <string>
#include <string_view>
#include <vector>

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

// Where things lie in the text of one node that is printed without its children.
struct Layout {
  static constexpr std::size_t longest_value = 80;

  struct Field {
    std::size_t begin, end;
    bool has_data;  // beside any children
  };

  std::vector<std::size_t> holes;  // where each child would stand
  std::vector<Field> fields;       // the node's own
  bool saw_data = false;           // in the field being printed
};

class Printer {
 public:
  explicit Printer(std::size_t limit = std::string::npos) : limit_{limit} {}

  // Whether a struct's ignored fields are left out.
  bool hides_ignored = false;

  // If set, each handle leaves a hole, and each value that holds none is cut short on its own.
  Layout* layout = nullptr;

  std::size_t size() const { return text_.size(); }
  int depth() const { return depth_; }

  // Once full, nothing more is added, and callers stop walking.
  bool full() const { return text_.size() > limit_; }

  // Text of Pleach's own.
  void write(std::string_view text) {
    if (!full()) {
      text_ += text;
    }
  }

  // A user's text, with each character in `also` escaped as well.
  void escape(std::string_view text, std::string_view also = {}) {
    while (!text.empty() && !full()) {
      const std::size_t length = printable_length(text);
      if (length == 0) {
        escape_byte(static_cast<unsigned char>(text[0]));
      } else {
        text_ += also.find(text[0]) == std::string_view::npos ? "" : "\\";
        text_ += text.substr(0, length);
      }
      text.remove_prefix(length == 0 ? 1 : length);
    }
  }

  void quote(std::string_view text) {
    write("\"");
    escape(text, "\"\\");
    write("\"");
  }

  // The shortest text that reads back as `value`.
  template <class Number>
  void number(Number value) {
    std::array<char, 64> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
    write({digits.data(), static_cast<std::size_t>(end - digits.data())});
  }

  // Runs `print` one level down, unless that is too deep to read, or to recurse into safely. A
  // layout has every child, and goes no deeper than the walk that finds them.
  template <class Print>
  void nested(Print&& print) {
    if ((depth_ == max_depth && layout == nullptr) || full()) {
      write(ellipsis);
      return;
    }
    ++depth_;
    print();
    --depth_;
  }

  // At most `limit` bytes, cut between characters.
  std::string finish() && {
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

 private:
  static constexpr std::string_view ellipsis = "...";
  static constexpr int max_depth = 64;

  void escape_byte(unsigned char byte) {
    constexpr std::string_view hex = "0123456789abcdef";
    if (byte == '\n' || byte == '\t') {
      text_ += byte == '\n' ? "\\n" : "\\t";
    } else {
      text_ += {'\\', 'x', hex[byte >> 4U], hex[byte & 15U]};
    }
  }

  std::string text_;
  std::size_t limit_;
  int depth_ = 0;
};

}  // namespace pleach::detail
