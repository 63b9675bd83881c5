// Finds the loops in a cycle that pass through no query with `initial`.
//
// Most show as a read of a frame that has no result yet. But a later round may close one among
// members that have values, and to iterate that would make the result depend on who was asked
// first.
#pragma once

#include <pleach/query/detail/cycles/members.hpp>

namespace pleach::detail {

inline bool is_plain(const Member& member) {
  return member.mode == Member::Mode::live &&
         (member.rules == nullptr || member.rules->start == nullptr);
}

// Those of the innermost component, as cells that each read the next. No two share a cell.
inline std::vector<std::vector<Id>> find_plain_loops(const QueryGraph& graph, Members& members) {
  struct Step {
    Id cell, edge;
  };
  constexpr Id left = ~Id{0};
  IdMap places;  // on the path, from 1
  std::vector<Step> path;
  std::vector<std::vector<Id>> loops;
  const auto reach = [&](Id id) {
    const Cell& cell = graph.cells[id];
    if (const Member* const member = members.find(id);
        member == nullptr || !cell.has_value() || !is_plain(*member)) {
      return;
    }
    if (const Id place = places.find(id); place == 0) {
      path.push_back({id, cell.reads});
      places.assign(id, static_cast<Id>(path.size()));
    } else if (place != left) {
      std::vector<Id>& loop = loops.emplace_back();
      for (const Step& step : std::span{path}.subspan(place - 1)) {
        loop.push_back(step.cell);
        places.assign(step.cell, left);
      }
      path.resize(place - 1);
    }
  };
  for (const Member& member : members.innermost()) {
    for (reach(member.id); !path.empty();) {
      if (Step& step = path.back(); step.edge != 0) {
        reach(graph.edges[std::exchange(step.edge, graph.edges[step.edge].next_read)].source);
      } else {
        places.assign(step.cell, left);
        path.pop_back();
      }
    }
  }
  return loops;
}

}  // namespace pleach::detail
