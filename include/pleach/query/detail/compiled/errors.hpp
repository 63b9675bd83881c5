#pragma once

#include <pleach/query/errors.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE std::string CycleError::describe(const std::vector<std::string>& path) {
  constexpr std::size_t shown = 12;
  std::string text = "queries form a cycle: ";
  for (std::size_t i = 0; i != path.size() && i != shown; ++i) {
    text += path[i] + " -> ";
  }
  if (path.size() > shown) {
    text.append("(").append(std::to_string(path.size() - shown)).append(" more) -> ");
  }
  return text + path.at(0) +
         "; change one so that it does not need its own result, or declare it with an OnCycle that "
         "has `initial` or `fallback`";
}

}  // namespace pleach
