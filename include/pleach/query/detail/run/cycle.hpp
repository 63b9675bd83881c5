// Makes the errors of cycles.
#pragma once

#include <pleach/query/detail/graph/cells.hpp>
#include <pleach/query/errors.hpp>

#include <algorithm>

namespace pleach::detail {

// Where to start a cycle so that it reads the same wherever it was entered, in linear time.
inline std::size_t least_rotation(const std::vector<std::string>& cycle) {
  const std::size_t size = cycle.size();
  std::size_t first = 0;
  std::size_t second = 1;
  for (std::size_t same = 0; same != size && first < size && second < size;) {
    const int order = cycle[(first + same) % size].compare(cycle[(second + same) % size]);
    if (order == 0) {
      ++same;
    } else {
      std::size_t& loser = order > 0 ? first : second;
      loser += same + 1;
      loser += static_cast<std::size_t>(first == second);
      same = 0;
    }
  }
  return std::min(first, second);
}

struct CycleErrors {
  // `path` describes `ids`, from the one at `first` round.
  static CycleError make(const std::string& message, std::vector<std::string>&& path,
                         const Cells& cells, const std::vector<Id>& ids, std::size_t first) {
    CycleError error{message, std::move(path)};
    error.calls_ = new CallCopies{ids.size()};
    for (std::size_t i = 0; i != ids.size(); ++i) {
      const Id id = ids[(first + i) % ids.size()];
      error.calls_->add(cells.type(id), cells[id]);
    }
    return error;
  }

  // Each of `loop` reads the next, and the last reads the first.
  static CycleError of_loop(const Cells& cells, const std::vector<Id>& loop) {
    const std::size_t size = loop.size();
    std::vector<std::string> texts(size);
    for (std::size_t i = 0; i != size; ++i) {
      texts[i] = cells.describe(loop[i]);
    }
    const std::size_t first = least_rotation(texts);
    std::vector<std::string> path(size);
    for (std::size_t i = 0; i != size; ++i) {
      path[i].swap(texts[(first + i) % size]);
    }
    const std::string message = CycleError::describe(path);
    return make(message, std::move(path), cells, loop, first);
  }
};

}  // namespace pleach::detail
