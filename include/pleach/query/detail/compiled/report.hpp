// What an engine holds, and where its time goes.
#pragma once

#include <pleach/query/engine.hpp>

#include <pleach/detail/clock.hpp>
#include <pleach/query/detail/run/engine_state.hpp>

#include <algorithm>
#include <map>

namespace pleach {

PLEACH_DETAIL_DEFINE void Engine::set_timing(bool on) {
  struct Lane {
    std::vector<detail::Id> running;
    std::int64_t last = 0;
  };
  // Adds the time of each run, less that of the runs within it, to its query's table.
  struct Timer final : detail::Watcher {
    explicit Timer(detail::Cells& given) : cells{given} {}

    void started(detail::Id query, detail::Id) override {
      Lane& lane = lanes[detail::this_thread()];
      charge(lane);
      lane.running.push_back(query);
    }

    void ended(detail::Id query) noexcept override {
      const auto found = lanes.find(detail::this_thread());
      if (found != lanes.end() && !found->second.running.empty() &&
          found->second.running.back() == query) {
        charge(found->second);
        found->second.running.pop_back();
      }
    }

    void charge(Lane& lane) noexcept {
      const std::int64_t now = detail::steady_nanoseconds();
      if (!lane.running.empty()) {
        cells.table_of(lane.running.back()).nanoseconds += now - lane.last;
      }
      lane.last = now;
    }

    detail::Cells& cells;
    std::map<std::uintptr_t, Lane> lanes;  // by thread
  };
  const detail::Turn turn{worker(), "set_timing"};
  if (state_->timer == nullptr) {
    state_->timer = new Timer{state_->graph.cells};
  }
  state_->graph.watchers.remove(*state_->timer);
  if (on) {
    state_->graph.watchers.add(*state_->timer);
  }
}

PLEACH_DETAIL_DEFINE std::vector<QueryUsage> Engine::report() const {
  const detail::Turn turn{worker(), "report"};
  const detail::QueryGraph& graph = state_->graph;
  const detail::Table* table = graph.cells.last_table();
  std::vector<QueryUsage> rows(table != nullptr ? table->position + 1 : 0);
  for (; table != nullptr; table = table->earlier) {
    rows[table->position] = {.name = table->type->name(),
                             .is_input = table->type->is_input(),
                             .runs = table->runs,
                             .seconds = static_cast<double>(table->nanoseconds) / 1e9};
  }
  graph.cells.for_each([&](detail::Id id, const detail::Cell& cell) {
    const detail::CellType& type = graph.cells.type(id);
    QueryUsage& row = rows[graph.cells.table_of(id).position];
    ++row.entries;
    row.bytes += type.size + (type.sized ? static_cast<const detail::SizedCell&>(cell).bytes : 0);
    for (detail::Id edge = cell.reads; edge != 0; edge = graph.edges[edge].next_read) {
      row.bytes += sizeof(detail::Edge);
    }
  });
  for (table = graph.cells.last_table(); table != nullptr; table = table->earlier) {
    if (table->type->purpose != detail::Purpose::shown) {
      rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(table->position));
    }
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [](const QueryUsage& a, const QueryUsage& b) { return a.name < b.name; });
  return rows;
}

}  // namespace pleach
