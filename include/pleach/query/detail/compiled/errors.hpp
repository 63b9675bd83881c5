#pragma once

#include <pleach/query/errors.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE std::string CycleError::describe(const std::vector<std::string>& path) {
  // Of a long cycle, it shows the first call and then the shortest, whose keys are names and not
  // the graphs that lead from one name to the next.
  const auto rank = [&](std::size_t i) {
    return i == 0 ? 0 : std::uint64_t{path[i].size()} * path.size() + i;
  };
  std::uint64_t last_shown = 0;
  // `std::sort` would add to every file's compile time.
  for (int shown = 1; shown != 12; ++shown) {
    std::uint64_t next = UINT64_MAX;
    for (std::size_t i = 0; i != path.size(); ++i) {
      next = rank(i) > last_shown && rank(i) < next ? rank(i) : next;
    }
    last_shown = next;
  }

  std::string text = "queries form a cycle: ";
  for (std::size_t i = 0; i != path.size();) {
    text += path[i] + " -> ";
    std::size_t left_out = 0;
    while (++i != path.size() && rank(i) > last_shown) {
      ++left_out;
    }
    if (left_out != 0) {
      text.append("(").append(std::to_string(left_out)).append(" more) -> ");
    }
  }
  return text + path.at(0) +
         "; change one so that it does not need its own result, or declare it with an OnCycle that "
         "has `initial` or `fallback`";
}

}  // namespace pleach
