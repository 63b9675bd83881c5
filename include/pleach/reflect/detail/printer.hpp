// The buffer behind all text that Pleach shows: it is bounded, and escapes what users supply.
#pragma once

#include <pleach/detail/numbers.hpp>

#include <array>
#include <charconv>
#include <string>
#include <string_view>

namespace pleach::detail {

class Layout;

class Printer {
 public:
  explicit Printer(std::size_t limit = std::string::npos) : limit_{limit} {}

  // Whether a struct's ignored fields are left out.
  bool hides_ignored = false;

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
  PLEACH_DETAIL_DECLARE void escape(std::string_view text, std::string_view also = {});
  PLEACH_DETAIL_DECLARE void quote(std::string_view text);

  // `std::to_chars` may refuse more than 64 bits.
  PLEACH_DETAIL_DECLARE void integer(bool negative, WidestUnsigned magnitude);

  // The shortest text that reads back as `value`.
  template <class Number>
  void number(Number value) {
    std::array<char, 64> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
    write({digits.data(), static_cast<std::size_t>(end - digits.data())});
  }

  // The same for a float. A whole one keeps its point, so that 1.0 is told from 1.
  template <class Float>
  void floating(Float value) {
    const std::size_t begin = size();
    number(value);
    write(text_.find_first_of(".en", begin) == std::string::npos ? ".0" : "");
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
  PLEACH_DETAIL_DECLARE std::string finish() &&;

 private:
  static constexpr std::string_view ellipsis = "...";
  static constexpr int max_depth = 64;

  std::string text_;
  std::size_t limit_;
  int depth_ = 0;
};

}  // namespace pleach::detail

#if !defined(PLEACH_COMPILED)
#include <pleach/reflect/detail/compiled/printer.hpp>
#endif
