// The cells that are running or being re-checked, each needed by the one below it, and what the
// running ones have read so far.
#pragma once

#include <pleach/query/detail/graph/edges.hpp>

namespace pleach::detail {

struct Frame {
  Id cell;
  Id edge;  // re-checking: the read reached so far; running: the last run's read that is due next
  std::size_t first_read;  // running: where its reads start
};

class Frames {
 public:
  explicit Frames(Cells& cells) : cells_{cells} {}

  bool empty() const { return frames_.empty(); }
  std::size_t size() const { return frames_.size(); }
  Frame& top() const { return frames_.back(); }
  const Frame& operator[](std::size_t depth) const { return frames_[depth]; }

  // If it throws, it has changed nothing.
  void push(Id id, Cell& cell, Id edge) {
    frames_.push_back({id, edge, reads_.size()});
    cell.needed = cell.active = true;
  }

  void pop(Cell& cell) noexcept {
    cell.active = false;
    reads_.truncate(top().first_read);
    frames_.pop_back();
  }

  void note_read(Id id) {
    if (reads_.is_full()) [[unlikely]] {
      make_room_for_reads();
    }
    reads_.push_back(id);
  }

  // Leaves the first of each of the top frame's reads.
  [[gnu::always_inline]] Reads distinct_reads() noexcept {
    Id* const first = reads_.begin() + top().first_read;
    if (const auto count = reads_.end() - first;
        count > 2 || (count == 2 && first[0] == first[1])) {
      drop_repeated_reads(first);
    }
    return {first, reads_.end()};
  }

  void shrink() {
    frames_.shrink();
    reads_.shrink();
  }

 private:
  friend struct Invariants;

  [[gnu::noinline]] void drop_repeated_reads(Id* first) noexcept {
    Id* kept = first;
    for (const Id* read = first; read != reads_.end(); ++read) {
      if (Cell& cell = cells_[*read]; !cell.counted) {
        cell.counted = true;
        *kept++ = *read;
      }
    }
    reads_.truncate(static_cast<std::size_t>(kept - reads_.begin()));
    for (; first != kept; ++first) {
      cells_[*first].counted = false;
    }
  }

  // A loop that reads the same few cells for ever needs no more memory than they do.
  [[gnu::noinline]] void make_room_for_reads() {
    distinct_reads();
    if (2 * reads_.size() >= reads_.capacity()) {
      reads_.set_capacity(2 * reads_.capacity() + 64);
    }
  }

  Cells& cells_;
  Buffer<Frame> frames_;
  Buffer<Id> reads_;
};

}  // namespace pleach::detail
