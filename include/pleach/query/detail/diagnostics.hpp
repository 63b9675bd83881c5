// What queries emit beside their values.
//
// A cell's `emits` is set if it, or anything under it, may have a diagnostic. It is worked out
// whenever the cell is settled, which any change under it leads to. So gathering walks only the
// ways to diagnostics, and needs no part in comparing values.
#pragma once

#include <pleach/query/detail/edges.hpp>

#include <unordered_map>

namespace pleach::detail {

struct Diagnostic {
  const TypeId* type;
  std::shared_ptr<const void> value;
};

class Diagnostics {
 public:
  using List = std::shared_ptr<const std::vector<Diagnostic>>;  // null if it would be empty

  Diagnostics(Cells& cells, Edges& edges) : cells_{cells}, edges_{edges} {}

  bool in_use() const { return !lists_.empty() || !depths_.empty(); }

  // Adds to those of the run in the frame at `depth`, which is the top one.
  void emit(std::size_t depth, Diagnostic diagnostic) {
    if (depths_.empty() || depths_.back().first != depth) {
      depths_.emplace_back(depth, std::vector<Diagnostic>{});
    }
    depths_.back().second.push_back(std::move(diagnostic));
  }

  List emitted(std::size_t depth) const {
    if (depths_.empty() || depths_.back().first != depth) {
      return nullptr;
    }
    return std::make_shared<const std::vector<Diagnostic>>(depths_.back().second);
  }

  void end_run(std::size_t depth) noexcept {
    if (!depths_.empty() && depths_.back().first == depth) {
      depths_.pop_back();
    }
  }

  List of(Id id) const {
    const auto found = lists_.find(id);
    return found == lists_.end() ? nullptr : found->second;
  }

  // It cannot fail for a null list, or for a cell that has had one since it was last forgotten.
  void set(Id id, List list) {
    if (const auto found = lists_.find(id); found != lists_.end()) {
      found->second = std::move(list);
    } else if (list) {
      lists_.emplace(id, std::move(list));
    }
  }

  void forget(Id id) noexcept {
    if (!lists_.empty()) {
      lists_.erase(id);
    }
  }

  // Call when all that the cell has read is settled.
  [[gnu::noinline]] void settle(Id id) noexcept {
    Id edge = cells_[id].reads;
    while (edge != 0 && !cells_[edges_[edge].source].emits) {
      edge = edges_[edge].next_read;
    }
    cells_[id].emits = edge != 0 || of(id) != nullptr;
  }

  // Visits those at and under a settled cell: each cell's once, after those of what it read.
  template <class Visit>
  void gather(Id root, Visit&& visit) const {
    IdSet seen;
    std::vector<std::pair<Id, Id>> path;  // a cell, and its next edge
    const auto enter = [&](Id id) {
      if (cells_[id].emits && seen.insert(id)) {
        path.emplace_back(id, cells_[id].reads);
      }
    };
    for (enter(root); !path.empty();) {
      if (auto& [id, edge] = path.back(); edge != 0) {
        enter(edges_[std::exchange(edge, edges_[edge].next_read)].source);
      } else {
        if (const List list = of(id)) {
          std::for_each(list->begin(), list->end(), visit);
        }
        path.pop_back();
      }
    }
  }

 private:
  Cells& cells_;
  Edges& edges_;
  std::unordered_map<Id, List> lists_;
  std::vector<std::pair<std::size_t, std::vector<Diagnostic>>> depths_;  // of the running queries
};

}  // namespace pleach::detail
