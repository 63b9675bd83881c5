#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

namespace pleach::detail {

// Turns a cycle so that it reads the same wherever it was entered, in linear time.
inline void rotate_to_least(std::vector<std::string>& cycle) {
  const std::size_t size = cycle.size();
  std::array<std::size_t, 2> starts{0, 1};
  for (std::size_t same = 0; same != size && std::max(starts[0], starts[1]) < size;) {
    const int order = cycle[(starts[0] + same) % size].compare(cycle[(starts[1] + same) % size]);
    if (order == 0) {
      ++same;
    } else {
      std::size_t& loser = starts[order > 0 ? 0 : 1];
      loser += std::exchange(same, 0) + 1;
      loser += static_cast<std::size_t>(starts[0] == starts[1]);
    }
  }
  const auto least = static_cast<std::ptrdiff_t>(std::min(starts[0], starts[1]));
  std::rotate(cycle.begin(), cycle.begin() + least, cycle.end());
}

}  // namespace pleach::detail
