#pragma once

#include <pleach/query/detail/features/diagnostics.hpp>

#include <algorithm>

namespace pleach::detail {

PLEACH_DETAIL_DEFINE bool Diagnostics::gather(Id root, const TypeId& type,
                                              std::vector<const Emitted*>& found) const {
  struct Step {
    Id cell, edge;
  };
  IdSet seen;
  std::vector<Step> path;
  bool is_whole = true;
  found.clear();
  const auto enter = [&](Id id) {
    is_whole = is_whole && !is_provisional(cells_[id]);
    if (cells_[id].emits && seen.insert(id)) {
      path.push_back({id, cells_[id].reads});
    }
  };
  for (enter(root); is_whole && !path.empty();) {
    if (Step& step = path.back(); step.edge != 0) {
      enter(edges_[std::exchange(step.edge, edges_[step.edge].next_read)].source);
    } else {
      const std::size_t before = found.size();
      for (const Emitted* each = of(step.cell); each != nullptr; each = each->earlier) {
        if (each->type == type) {
          found.push_back(each);
        }
      }
      std::reverse(found.data() + before, found.data() + found.size());
      path.pop_back();
    }
  }
  return is_whole;
}

}  // namespace pleach::detail
