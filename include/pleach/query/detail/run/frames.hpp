// The cells that are running or being re-checked, each needed by the one below it, and what the
// running ones have read so far.
#pragma once

#include <pleach/detail/push.hpp>
#include <pleach/query/detail/graph/edges.hpp>
#include <pleach/query/detail/graph/entrance.hpp>

namespace pleach::detail {

struct Frame {
  Id cell;
  Id edge;  // re-checking: the read reached so far; running: the last run's read that is due next
  std::size_t first_read;  // running: where its reads start
};

class Frames {
 public:
  Frames(Cells& cells, Entrance* const& entrance) : cells_{cells}, entrance_{entrance} {}

  bool empty() const { return frames_.empty(); }
  std::size_t size() const { return frames_.size(); }
  Frame& top() { return frames_.back(); }
  const Frame& top() const { return frames_.back(); }
  const Frame& operator[](std::size_t depth) const { return frames_[depth]; }

  // If it throws, it has changed nothing.
  [[gnu::always_inline]] void push(Id id, Cell& cell, Id edge) {
    detail::push(frames_, {id, edge, read_count_});
    cell.active = true;
    cell.note_hit();  // A plain store would merge with that one, and stall after a `pop`.
  }

  void pop(Cell& cell) noexcept {
    cell.active = false;
    read_count_ = top().first_read;
    frames_.pop_back();
  }

  void note_read(Id id) {
    if (read_count_ == read_room_) [[unlikely]] {
      make_room_for_reads();
    }
    reads_[read_count_++] = id;
  }

  void forget_reads() noexcept { read_count_ = top().first_read; }

  // Leaves the first of each of the top frame's reads.
  [[gnu::always_inline]] Reads distinct_reads() noexcept {
    Id* const first = reads_.data() + top().first_read;
    if (const std::size_t count = read_count_ - top().first_read;
        count > 2 || (count == 2 && first[0] == first[1])) {
      drop_repeated_reads(first);
    }
    return {first, reads_.data() + read_count_};
  }

  // No frame may be open.
  void shrink() {
    std::vector<Frame>{}.swap(frames_);
    std::vector<Id>{}.swap(reads_);
    read_room_ = 0;
  }

 private:
  friend struct Invariants;

  [[gnu::noinline]] void drop_repeated_reads(Id* first) noexcept {
    Id* last = reads_.data() + read_count_;
    last = entrance_ != nullptr ? entrance_->drop_repeats(first, last)
                                : drop_repeats(cells_, first, last);
    read_count_ = static_cast<std::size_t>(last - reads_.data());
  }

  // A loop that reads the same few cells for ever needs no more memory than they do.
  [[gnu::noinline]] void make_room_for_reads() {
    distinct_reads();
    if (2 * read_count_ >= read_room_) {
      reads_.resize(2 * read_room_ + 64);
      read_room_ = reads_.size();
    }
  }

  Cells& cells_;
  Entrance* const& entrance_;
  std::vector<Frame> frames_;
  std::vector<Id> reads_;  // The first `read_count_` are in use, of `read_room_`.
  std::size_t read_count_ = 0;
  std::size_t read_room_ = 0;
};

}  // namespace pleach::detail
