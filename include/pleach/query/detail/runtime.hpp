// The engine's algorithm: marking after a write, re-checking, and running.
//
// A write only queues its input. The next outermost get marks the input's readers dirty, and all
// that depend on those suspect. From then on, a clean cell has read only clean cells. A suspect
// cell is re-checked by bringing what it read up to date, in the order read; when one of those
// changes it makes its suspect readers dirty, and the check stops there, because the later reads
// may no longer happen. So there are no revision numbers, and a cell runs only when something that
// it read has changed.
//
// A query that fails keeps its edges and becomes clean, without a value. Marks pass through it to a
// reader that caught the exception; whoever asks for it in a later outermost get runs it again.
//
// `frames_` holds the cells that are running or being re-checked, each needed by the one below it.
// To reach one of them again is a cycle, which dooms it and all above it: their every read throws,
// and they fail even if they catch. A fatal error dooms all frames, and leaves their cells as they
// were. Doomed frames start no others, so there is one doom at a time.
//
// The byte budget takes a cell's value, and leaves its state and edges. So a re-check passes over a
// dropped cell that is clean, and to run that cell again changes nothing for its readers. A dirty
// one has no value to compare with, and counts as changed.
//
// One thread at a time uses an engine, so nothing here is atomic.
#pragma once

#include <pleach/query/detail/budget.hpp>
#include <pleach/query/detail/edges.hpp>
#include <pleach/query/detail/stacks.hpp>
#include <pleach/query/errors.hpp>
#include <pleach/query/settings.hpp>

#include <exception>
#include <functional>
#include <unordered_map>

namespace pleach::detail {

// Turns a cycle so that it reads the same wherever it was entered, in linear time.
inline void rotate_to_least(std::vector<std::string>& cycle) {
  const std::size_t size = cycle.size();
  std::array<std::size_t, 2> starts{0, 1};
  for (std::size_t same = 0; same != size && std::max(starts[0], starts[1]) < size;) {
    const int order = cycle[(starts[0] + same) % size].compare(cycle[(starts[1] + same) % size]);
    if (order == 0) {
      ++same;
    } else {
      std::size_t& loser = starts[order > 0 ? 0 : 1];
      loser += std::exchange(same, 0) + 1;
      loser += static_cast<std::size_t>(starts[0] == starts[1]);
    }
  }
  const auto least = static_cast<std::ptrdiff_t>(std::min(starts[0], starts[1]));
  std::rotate(cycle.begin(), cycle.begin() + least, cycle.end());
}

class Runtime {
 public:
  explicit Runtime(Query& query) : query_{query} {}

  Cells cells;
  Budget budget{cells};
  Counters counters;
  Limits limits;
  std::function<void(const CellType&, const Cell&)> observer;

  // The engine's own methods call this first.
  void require_idle(const char* action) const {
    if (!frames_.empty()) {
      throw Error{std::string{action} + " was called on an engine while it ran " +
                  cells.describe(frames_.back().cell) + "; a query may use only its Query&"};
    }
  }

  // Call before an input changes.
  void will_write(Id id) {
    if (Cell& cell = cells[id]; cell.readers != 0 && !cell.queued) {
      changed_.push_back(id);
      cell.queued = true;
    }
  }

  // The outermost get. It returns with the cell holding its value, or throws.
  void get(Id id, Cell& cell) {
    if (!changed_.empty()) {
      mark_readers();
    }
    if (cell.state == State::clean && cell.has_value) {
      ++counters.hits;
      return;
    }
    const Outermost outermost{*this};
    demand(id, cell);
  }

  bool is_ready(Id id) {
    require_idle("ready");
    mark_readers();
    return cells[id].state == State::clean && cells[id].has_value;
  }

  // Runs `work`, which allocates for the running query, and makes running out of memory fatal.
  template <class Work>
  decltype(auto) allocating(Work&& work) {
    try {
      return work();
    } catch (const std::bad_alloc&) {
      doom_all(std::current_exception());
      throw;
    }
  }

  // Call before the running query reads anything.
  void before_read() const {
    if (doom_ || frames_.empty()) [[unlikely]] {
      refuse_read();
    }
  }

  // Records that the running query read this cell.
  void note_read(Id id) {
    if (reads_.size() == reads_.capacity()) [[unlikely]] {
      make_room_for_reads();
    }
    reads_.push_back(id);
  }

  // Keeps the value of a sized cell until the running query ends.
  void borrow(Id id) noexcept { budget.lend(id, frames_.size()); }

  // A get by the running query. It returns with the cell holding its value, or throws.
  void read(Id id, Cell& cell) {
    note_read(id);
    if (cell.state == State::clean && cell.has_value) {
      ++counters.hits;
    } else {
      demand(id, cell);
    }
  }

  // The running query has returned. This throws if its result may not be kept.
  void end_run() {
    before_read();
    keep_reads();
  }

  // The running query's value is about to change.
  void will_change(const Cell& cell) noexcept {
    for (Id edge = cell.readers; edge != 0; edge = edges_[edge].next_reader) {
      // A clean reader, on a cycle or after a retry, has nothing to learn from this run.
      if (Cell& reader = cells[edges_[edge].reader]; reader.state == State::suspect) {
        reader.state = State::dirty;
      }
    }
  }

  // These two surround the storing of the running query's value, if it is sized.
  void will_store(const SizedCell& cell) noexcept {
    if (!cell.dropped || cell.state != State::clean) {
      will_change(cell);
    }
    budget.remove(frames_.back().cell);
  }

  // The frame below needs the value even if it is only re-checking, because it is now dirty.
  void stored(std::size_t bytes) noexcept {
    end_loans();
    budget.lend(frames_.back().cell, frames_.size() - 1);
    budget.add(frames_.back().cell, bytes);
  }

 private:
  struct Frame {
    Id cell;
    Id edge;                 // re-checking: the read reached so far
    std::size_t first_read;  // running: where its part of `reads_` starts
  };

  class Outermost {
   public:
    explicit Outermost(Runtime& runtime) : runtime_{runtime} { runtime.stacks_.start(); }
    Outermost(const Outermost&) = delete;
    Outermost& operator=(const Outermost&) = delete;
    ~Outermost() { runtime_.finish(); }

   private:
    Runtime& runtime_;
  };

  void finish() noexcept {
    if (!failures_.empty()) {
      for (const auto& failure : failures_) {
        cells[failure.first].failed = false;
      }
      failures_ = decltype(failures_){};
    }
    doom_ = nullptr;
    if (std::exchange(fatal_, false)) {
      budget.end_loans(1);  // A frame that could not start has not ended its own.
    }
    stacks_.finish();
  }

  // The top frame is done with the values that it read.
  void end_loans() noexcept {
    if (budget.has_loans()) [[unlikely]] {
      budget.end_loans(frames_.size());
    }
  }

  // If this runs out of memory, the next call starts over and finishes the job.
  void mark_readers() {
    for (std::size_t i = 0; i != changed_.size(); ++i) {
      const Cell& cell = cells[changed_[i]];
      for (Id edge = cell.readers; edge != 0; edge = edges_[edge].next_reader) {
        Cell& reader = cells[edges_[edge].reader];
        if (reader.state == State::clean) {
          changed_.push_back(edges_[edge].reader);
          reader.state = State::suspect;
          ++counters.marks;
        }
        if (cell.queued) {
          reader.state = State::dirty;
        }
      }
    }
    for (const Id id : changed_) {
      cells[id].queued = false;
    }
    changed_.clear();
  }

  [[gnu::noinline]] void demand(Id id, Cell& cell) {
    if (cell.active) [[unlikely]] {
      doom_cycle(id);
    } else if (cell.state == State::suspect && !recheck(id) && cell.has_value) {
      counters.hits += static_cast<std::uint64_t>(!doom_);
    } else if (!doom_ && !cell.failed && (cell.state == State::dirty || !cell.has_value)) {
      run(id, cell);
    }
    if (doom_ || cell.failed) [[unlikely]] {
      std::rethrow_exception(doom_ ? doom_ : failures_.at(id));
    }
  }

  // Settles a suspect cell, with an explicit stack, and returns whether it had to run.
  [[gnu::noinline]] bool recheck(Id root) noexcept {
    const std::size_t base = frames_.size();
    bool ran = false;
    for (start_recheck(root); frames_.size() > base;) {
      Frame& frame = frames_.back();
      const Id id = frame.cell;
      Cell& cell = cells[id];
      Id& next = frame.edge == 0 ? cell.reads : edges_[frame.edge].next_read;
      if (doom_) {
        if (!fatal_) {
          edges_.drop_from(next);
        }
        fail(id, doom_);
        end_loans();
        pop(cell);
      } else if (cell.state == State::dirty) {
        pop(cell);
        ran = id == root;
        run(id, cell);
      } else if (next == 0) {
        cell.state = State::clean;
        pop(cell);
      } else {
        frame.edge = next;
        const Id source = edges_[next].source;
        if (Cell& read = cells[source]; read.active) {
          cell.state = State::dirty;  // Running it finds the cycle.
        } else if (read.state == State::suspect) {
          start_recheck(source);
        } else if (read.state == State::dirty) {
          run(source, read);
        }
      }
    }
    return ran;
  }

  void start_recheck(Id id) noexcept {
    ++counters.rechecks;
    push(id, cells[id]);
  }

  // Afterwards the cell has a value or a remembered failure, unless the error was fatal.
  void run(Id id, Cell& cell) noexcept {
    if (running_ >= limits.depth || !stacks_.has_room()) [[unlikely]] {
      run_deeper(id, cell);
      return;
    }
    if (!push(id, cell)) {
      return;
    }
    ++running_;
    ++counters.runs;
    try {
      const CellType& type = cells.type(id);
      if (observer) [[unlikely]] {
        notify(type, cell);
      }
      type.run(cell, query_);
      if (cell.caught && cell.state == State::dirty) [[unlikely]] {
        will_change(cell);
        cell.caught = false;
      }
      cell.state = State::clean;
    } catch (...) {
      run_failed(id);
    }
    --running_;
    reads_.resize(frames_.back().first_read);
    end_loans();
    pop(cell);
  }

  // What an observer throws owes nothing to the inputs, so no query may catch it and be cached.
  [[gnu::noinline]] void notify(const CellType& type, const Cell& cell) {
    try {
      observer(type, cell);
    } catch (...) {
      doom_all(std::current_exception());
      throw;
    }
  }

  [[gnu::noinline]] void run_deeper(Id id, Cell& cell) noexcept {
    try {
      if (running_ >= limits.depth || stacks_.bytes_if_extended() > limits.stack_bytes) {
        throw LimitError{"queries nest " + std::to_string(running_) + " deep at " +
                         cells.describe(id) + ", past the limit on " +
                         (running_ >= limits.depth ? "depth" : "stack_bytes") +
                         "; end the recursion, or raise the limit with set_limits"};
      }
      stacks_.extend([&] { run(id, cell); });
    } catch (...) {
      doom_all(std::current_exception());
    }
  }

  // Called while the query's exception is being handled.
  [[gnu::noinline]] void run_failed(Id id) noexcept {
    if (fatal_) {
      return;
    }
    try {
      keep_reads();
      throw;
    } catch (const std::bad_alloc&) {
      doom_all(std::current_exception());
    } catch (...) {
      fail(id, doom_ ? doom_ : std::current_exception());
    }
  }

  void fail(Id id, const std::exception_ptr& error) noexcept {
    try {
      if (!fatal_) {
        failures_.emplace(id, error);
      }
    } catch (...) {
      doom_all(std::current_exception());
    }
    Cell& cell = cells[id];
    if (fatal_) {
      return;
    }
    if (cell.state != State::clean) {
      will_change(cell);
    }
    if (cells.type(id).sized) {
      budget.remove(id);
    }
    cells.type(id).drop_value(cell);
    cell.state = State::clean;
    cell.failed = cell.caught = true;
  }

  bool push(Id id, Cell& cell) noexcept {
    try {
      frames_.push_back({id, 0, reads_.size()});
    } catch (...) {
      doom_all(std::current_exception());
      return false;
    }
    return cell.active = true;
  }

  void pop(Cell& cell) noexcept {
    cell.active = false;
    frames_.pop_back();
    if (doom_ && !fatal_ && frames_.size() == first_doomed_) [[unlikely]] {
      doom_ = nullptr;
    }
  }

  void doom_all(const std::exception_ptr& error) noexcept {
    if (!std::exchange(fatal_, true)) {
      doom_ = error;
    }
  }

  [[gnu::noinline]] void doom_cycle(Id id) {
    first_doomed_ = frames_.size() - 1;
    while (frames_[first_doomed_].cell != id) {
      --first_doomed_;
    }
    allocating([&] {
      std::vector<std::string> path;
      for (std::size_t i = first_doomed_; i != frames_.size(); ++i) {
        path.push_back(cells.describe(frames_[i].cell));
      }
      rotate_to_least(path);
      doom_ = std::make_exception_ptr(CycleError{std::move(path)});
    });
  }

  [[noreturn, gnu::noinline]] void refuse_read() const {
    if (doom_) {
      std::rethrow_exception(doom_);
    }
    throw Error{"a Query& was used after its query returned; do not keep it"};
  }

  // Leaves the first of each of the running query's reads.
  std::span<const Id> distinct_reads() noexcept {
    const std::size_t first = frames_.back().first_read;
    std::size_t kept = first;
    for (std::size_t i = first; i != reads_.size(); ++i) {
      if (Cell& cell = cells[reads_[i]]; !cell.counted) {
        cell.counted = true;
        reads_[kept++] = reads_[i];
      }
    }
    reads_.resize(kept);
    for (std::size_t i = first; i != kept; ++i) {
      cells[reads_[i]].counted = false;
    }
    return std::span{reads_}.subspan(first);
  }

  void keep_reads() { edges_.set_reads(frames_.back().cell, distinct_reads()); }

  // A loop that reads the same few cells for ever needs no more memory than they do.
  [[gnu::noinline]] void make_room_for_reads() {
    distinct_reads();
    if (2 * reads_.size() >= reads_.capacity()) {
      allocating([&] { reads_.reserve(2 * reads_.capacity() + 64); });
    }
  }

  Query& query_;
  Edges edges_{cells};
  Stacks stacks_;
  std::vector<Id> changed_;  // written inputs, and while marking, the cells marked
  std::vector<Frame> frames_;
  std::vector<Id> reads_;
  std::size_t running_ = 0;
  std::unordered_map<Id, std::exception_ptr> failures_;
  std::exception_ptr doom_;
  std::size_t first_doomed_ = 0;
  bool fatal_ = false;
};

}  // namespace pleach::detail
