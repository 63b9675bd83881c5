#pragma once

#include <pleach/detail/config.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace pleach::detail {

// Turns a cycle so that it reads the same wherever it was entered, in linear time.
inline std::vector<std::string> rotated_to_least(std::vector<std::string>& cycle) {
  const std::size_t size = cycle.size();
  std::size_t first = 0;
  std::size_t second = 1;
  for (std::size_t same = 0; same != size && first < size && second < size;) {
    const int order = cycle[(first + same) % size].compare(cycle[(second + same) % size]);
    if (order == 0) {
      ++same;
    } else {
      std::size_t& loser = order > 0 ? first : second;
      loser += same + 1;
      loser += static_cast<std::size_t>(first == second);
      same = 0;
    }
  }
  std::vector<std::string> rotated(size);
  for (std::size_t i = 0; i != size; ++i) {
    rotated[i].swap(cycle[(std::min(first, second) + i) % size]);
  }
  return rotated;
}

}  // namespace pleach::detail
