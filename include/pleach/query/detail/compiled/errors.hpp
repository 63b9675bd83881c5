#pragma once

#include <pleach/query/errors.hpp>
// What the definitions need.
#include <algorithm>
#include <numeric>

namespace pleach {

PLEACH_DETAIL_DEFINE std::string CycleError::describe(const std::vector<std::string>& path) {
  // Of a long cycle, it shows the first call and then the shortest, whose keys are names and not
  // the graphs that lead from one name to the next.
  std::vector<std::size_t> shown(path.size());
  std::iota(shown.begin(), shown.end(), 0);
  const auto rank = [&](std::size_t i) { return std::pair{i == 0 ? 0 : path[i].size(), i}; };
  std::sort(shown.begin(), shown.end(), [&](auto a, auto b) { return rank(a) < rank(b); });
  shown.resize(std::min<std::size_t>(shown.size(), 12));
  std::sort(shown.begin(), shown.end());
  shown.push_back(path.size());

  std::string text = "queries form a cycle: ";
  for (std::size_t i = 1; i != shown.size(); ++i) {
    text += path[shown[i - 1]] + " -> ";
    if (const std::size_t left_out = shown[i] - shown[i - 1] - 1; left_out != 0) {
      text.append("(").append(std::to_string(left_out)).append(" more) -> ");
    }
  }
  return text + path.at(0) +
         "; change one so that it does not need its own result, or declare it with an OnCycle that "
         "has `initial` or `fallback`";
}

}  // namespace pleach
