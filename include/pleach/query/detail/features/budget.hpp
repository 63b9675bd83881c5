// Counts the bytes of values that report their size, and drops the least recently used.
//
// A value is *lent* to a frame that has read it (loans.hpp), and *held* by each of its `Hold`s. One
// that is neither, and has any bytes, is in the list of those that may be dropped. Nothing here
// allocates, but to hold a cell that has no size, and so no room for a count.
#pragma once

#include <pleach/query/detail/graph/cell_map.hpp>
#include <pleach/query/detail/graph/cells.hpp>

#include <limits>
#include <optional>
#include <vector>

namespace pleach::detail {

template <class T>
concept ReportsSize = requires(const T& value) {
  { byte_size(value) } -> std::convertible_to<std::size_t>;
};

template <class T>
inline constexpr bool is_sized = ReportsSize<T>;
template <class T>
inline constexpr bool is_sized<std::optional<T>> = is_sized<T>;
template <class T, class Allocator>
inline constexpr bool is_sized<std::vector<T, Allocator>> = is_sized<T>;

template <class T>
std::size_t reported_size(const T& value) {
  if constexpr (ReportsSize<T>) {
    return byte_size(value);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? detail::reported_size(*value) : 0;
  } else {
    std::size_t sum = 0;
    for (const auto& element : value) {
      sum += detail::reported_size(element);
    }
    return sum;
  }
}

// The header of a query whose value reports its size.
struct SizedCell : Cell {
  using Cell::Cell;

  Id older = 0;     // the next in the list, or in the stack
  Id newer = 0;     // in the list
  Id borrower = 0;  // if it is lent, the depth of the frame; 0 is the outermost get
  std::uint32_t holds = 0;
  bool lent = false;
  bool dropped = false;   // its last run gave a value, which the budget took
  std::size_t bytes = 0;  // 0 without a value
};

class Budget {
 public:
  explicit Budget(Cells& cells) : cells_{cells} {}

  std::size_t bytes() const { return bytes_; }

  bool is_held(Id id) const {
    return cells_.type(id).sized ? at(id).holds != 0
                                 : !unsized_holds_.empty() && unsized_holds_.find(id) != nullptr;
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
    } else if (std::size_t* const holds = unsized_holds_.find(id)) {
      ++*holds;
    } else {
      unsized_holds_.set(id, 1);
    }
  }

  void release(Id id) noexcept {
    if (cells_.type(id).sized) {
      change(id, [](SizedCell& cell) { --cell.holds; });
      trim();
    } else if (--*unsized_holds_.find(id) == 0) {
      unsized_holds_.erase(id);
    }
  }

  void shrink() { unsized_holds_.shrink(); }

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
  std::size_t limit_ = std::numeric_limits<std::size_t>::max();
  std::size_t bytes_ = 0;
  Id oldest_ = 0;
  Id newest_ = 0;
  CellMap<std::size_t> unsized_holds_;
};

}  // namespace pleach::detail
