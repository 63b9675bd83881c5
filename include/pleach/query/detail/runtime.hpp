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
// Within a scenario, the journal hears of each change to a cell before it is made. That may throw,
// so it comes before anything that must not be left half done.
//
// One thread at a time uses an engine, so only `turns` is atomic.
#pragma once

#include <pleach/query/detail/cycle.hpp>
#include <pleach/query/detail/journal.hpp>
#include <pleach/query/detail/stacks.hpp>
#include <pleach/query/detail/turn.hpp>
#include <pleach/query/detail/watcher.hpp>
#include <pleach/query/errors.hpp>
#include <pleach/query/settings.hpp>

#include <exception>
#include <functional>
#include <unordered_map>

namespace pleach::detail {

class Runtime {
 public:
  explicit Runtime(Query& query) : query_{query} {}

  Cells cells;
  Edges edges{cells};
  Budget budget{cells};
  Diagnostics diagnostics{cells, edges};
  Journal journal{cells, edges, budget, diagnostics};
  Turns turns;
  std::vector<Watcher*> watchers;
  Counters counters;
  Limits limits;
  std::function<void(const CellType&, const Cell&)> observer;

  // Each of the engine's own methods has one while it works.
  class Turn {
   public:
    Turn(Runtime& runtime, const char* action) : turns_{runtime.turns} {
      if (!turns_.try_take()) [[unlikely]] {
        runtime.refuse_turn(action);
      }
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { turns_.give_back(); }

   private:
    Turns& turns_;
  };

  // Call just before an input's value is replaced or dropped.
  void will_write(Id id) {
    queue(id);
    if (journal.is_open()) [[unlikely]] {
      journal.save_value(id);
    }
  }

  // If this runs out of memory, the next call starts over and finishes the job.
  void mark_readers() {
    const bool is_heard = is_watched();
    for (std::size_t i = 0; i != changed_.size(); ++i) {
      const Cell& cell = cells[changed_[i]];
      for (Id edge = cell.readers; edge != 0; edge = edges[edge].next_reader) {
        const Id id = edges[edge].reader;
        Cell& reader = cells[id];
        if (is_heard && reader.state != State::dirty) [[unlikely]] {
          announce(id, cell.queued ? changed_[i] : 0);
        }
        if (reader.state == State::clean) {
          changed_.push_back(id);
          reader.state = State::suspect;
          ++counters.marks;
        }
        if (cell.queued) {
          reader.state = State::dirty;
        }
      }
    }
    clear_queue();
  }

  Journal::Serial open_scenario() {
    mark_readers();
    return journal.open();
  }

  // Ends a scenario, and any inside it, unless it has ended.
  void close_scenario(Journal::Serial serial) noexcept {
    while (journal.is_open(serial)) {
      clear_queue();
      for (Watcher* const watcher : watchers) {
        watcher->closing(journal.innermost());
      }
      journal.close([&](Id id) { lost_value(id); },
                    [&](const Filing& added) {
                      if (!budget.is_held(added.id)) {
                        cells.unfile(added);
                        remove(added.id);
                      }
                    });
    }
  }

  // Gives back the memory of the largest get so far. The engine is idle, with no scenario open.
  void shrink() {
    journal.shrink();
    changed_.shrink_to_fit();
    frames_.shrink_to_fit();
    reads_.shrink_to_fit();
    cells.shrink();
    edges.shrink();
  }

  // Destroys a cell that has no edges, and is in no index.
  void remove(Id id) noexcept {
    if (cells.type(id).sized) {
      budget.remove(id);
    }
    diagnostics.forget(id);
    for (Watcher* const watcher : watchers) {
      watcher->forgotten(id);
    }
    cells.remove(id);
  }

  // The outermost get. It returns with the cell holding its value, or throws.
  void get(Id id, Cell& cell) {
    cell.needed = true;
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
    const Turn turn{*this, "ready"};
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
  void before_read() {
    if (!turns.is_mine() || doom_ || frames_.empty() || turns.is_stopping()) [[unlikely]] {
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
    cell.needed = true;  // Its edge may not last, in a scenario or a get that is stopped.
    if (cell.state == State::clean && cell.has_value) {
      ++counters.hits;
    } else {
      demand(id, cell);
    }
  }

  // The running query has returned. This throws if its result may not be kept.
  void end_run() {
    if (doom_) [[unlikely]] {
      std::rethrow_exception(doom_);
    }
    keep_run();
  }

  void emit(Diagnostic diagnostic) { diagnostics.emit(frames_.size(), std::move(diagnostic)); }

  // The running query's value is about to be replaced. If it is sized, `stored` comes after.
  void will_store(const Cell& cell) {
    will_change(cell);
    save_value();
  }

  void will_store(const SizedCell& cell) {
    if (!cell.dropped || cell.state != State::clean) {
      will_change(cell);
    }
    save_value();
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

  void queue(Id id) {
    if (Cell& cell = cells[id]; cell.readers != 0 && !cell.queued) {
      changed_.push_back(id);
      cell.queued = true;
    }
  }

  void clear_queue() noexcept {
    for (const Id id : changed_) {
      cells[id].queued = false;
    }
    changed_.clear();
  }

  // A query without its value runs when it is asked for, but to an input the loss is a write.
  void lost_value(Id id) {
    if (cells.type(id).run == nullptr) {
      queue(id);
    }
  }

  bool is_watched() const { return journal.is_open() || !watchers.empty(); }

  // The state of `reader` is about to change: to dirty, unless `source` is 0.
  [[gnu::noinline]] void announce(Id reader, Id source) {
    if (journal.is_open()) {
      journal.save_state(reader);
    }
    for (std::size_t i = 0; source != 0 && i != watchers.size(); ++i) {
      watchers[i]->dirtied(reader, source);
    }
  }

  // The value of the top frame's cell is about to change.
  void will_change(const Cell& cell) {
    for (Id edge = cell.readers; edge != 0; edge = edges[edge].next_reader) {
      // A clean reader, on a cycle or after a retry, has nothing to learn from this run.
      if (Cell& reader = cells[edges[edge].reader]; reader.state == State::suspect) {
        if (is_watched()) [[unlikely]] {
          announce(edges[edge].reader, edges[edge].source);
        }
        reader.state = State::dirty;
      }
    }
  }

  void save_value() {
    if (journal.is_open()) [[unlikely]] {
      journal.save_value(frames_.back().cell);
    }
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
      Id& next = frame.edge == 0 ? cell.reads : edges[frame.edge].next_read;
      if (turns.is_stopping()) [[unlikely]] {
        cancel();
      }
      if (doom_) {
        cut_short(id, next);
        fail(id, doom_);
        end_loans();
        pop(cell);
      } else if (cell.state == State::dirty) {
        pop(cell);
        ran = id == root;
        run(id, cell);
      } else if (next == 0) {
        if (diagnostics.in_use()) [[unlikely]] {
          diagnostics.settle(id);
        }
        cell.state = State::clean;
        pop(cell);
      } else {
        frame.edge = next;
        const Id source = edges[next].source;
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

  // A cell that is doomed by a cycle while it is re-checked ends as if it had run up to there.
  void cut_short(Id id, Id& unread) noexcept {
    fatal_if_thrown([&] {
      if (journal.is_open()) {
        journal.save_run(id);
      }
      const Id edge = frames_.back().edge;
      for (std::size_t i = 0; edge != 0 && i != watchers.size(); ++i) {
        watchers[i]->cut_short(id, edges[edge].source);
      }
      edges.drop_from(unread);
      diagnostics.set(id, nullptr);
    });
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
    if (turns.is_stopping()) [[unlikely]] {
      cancel();
      return;
    }
    if (!push(id, cell)) {
      return;
    }
    ++running_;
    ++counters.runs;
    ++cells.table_of(id).runs;
    try {
      const CellType& type = cells.type(id);
      if (observer || !watchers.empty()) [[unlikely]] {
        notify(id);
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
    for (Watcher* const watcher : watchers) {
      watcher->ended(id);
    }
    diagnostics.end_run(frames_.size());
    reads_.resize(frames_.back().first_read);
    end_loans();
    pop(cell);
  }

  // What an observer throws owes nothing to the inputs, so no query may catch it and be cached.
  [[gnu::noinline]] void notify(Id id) {
    try {
      if (observer) {
        observer(cells.type(id), cells[id]);
      }
      for (Watcher* const watcher : watchers) {
        watcher->started(id, frames_.size() > 1 ? frames_.rbegin()[1].cell : 0);
      }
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
      keep_run();
      throw;
    } catch (const std::bad_alloc&) {
      doom_all(std::current_exception());
    } catch (...) {
      fail(id, doom_ ? doom_ : std::current_exception());
    }
  }

  void fail(Id id, const std::exception_ptr& error) noexcept {
    Cell& cell = cells[id];
    fatal_if_thrown([&] {
      failures_.emplace(id, error);
      if (cell.state != State::clean) {
        will_change(cell);
      }
      save_value();
    });
    if (fatal_) {
      return;
    }
    // What a cycle's member read is not settled yet.
    cell.emits = cell.emits || doom_;
    if (cells.type(id).sized) {
      budget.remove(id);
    }
    cells.type(id).drop_value(cell);
    cell.state = State::clean;
    cell.failed = cell.caught = true;
  }

  bool push(Id id, Cell& cell) noexcept {
    try {
      if (journal.is_open()) [[unlikely]] {
        journal.save_state(id);
      }
      frames_.push_back({id, 0, reads_.size()});
    } catch (...) {
      doom_all(std::current_exception());
      return false;
    }
    cell.needed = cell.active = true;
    return true;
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

  // Does `work`, unless there has been a fatal error, and makes one of whatever it throws.
  template <class Work>
  void fatal_if_thrown(Work&& work) noexcept {
    try {
      if (!fatal_) {
        work();
      }
    } catch (...) {
      doom_all(std::current_exception());
    }
  }

  [[gnu::noinline]] void cancel() noexcept {
    fatal_if_thrown([] { throw Cancelled{"the get was cancelled; ask again to carry on"}; });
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

  [[noreturn, gnu::noinline]] void refuse_turn(const char* action) const {
    const std::string call = std::string{action} + " was called on an engine while ";
    if (!turns.is_mine()) {
      throw Error{call + "another thread was using it; one thread at a time may use an engine"};
    }
    if (frames_.empty()) {
      throw Error{call + "it was copying or destroying a key or value, which must not use it"};
    }
    throw Error{call + "it ran " + cells.describe(frames_.back().cell) +
                "; a query may use only its Query&"};
  }

  [[noreturn, gnu::noinline]] void refuse_read() {
    if (!turns.is_mine() && !turns.is_free()) {
      throw Error{"a Query& was used from another thread than its query's; it is for that alone"};
    }
    if (!turns.is_mine() || frames_.empty()) {
      throw Error{"a Query& was used after its query returned; do not keep it"};
    }
    if (turns.is_stopping()) {
      cancel();
    }
    std::rethrow_exception(doom_);
  }

  // Leaves the first of each of the running query's reads.
  std::span<const Id> distinct_reads() noexcept {
    const std::size_t first = frames_.back().first_read;
    const std::span<const Id> reads = std::span{reads_}.subspan(first);
    const bool is_plain = reads.size() < 2 || (reads.size() == 2 && reads[0] != reads[1]);
    return is_plain ? reads : drop_repeated_reads(first);
  }

  std::span<const Id> drop_repeated_reads(std::size_t first) noexcept {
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

  // Records what the running query has read and emitted.
  void keep_run() {
    if (journal.is_open() || diagnostics.in_use()) [[unlikely]] {
      keep_whole_run();
    } else {
      edges.set_reads(frames_.back().cell, distinct_reads());
    }
  }

  // How far a query on a cycle gets depends on who was asked first, so it emits nothing.
  [[gnu::noinline]] void keep_whole_run() {
    const Id id = frames_.back().cell;
    const std::span<const Id> reads = distinct_reads();
    Diagnostics::List emitted = doom_ ? nullptr : diagnostics.emitted(frames_.size());
    if (journal.is_open() && (emitted != diagnostics.of(id) || !edges.reads_are(id, reads))) {
      journal.save_run(id);
    }
    diagnostics.set(id, std::move(emitted));
    edges.set_reads(id, reads);
    if (diagnostics.in_use()) {
      diagnostics.settle(id);
    }
  }

  // A loop that reads the same few cells for ever needs no more memory than they do.
  [[gnu::noinline]] void make_room_for_reads() {
    distinct_reads();
    if (2 * reads_.size() >= reads_.capacity()) {
      allocating([&] { reads_.reserve(2 * reads_.capacity() + 64); });
    }
  }

  Query& query_;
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
