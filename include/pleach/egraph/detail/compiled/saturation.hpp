#pragma once

#include <pleach/egraph/saturation.hpp>
// What the definitions need.
#include <pleach/reflect/text.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE std::string to_string(const Saturation& end) {
  using Count = Saturation::RuleCount;
  const auto counted = [](std::size_t count, const char* one, const char* many) {
    return std::to_string(count) + ' ' + (count == 1 ? one : many);
  };
  constexpr std::array outcomes{"saturated", "stopped by max_rounds", "stopped by max_nodes",
                                "stopped by max_time", "stopped by its token"};
  std::string text = outcomes.at(static_cast<std::size_t>(end.limit));
  text += " after " + counted(end.rounds, "round", "rounds");

  std::vector<Count> greediest = end.rules;
  std::erase_if(greediest, [&](const Count& rule) {
    return rule.matches == 0 || (end.saturated && rule.nodes_added == 0);
  });
  std::stable_sort(greediest.begin(), greediest.end(), [](const Count& a, const Count& b) {
    return std::tie(a.nodes_added, a.matches) > std::tie(b.nodes_added, b.matches);
  });
  for (std::size_t i = 0; i != std::min<std::size_t>(greediest.size(), 3); ++i) {
    text += (i == 0 ? "; the greediest rules: " : ", ") + to_text(greediest[i].name) + " (" +
            counted(greediest[i].nodes_added, "node", "nodes") + " from " +
            counted(greediest[i].matches, "match", "matches") + ')';
  }
  return text;
}

}  // namespace pleach
