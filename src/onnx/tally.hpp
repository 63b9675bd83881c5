#pragma once

#include "support/errors.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace pleach::onnx {

/// How often each name occurs.
using Tally = std::map<std::string, std::size_t>;

/// Such as `3 Conv, 1 Add`, the most frequent first. It is safe to show on a terminal.
inline std::string tally_text(const Tally& tally) {
  std::vector<std::pair<std::string, std::size_t>> entries{tally.begin(), tally.end()};
  std::stable_sort(entries.begin(), entries.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  return support::joined(entries, [](const auto& entry) {
    return std::to_string(entry.second) + ' ' + printable(entry.first);
  });
}

}  // namespace pleach::onnx
