// What queries emit beside their values.
//
// A cell's `emits` is set if it, or anything under it, may have a diagnostic. It is worked out
// whenever the cell is settled, which any change under it leads to. So gathering walks only the
// ways to diagnostics, and needs no part in comparing values.
#pragma once

#include <pleach/query/detail/emitted.hpp>
#include <pleach/query/detail/graph/cell_map.hpp>
#include <pleach/query/detail/graph/edges.hpp>

#include <boost/smart_ptr/intrusive_ptr.hpp>

namespace pleach::detail {

// What each query's last run emitted.
class Diagnostics {
 public:
  using List = boost::intrusive_ptr<const Emitted>;

  Diagnostics(Cells& cells, Edges& edges) : cells_{cells}, edges_{edges} {}

  bool in_use() const { return !lists_.empty(); }

  const Emitted* of(Id id) const {
    const List* const found = lists_.find(id);
    return found != nullptr ? found->get() : nullptr;
  }

  // Call before a query emits. Its room lasts until it is forgotten.
  void make_room(Id id) { lists_[id]; }

  void set(Id id, const Emitted* last) noexcept {
    if (List* const found = lists_.find(id)) {
      *found = last;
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
    cells_[id].emits =
        (edge != 0 && cells_.type(id).purpose != Purpose::silent) || of(id) != nullptr;
  }

  // Those of one type at and under a settled cell: each cell's once, after those of what it read.
  // It returns false if it meets a cycle that another thread is solving again, whose edges are
  // not those of its last runs meanwhile.
  PLEACH_DETAIL_DECLARE bool gather(Id root, const TypeId& type,
                                    std::vector<const Emitted*>& found) const;

 private:
  Cells& cells_;
  Edges& edges_;
  CellMap<List> lists_;
};

}  // namespace pleach::detail

#if !defined(PLEACH_COMPILED)
#include <pleach/query/detail/compiled/diagnostics.hpp>
#endif
