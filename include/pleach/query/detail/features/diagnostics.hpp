// What queries emit beside their values.
//
// A cell's `emits` is set if it, or anything under it, may have a diagnostic. It is worked out
// whenever the cell is settled, which any change under it leads to. So gathering walks only the
// ways to diagnostics, and needs no part in comparing values.
#pragma once

#include <pleach/query/detail/graph/cell_map.hpp>
#include <pleach/query/detail/graph/edges.hpp>

#include <memory>

namespace pleach::detail {

// The last of those that one run has emitted. It never changes, so a scenario can share it.
struct Emitted {
  using List = std::shared_ptr<const Emitted>;

  Emitted(const TypeId& own_type, const List& before) : type{own_type}, earlier{before} {}
  Emitted(const Emitted&) = delete;
  Emitted& operator=(const Emitted&) = delete;

  ~Emitted() {
    while (earlier.use_count() == 1) {
      earlier = List{earlier->earlier};
    }
  }

  const TypeId& type;
  List earlier;
};

template <class T>
struct EmittedValue : Emitted {
  EmittedValue(T& given, const List& before)
      : Emitted{type_id<T>(), before}, value(std::move(given)) {}

  T value;
};

// What one worker's running queries have emitted so far. Each `depth` is that of the top frame.
class Emissions {
 public:
  bool has(std::size_t depth) const { return !running_.empty() && running_.back().depth == depth; }
  const Emitted::List& last() const { return running_.back().list; }

  template <class T>
  void add(std::size_t depth, T& value) {
    const Emitted::List list =
        std::make_shared<EmittedValue<T>>(value, has(depth) ? last() : Emitted::List{});
    end(depth);
    running_.push_back({depth, list});
  }

  void end(std::size_t depth) noexcept {
    if (has(depth)) [[unlikely]] {
      running_.pop_back();
    }
  }

 private:
  struct Running {
    std::size_t depth;
    Emitted::List list;
  };

  Buffer<Running> running_;
};

// What each query's last run emitted.
class Diagnostics {
 public:
  using List = Emitted::List;

  Diagnostics(Cells& cells, Edges& edges) : cells_{cells}, edges_{edges} {}

  bool in_use() const { return !lists_.empty(); }

  List of(Id id) const {
    const List* const found = lists_.find(id);
    return found != nullptr ? *found : List{};
  }

  // It cannot fail for a null list, or for a cell that has had one since it was last forgotten.
  void set(Id id, const List& list) {
    if (list || lists_.find(id) != nullptr) {
      lists_.set(id, list);
    }
  }

  void forget(Id id) noexcept {
    if (!lists_.empty()) {
      lists_.erase(id);
    }
  }

  void shrink() { lists_.shrink(); }

  // Call when all that the cell has read is settled.
  [[gnu::noinline]] void settle(Id id) noexcept {
    Id edge = cells_[id].reads;
    while (edge != 0 && !cells_[edges_[edge].source].emits) {
      edge = edges_[edge].next_read;
    }
    cells_[id].emits = edge != 0 || of(id);
  }

  // Those of one type at and under a settled cell: each cell's once, after those of what it read.
  template <class T>
  std::vector<T> gather(Id root) const {
    struct Step {
      Id cell, edge;
    };
    IdSet seen;
    Buffer<Step> path;
    std::vector<T> found;
    const auto enter = [&](Id id) {
      if (cells_[id].emits && seen.insert(id)) {
        path.push_back({id, cells_[id].reads});
      }
    };
    Buffer<const T*> own;  // the last first
    for (enter(root); !path.empty();) {
      if (auto& [id, edge] = path.back(); edge != 0) {
        enter(edges_[std::exchange(edge, edges_[edge].next_read)].source);
      } else {
        for (const Emitted* each = of(id).get(); each != nullptr; each = each->earlier.get()) {
          if (each->type == type_id<T>()) {
            own.push_back(std::addressof(static_cast<const EmittedValue<T>*>(each)->value));
          }
        }
        for (; !own.empty(); own.pop_back()) {
          found.push_back(*own.back());
        }
        path.pop_back();
      }
    }
    return found;
  }

 private:
  Cells& cells_;
  Edges& edges_;
  CellMap<List> lists_;
};

}  // namespace pleach::detail
