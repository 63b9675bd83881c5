// The parts of a message that show what was found, and what may have been meant.
#pragma once

#include <pleach/reflect/text.hpp>

#include <numeric>
#include <utility>

namespace pleach::detail::syntax {

// A piece of the text, as a message may show it.
inline std::string excerpt(std::string_view text) { return escaped(text, 60); }

inline std::string suggestion(std::string_view name) {
  return "; the nearest known name is " + excerpt(name);
}

// Finds the name that is the fewest edits from a word. Of two as near, it keeps the first.
class NearestName {
 public:
  explicit NearestName(std::string_view word) : word_{word.substr(0, longest)} {}

  void consider(std::string_view name) {
    std::array<std::size_t, longest + 1> row{};
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (const char c : name.substr(0, longest)) {
      std::size_t diagonal = row[0]++;
      for (std::size_t i = 1; i <= word_.size(); ++i) {
        // A change of case alone costs nothing.
        const std::size_t replaced = diagonal + ((c | 0x20) != (word_[i - 1] | 0x20) ? 1 : 0);
        diagonal = std::exchange(row[i], std::min(replaced, std::min(row[i], row[i - 1]) + 1));
      }
    }
    if (row[word_.size()] < distance_) {
      distance_ = row[word_.size()];
      nearest_ = name;
    }
  }

  std::string_view name() const { return nearest_; }
  std::size_t distance() const { return distance_; }

  // The end of a message.
  std::string hint() const { return nearest_.empty() ? "" : suggestion(nearest_); }

 private:
  static constexpr std::size_t longest = 48;

  std::string_view word_, nearest_;
  std::size_t distance_ = longest + 1;
};

}  // namespace pleach::detail::syntax
