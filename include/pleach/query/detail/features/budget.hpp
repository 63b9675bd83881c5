// Counts the bytes of values that report their size, and drops the least recently used.
//
// A value is *lent* to a frame that has read it (loans.hpp), and *held* by each of its `Hold`s. One
// that is neither, and has any bytes, is in the list of those that may be dropped. Nothing here
// allocates, but to keep a cell, which is all that it takes to hold one that has no size.
#pragma once

#include <pleach/query/detail/graph/cells.hpp>

#include <cstdint>

namespace pleach::detail {

class Budget {
 public:
  explicit Budget(Cells& cells) : cells_{cells} {}

  std::size_t bytes() const { return bytes_; }

  bool is_limited() const { return limit_ != SIZE_MAX; }

  bool is_held(Id id) const {
    return kept_.find(id) != 0 || (cells_.type(id).sized && at(id).holds != 0);
  }

  void set_limit(std::size_t limit) noexcept {
    limit_ = limit;
    trim();
  }

  // Counts the value that the cell has just been given.
  void add(Id id, std::size_t bytes) noexcept {
    change(id, [&](SizedCell& cell) { cell.bytes = bytes; });
    bytes_ += bytes;
    trim();
  }

  // Call before the cell loses its value, or is found to have none.
  void remove(Id id) noexcept {
    change(id, [&](SizedCell& cell) { bytes_ -= std::exchange(cell.bytes, 0); });
    at(id).dropped = false;
  }

  void hold(Id id) {
    if (cells_.type(id).sized) {
      change(id, [](SizedCell& cell) { ++cell.holds; });
    } else {
      keep(id);
    }
  }

  void release(Id id) noexcept {
    if (cells_.type(id).sized) {
      change(id, [](SizedCell& cell) { --cell.holds; });
      trim();
    } else {
      let_go(id);
    }
  }

  // These keep a cell from being collected, but leave its value to the budget.
  void keep(Id id) { kept_.assign(id, kept_.find(id) + 1); }
  void let_go(Id id) noexcept { kept_.assign(id, kept_.find(id) - 1); }

  void shrink() { kept_.shrink(); }

 private:
  friend class Loans;
  friend struct Invariants;

  SizedCell& at(Id id) const { return static_cast<SizedCell&>(cells_[id]); }

  static bool is_listed(const SizedCell& cell) {
    return cell.bytes != 0 && !cell.lent && cell.holds == 0;
  }

  // Edits a cell, and makes it the newest in the list if it then belongs there.
  template <class Edit>
  void change(Id id, Edit edit) noexcept {
    SizedCell& cell = at(id);
    if (is_listed(cell)) {
      (cell.older != 0 ? at(cell.older).newer : oldest_) = cell.newer;
      (cell.newer != 0 ? at(cell.newer).older : newest_) = cell.older;
    }
    edit(cell);
    if (is_listed(cell)) {
      cell.newer = 0;
      cell.older = std::exchange(newest_, id);
      (cell.older != 0 ? at(cell.older).newer : oldest_) = id;
    }
  }

  void trim() noexcept {
    while (bytes_ > limit_ && oldest_ != 0) {
      const Id id = oldest_;
      remove(id);
      cells_.type(id).drop_value(at(id));
      at(id).dropped = true;
    }
  }

  Cells& cells_;
  std::size_t limit_ = SIZE_MAX;
  std::size_t bytes_ = 0;
  Id oldest_ = 0;
  Id newest_ = 0;
  IdMap kept_;  // how many times each is
};

}  // namespace pleach::detail
