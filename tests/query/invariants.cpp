#include "invariants.hpp"

#include <pleach/query/detail/features/journal.hpp>
#include <pleach/query/detail/run/worker.hpp>

#include <algorithm>
#include <set>

// Catch2's macros would take most of the time of the tests that call this after every step.
#define INVARIANT(...) ((__VA_ARGS__) ? void() : throw std::logic_error{"broken: " #__VA_ARGS__})

namespace pleach::detail {
namespace {

std::vector<Id> reads_of(const Worker& worker, Id first) {
  std::vector<Id> sources;
  for (Id edge = first; edge != 0; edge = worker.graph.edges[edge].next_read) {
    sources.push_back(worker.graph.edges[edge].source);
  }
  return sources;
}

SizedCell size_of(const Worker& worker, Id id) {
  return worker.graph.cells.type(id).sized ? static_cast<SizedCell&>(worker.graph.cells[id])
                                           : SizedCell{};
}

}  // namespace

struct Invariants {
  const Worker& worker;
  const Cells& cells = worker.graph.cells;
  const Edges& edges = worker.graph.edges;
  const Frames& frames = worker.frames;
  const Budget& budget = worker.graph.budget;
  // Null until a scenario has been opened.
  const Journal* const opened = static_cast<const Journal*>(worker.graph.scenarios.recorder);

  static void park_eagerly(Worker& eager) { eager.graph.marks.patience_ = 0; }

  void check_at_rest() const {
    INVARIANT(frames.empty() && frames.read_count_ == 0);
    INVARIANT(!worker.failures.is_doomed() && !worker.failures.is_fatal());
    INVARIANT(worker.hooks.loans.empty());
    INVARIANT(worker.graph.failures.empty() && worker.graph.clean_members == 0);
    std::size_t count = 0;
    cells.for_each([&](Id id, const Cell& cell) {
      ++count;
      INVARIANT(!cell.active && !cell.failed && !cell.counted && !is_provisional(cell));
      INVARIANT(!cells.type(id).is_input() || (cell.state() == State::clean && cell.reads == 0));
      INVARIANT(!cells.type(id).is_knot() || !cell.emits);
      check_marks(id, cell);
    });
    INVARIANT(count == cells.size());
    check_diagnostics();
    check_edges();
    check_budget();
    if (opened != nullptr) {
      check_journal(*opened);
    }
  }

  void check_running() const {
    for (std::size_t depth = 1; depth <= frames.size(); ++depth) {
      const Frame& frame = frames[depth - 1];
      INVARIANT(cells[frame.cell].active && !cells[frame.cell].parked);
      const std::size_t end = depth < frames.size() ? frames[depth].first_read : frames.read_count_;
      // A fallback takes over the reads of the run before it, but not their values.
      const CycleRules* const rules = cells.type(frame.cell).on_cycle;
      const bool may_recover = rules != nullptr && rules->recovers;
      for (std::size_t i = frame.first_read; i != end; ++i) {
        const Id read = frames.reads_[i];
        INVARIANT(!cells.type(read).sized || budget.at(read).lent || may_recover);
        INVARIANT(size_of(worker, read).borrower <= depth || may_recover);
      }
    }
    check_budget();
  }

  void check_marks(Id id, const Cell& cell) const {
    const std::vector<Id>& changed = worker.graph.marks.changed_;
    const bool is_listed = std::count(changed.begin(), changed.end(), id) != 0;
    INVARIANT(cell.queued == (is_listed && cells.type(id).is_input()));
    if (cell.state() != State::clean) {
      return;
    }
    INVARIANT(!cell.parked);
    // A get that ends in the middle of a cycle leaves some members failed, and the rest stale.
    const bool may_be_on_cycle = cell.caught && cell.emits && !cell.has_value();
    for (const Id source : reads_of(worker, cell.reads)) {
      const bool is_marking = std::count(changed.begin(), changed.end(), source) != 0;
      INVARIANT(cells[source].state() == State::clean || may_be_on_cycle || is_marking);
    }
  }

  // Gathering must find its way from each clean cell to all the diagnostics under it.
  void check_diagnostics() const {
    std::set<Id> seen;
    const auto climb = [&](const auto& self, Id id) -> void {
      if (cells[id].state() == State::clean && !cells.type(id).is_knot() &&
          cells.type(id).purpose != Purpose::silent && seen.insert(id).second) {
        INVARIANT(cells[id].emits);
        edges.for_each_reader(cells[id], [&](Id reader, bool) {
          self(self, reader);
          return true;
        });
      }
    };
    cells.for_each([&](Id id, const Cell&) {
      if (worker.graph.diagnostics.of(id)) {
        climb(climb, id);
      }
    });
  }

  void check_edges() const {
    std::set<Id> linked;
    cells.for_each([&](Id id, const Cell& cell) { check_readers(id, cell, linked); });
    std::size_t used = 0;
    cells.for_each([&](Id id, const Cell& cell) {
      std::set<Id> sources;
      for (Id edge = cell.reads; edge != 0; edge = edges[edge].next_read, ++used) {
        INVARIANT(edges[edge].reader == id && sources.insert(edges[edge].source).second);
        INVARIANT(cells[edges[edge].source].state() != State::vacant);
        const bool is_linked = linked.erase(edge) != 0;
        INVARIANT(is_linked == (edges[edge].previous_reader != 0));
        INVARIANT(is_linked || (cell.parked && cell.state() == State::dirty));
      }
    });
    INVARIANT(linked.empty());
    for (std::size_t i = 0; opened != nullptr && i != opened->runs_.size(); ++i) {
      used += reads_of(worker, opened->runs_[i].reads).size();
    }
    INVARIANT(edges.pages_.empty() ||
              used + edges.available_ + 1 == edges.pages_.size() * Edges::page_edges);
  }

  void check_readers(Id id, const Cell& cell, std::set<Id>& linked) const {
    Id first = cell.readers;
    if (cell.has_sole_reader) {
      const std::vector<Id> reads = reads_of(worker, cells[cell.readers].reads);
      const std::ptrdiff_t position = std::find(reads.begin(), reads.end(), id) - reads.begin();
      INVARIANT(position < std::min(std::ssize(reads), Edges::first_few + 1));  // after a knot
      first = edges.find_read(cell.readers, id);
      INVARIANT(edges[first].next_reader == 0);
    }
    bool among_parked = false;
    for (Id edge = first; edge != 0; edge = edges[edge].next_reader) {
      INVARIANT(edges[edge].source == id && linked.insert(edge).second);
      const Id next = edges[edge].next_reader;
      INVARIANT(edges[next != 0 ? next : first].previous_reader == edge);
      INVARIANT(cells[edges[edge].reader].parked || !among_parked);
      among_parked = cells[edges[edge].reader].parked;
    }
  }

  void check_budget() const {
    std::set<Id> listed;
    Id before = 0;
    for (Id id = budget.oldest_; id != 0; before = std::exchange(id, budget.at(id).newer)) {
      INVARIANT(listed.insert(id).second && budget.at(id).older == before);
    }
    INVARIANT(budget.newest_ == before);
    INVARIANT(budget.bytes() <= budget.limit_ || listed.empty());

    std::set<Id> lent;
    // After a fatal error nothing more is lent, and loans may outlast their frames until the get
    // ends.
    std::size_t depth = worker.failures.is_fatal() ? SIZE_MAX : frames.size();
    for (Id id = worker.hooks.loans.last_; id != 0; id = budget.at(id).older) {
      INVARIANT(lent.insert(id).second && budget.at(id).borrower <= depth);
      depth = budget.at(id).borrower;
    }

    std::size_t bytes = 0;
    cells.for_each([&](Id id, const Cell& cell) {
      const SizedCell size = size_of(worker, id);
      bytes += size.bytes;
      INVARIANT(cell.has_value() ? !size.dropped : size.bytes == 0);
      INVARIANT(size.lent == (lent.erase(id) != 0));
      INVARIANT((size.bytes != 0 && !size.lent && size.holds == 0) == (listed.erase(id) != 0));
    });
    INVARIANT(bytes == budget.bytes() && listed.empty() && lent.empty());
  }

  // A scenario saves each thing at most once, and each cell knows what the last to save it has.
  void check_journal(const Journal& journal) const {
    struct Saved {
      std::size_t level = 0;
      bool value = false, run = false;
    };
    std::map<Id, Saved> saved;
    std::size_t state = 0, value = 0, run = 0;
    for (std::size_t level = 1; level <= journal.levels_.size(); ++level) {
      const Journal::Level end =
          level < journal.levels_.size()
              ? journal.levels_[level]
              : Journal::Level{0, journal.states_.size(), journal.values_.size(),
                               journal.runs_.size(), 0};
      for (; state != end.states; ++state) {
        INVARIANT(std::exchange(saved[journal.states_[state].id], {level}).level < level);
      }
      for (; value != end.values; ++value) {
        Saved& cell = saved[journal.values_[value].id];
        INVARIANT(journal.values_[value].lost ||
                  (cell.level == level && !std::exchange(cell.value, true)));
      }
      for (; run != end.runs; ++run) {
        Saved& cell = saved[journal.runs_[run].id];
        INVARIANT(cell.level == level && !std::exchange(cell.run, true));
      }
    }
    INVARIANT(state == journal.states_.size() && value == journal.values_.size());
    INVARIANT(run == journal.runs_.size() &&
              (worker.graph.scenarios.is_open() || journal.added_.empty()));
    cells.for_each([&](Id id, const Cell& cell) {
      const Saved expected = saved[id];
      const Id deep = journal.deep_levels_.find(id);
      INVARIANT((deep != 0) == (cell.saved_level == Cell::deepest));
      INVARIANT((deep != 0 ? deep : cell.saved_level) == expected.level);
      INVARIANT(cell.saved_value == expected.value && cell.saved_run == expected.run);
    });
    INVARIANT(saved.size() == cells.size());
  }
};

}  // namespace pleach::detail

namespace pleach::test {

using detail::Invariants;
using detail::worker_of;

void check_invariants(const World& world) {
  const detail::Turn turn{worker_of(world), "check_invariants"};
  Invariants{worker_of(world)}.check_at_rest();
}

void check_invariants(Query& q) noexcept { Invariants{worker_of(q)}.check_running(); }

void park_eagerly(Engine& engine) { Invariants::park_eagerly(worker_of(engine)); }

bool has_met_cycle(const Engine& engine) { return worker_of(engine).solver != nullptr; }

std::size_t count_cells(const Engine& engine) { return worker_of(engine).graph.cells.size(); }

Snapshot::Snapshot(const World& world) {
  const detail::Worker& worker = worker_of(world);
  worker.graph.cells.for_each([&](detail::Id id, const detail::Cell& cell) {
    const detail::SizedCell size = detail::size_of(worker, id);
    cells_[id] = {cell.state(),
                  cell.caught,
                  cell.emits,
                  detail::reads_of(worker, cell.reads),
                  worker.graph.diagnostics.of(id),
                  cell.has_value(),
                  size.dropped,
                  size.bytes};
  });
}

void Snapshot::check_restored(const World& world, bool may_lose) const {
  const Snapshot after{world};
  for (const auto& [id, old] : cells_) {
    INVARIANT(after.cells_.contains(id));
    const Picture& now = after.cells_.at(id);
    INVARIANT(now.state == old.state && now.caught == old.caught && now.emits == old.emits);
    INVARIANT(now.reads == old.reads && now.diagnostics == old.diagnostics);
    if (old.has_value && !now.has_value) {
      INVARIANT(now.dropped || may_lose);
    } else {
      INVARIANT(now.has_value == old.has_value && now.dropped == old.dropped);
      INVARIANT(now.bytes == old.bytes);
    }
  }
  for (const auto& [id, now] : after.cells_) {
    INVARIANT(!worker_of(world).graph.cells[id].queued || (may_lose && !now.has_value));
    INVARIANT(cells_.contains(id) || (now.reads.empty() && !now.has_value && !now.diagnostics));
  }
}

}  // namespace pleach::test
