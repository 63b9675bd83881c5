// The exceptions of one outermost get.
//
// A query that fails keeps its edges and becomes clean, without a value. Marks pass through it to a
// reader that caught the exception; whoever asks for it in a later outermost get runs it again.
//
// To reach a cell that has a frame is a cycle. Unless it can be iterated, that dooms the frame and
// all above it: their every read throws, and they fail even if they catch. A fatal error dooms all
// frames, and leaves their cells as they were. Doomed frames start no others, so there is one doom
// at a time.
//
// All who read a failed query get one exception object, since no exception can be copied without
// knowing its type. So nothing that depends on who asked is put in it while a query can still catch
// it and be cached: it gets its query stack as it becomes fatal, or as it leaves the outermost get.
#pragma once

#include <pleach/query/detail/graph/graph.hpp>
#include <pleach/query/detail/run/cycle.hpp>
#include <pleach/query/detail/run/frames.hpp>
#include <pleach/query/errors.hpp>

#include <exception>

namespace pleach::detail {

[[noreturn]] inline void throw_cancelled() {
  throw Cancelled{"the get was cancelled; ask again to carry on"};
}

class Failures {
 public:
  Failures(QueryGraph& graph, const Frames& frames)
      : cells_{graph.cells}, edges_{graph.edges}, frames_{frames}, errors_{graph.failures} {}

  // With threads, failures are shared, and are forgotten as the get that this names ends.
  const void* request = nullptr;

  bool is_doomed() const { return static_cast<bool>(doom_); }
  bool is_fatal() const { return fatal_; }

  // Throws the doom if there is one, and otherwise what this cell failed with.
  [[noreturn, gnu::noinline]] void rethrow(Id id = 0) const {
    std::rethrow_exception(doom_ ? doom_ : errors_.find(id)->error);
  }

  // The same, out of the outermost get.
  [[noreturn, gnu::noinline]] void leave(Id root) const {
    if (fatal_) {
      rethrow();
    }
    try {
      rethrow(root);
    } catch (Error& error) {
      std::vector<Id> path;
      for (Id id = root; id != 0; id = cause_of(id)) {
        path.push_back(Id{id});
      }
      note_stack(error, path.size(), path.data());
      throw;
    }
  }

  // Remembers for a cell the doom if there is one, and otherwise the exception being handled.
  void remember(Id id) { remember(id, doom_ ? doom_ : std::current_exception()); }
  void remember(Id id, const std::exception_ptr& error) { errors_[id] = {error, this, request}; }

  // Makes the exception being handled fatal.
  [[gnu::noinline]] void doom_all() noexcept {
    if (!fatal_) {
      fatal_ = true;
      doom_ = std::current_exception();
      try {
        note_frames();
      } catch (...) {
        // The error is no `Error`, or there is no memory for its stack.
      }
    }
  }

  // Does `work`, unless there has been a fatal error, and makes one of whatever it throws.
  template <class Work>
  void fatal_if_thrown(const Work& work) noexcept {
    try {
      if (!fatal_) {
        work();
      }
    } catch (...) {
      doom_all();
    }
  }

  [[gnu::noinline]] void cancel() noexcept { fatal_if_thrown(throw_cancelled); }

  // Dooms the frames from `depth` up.
  void doom_from(std::size_t depth, const std::exception_ptr& error) noexcept {
    first_doomed_ = depth;
    doom_ = error;
  }

  // The error for the top frame's read of the cell at `depth`.
  CycleError cycle_from(std::size_t depth) const {
    std::vector<Id> loop(frames_.size() - depth);
    for (std::size_t i = 0; i != loop.size(); ++i) {
      loop[i] = frames_[depth + i].cell;
    }
    return CycleErrors::of_loop(cells_, loop);
  }

  // A frame has ended, and a cycle's doom ends with the last of its frames.
  void popped() noexcept {
    if (doom_ && !fatal_ && frames_.size() == first_doomed_) [[unlikely]] {
      doom_ = nullptr;
    }
  }

  // The outermost get has ended.
  void clear() noexcept {
    for (; request == nullptr && !errors_.empty(); errors_.erase(errors_.last())) {
      cells_[errors_.last()].failed = false;
    }
    doom_ = nullptr;
    fatal_ = false;
  }

  void shrink() { errors_.shrink(); }

 private:
  // The read whose exception a failed query passed on, or 0. Only those that failed before it
  // count, which ends the way round a cycle.
  Id cause_of(Id id) const {
    const std::exception_ptr& own = errors_.find(id)->error;
    Id cause = 0;
    for (Id edge = cells_[id].reads; edge != 0; edge = edges_[edge].next_read) {
      const Id read = edges_[edge].source;
      if (cells_[read].failed && errors_.place(read) < errors_.place(id) &&
          errors_.find(read)->error == own) {
        cause = read;
      }
    }
    return cause;
  }

  void note_frames() const {
    try {
      rethrow();
    } catch (Error& error) {
      note_stack(error, frames_.size(), nullptr);
    }
  }

  // The queries are those of `path`, or without one, those of the frames.
  void note_stack(Error& error, std::size_t depth, const Id* path) const {
    constexpr std::size_t each_end = 32;
    const bool is_cut = depth > 2 * each_end;
    std::vector<std::string> lines(is_cut ? 2 * each_end + 1 : depth);
    for (std::size_t i = 0, line = 0; i != depth; ++i) {
      if (is_cut && i == each_end) {
        lines[line++] = '(' + std::to_string(depth - 2 * each_end) + " more)";
        i = depth - each_end;
      }
      lines[line++] = cells_.describe(path != nullptr ? path[i] : frames_[i].cell);
    }
    query_stack_of(error).set(std::move(lines));
  }

  Cells& cells_;
  const Edges& edges_;
  const Frames& frames_;
  CellMap<Failure>& errors_;
  std::exception_ptr doom_;
  std::size_t first_doomed_ = 0;
  bool fatal_ = false;
};

}  // namespace pleach::detail
