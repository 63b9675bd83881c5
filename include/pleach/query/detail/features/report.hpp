// What an engine holds, and where its time goes.
#pragma once

#include <pleach/detail/clock.hpp>
#include <pleach/query/detail/graph/graph.hpp>

#include <algorithm>

namespace pleach::detail {

// Adds the time of each run, less that of the runs within it, to its query's table.
class Timer final : public Watcher {
 public:
  explicit Timer(Cells& cells) : cells_{cells} {}

  void started(Id query, Id) override {
    charge();
    running_.push_back(query);
  }

  void ended(Id query) noexcept override {
    if (!running_.empty() && running_.back() == query) {
      charge();
      running_.pop_back();
    }
  }

 private:
  void charge() noexcept {
    const std::int64_t now = steady_nanoseconds();
    if (!running_.empty()) {
      cells_.table_of(running_.back()).nanoseconds += now - last_;
    }
    last_ = now;
  }

  Cells& cells_;
  Buffer<Id> running_;
  std::int64_t last_ = 0;
};

template <class Rows>
Rows report(const QueryGraph& graph) {
  Rows rows;
  for (const Table* const table : graph.cells.tables()) {
    rows.push_back({.name = table->type->name(),
                    .is_input = table->type->is_input(),
                    .runs = table->runs,
                    .seconds = static_cast<double>(table->nanoseconds) / 1e9});
  }
  graph.cells.for_each([&](Id id, const Cell& cell) {
    const CellType& type = graph.cells.type(id);
    QueryUsage& row = rows[graph.cells.table_of(id).position];
    ++row.entries;
    row.bytes += type.size + (type.sized ? static_cast<const SizedCell&>(cell).bytes : 0);
    for (Id edge = cell.reads; edge != 0; edge = graph.edges[edge].next_read) {
      row.bytes += sizeof(Edge);
    }
  });
  std::stable_sort(rows.begin(), rows.end(),
                   [](const QueryUsage& a, const QueryUsage& b) { return a.name < b.name; });
  return rows;
}

}  // namespace pleach::detail
