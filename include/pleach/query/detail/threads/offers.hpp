// The cells of one worker's fans, which other threads may settle ahead of it.
//
// The worker itself goes through each fan from the front, as a plain loop, and finds the rest ready
// or waits for it. Others take from the back. So they only warm the cache, and whatever they do or
// give up, the results, their order and the first exception are those of the plain loop.
#pragma once

#include <pleach/query/detail/graph/cells.hpp>

#include <optional>

namespace pleach::detail {

// What is true of all the cells of a fan.
struct Errand {
  Id asker;
  std::size_t frames;   // that the worker had
  std::size_t running;  // queries, for the limit on depth
  bool wants_value;     // or only to know whether it has changed
};

struct Task : Errand {
  Id cell;
};

inline bool needs_work(const Cell& cell, bool wants_value) {
  return !cell.active && !cell.failed &&
         (cell.state() != State::clean || (wants_value && !cell.has_value()));
}

class Offers {
 public:
  bool has_from(std::size_t frames) const {
    return !fans_.empty() && fans_.back().errand.frames >= frames;
  }

  void add(const Errand& errand, std::vector<Id>&& cells) {
    fans_.push_back({errand, std::move(cells)});
  }

  void withdraw_from(std::size_t frames) noexcept {
    while (has_from(frames)) {
      fans_.pop_back();
    }
    first_open_ = std::min(first_open_, fans_.size());
  }

  // From the outermost fan that was opened with at least so many frames, as that has the most work.
  std::optional<Task> take(const Cells& cells, std::size_t frames) noexcept {
    const auto open = fans_.begin() + static_cast<std::ptrdiff_t>(first_open_);
    auto fan = std::partition_point(
        open, fans_.end(), [&](const Offered& each) { return each.errand.frames < frames; });
    for (const bool is_first = fan == open; fan != fans_.end(); ++fan) {
      while (!fan->cells.empty()) {
        const Id id = fan->cells.back();
        fan->cells.pop_back();
        if (needs_work(cells[id], fan->errand.wants_value)) {
          return Task{fan->errand, id};
        }
      }
      first_open_ += is_first ? 1 : 0;
    }
    return std::nullopt;
  }

 private:
  struct Offered {
    Errand errand;
    std::vector<Id> cells;
  };

  std::vector<Offered> fans_;
  std::size_t first_open_ = 0;  // Those before it have no cells left.
};

}  // namespace pleach::detail
