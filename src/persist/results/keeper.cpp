// `StoredResults`, and what it puts in the engine.
//
// The keeper takes over each run of a declared query. One that has no result is first tried from
// the stores (replay.hpp). After a real run, the steps (abridger.hpp) and the value go to the
// shelf.
//
// A restored result has no frames for the undeclared queries under it, and those may be what
// decides how a cycle is solved. So when a new cycle passes through one, the get starts over and
// runs that. This, and the stand-ins of emitters.hpp, go on after the stores are closed; so the
// engine owns it.
#include <pleach/persist/results.hpp>

#include "persist/results/abridger.hpp"
#include "persist/results/replay.hpp"

#include <unordered_set>

namespace pleach {
namespace detail::stored {
namespace {

class ResultKeeper final : public Keeper {
 public:
  ResultKeeper(QueryGraph& graph, std::vector<std::shared_ptr<CacheStore>> stores,
               std::string version, CacheOptions options)
      : graph_{graph}, names_{graph.cells, std::move(version)} {
    open_ = std::make_unique<Open>(*this, std::move(stores), std::move(options));
  }

  static ResultKeeper& of(const Worker& worker) {
    return static_cast<ResultKeeper&>(*worker.graph.keeper);
  }

  bool is_open() const { return open_ != nullptr; }
  void flush() { open_->shelf.outbox.flush(); }
  void close() noexcept { open_ = nullptr; }
  StoredCounters counters() const { return {restored_, missed_, open_->shelf.outbox.written()}; }

  template <class Declared>
  void declare(std::string_view name, const Declared& declared,
               std::span<const Loadable> node_types) {
    names_.add(name, declared, node_types);
    open_->abridger.clear();
    if constexpr (std::is_same_v<Declared, DeclaredDiagnostic>) emitters_.survey();
  }

  Verdict follow_bundle(Worker& worker, std::string_view link) {
    return is_open() ? open_->replay.follow_bundle(worker, link) : Verdict{Search::unreadable};
  }

  const CellType* take_over(Id query) noexcept override {
    static constexpr CellType declared = Marker::type_with(nullptr, nullptr, nullptr, run_declared);
    const CellType& type = graph_.cells.type(query);
    if (is_bundle(type)) return &type;
    return is_declared(query) && !is_provisional(graph_.cells[query]) ? &declared : nullptr;
  }

  void will_write(Id input) noexcept override {
    if (std::exchange(restarts_, 0) != 0) on_cycles_.clear();
    if (!is_open()) return;
    open_->fingerprints.forget(input);
    open_->shelf.inbox.clear();
  }

  void will_read(const Place* first, const Place* last) override {
    std::vector<Digest> keys;
    try {
      const Locked locked{graph_.entrance};
      for (; first != last; ++first) {
        if (is_declared(first->id) && !first->cell->has_value()) keys.push_back(key_of(first->id));
      }
    } catch (const Error&) {
      // The query meets that itself.
    }
    if (!keys.empty()) open_->shelf.inbox.expect(keys);
  }

  Id stand_in(Id query, const Emitted& last) override { return emitters_.stand_in(query, last); }

  void on_cycle(Worker& worker, std::size_t depth, std::size_t lowest) override {
    if (!is_abridged(worker.frames[depth].cell)) return;
    for (depth = lowest; depth != worker.frames.size(); ++depth) {
      if (const Id id = worker.frames[depth].cell; is_abridged(id)) {
        on_cycles_.insert(id);
        outdate(id);
      }
    }
    if (++restarts_ == most_restarts) {
      for_each_reader(Marker::locate<IfAbsent::add>(worker, Marker::type).id,
                      [&](Id reader) { outdate(reader); });
    }
    worker.starts_over = true;
    throw Cancelled{"a stored result is on a new cycle, so the get starts over"};
  }

  // An overruled member cannot be restored, since the others could not be worked out from it. Nor
  // does its value vouch for an undeclared query above it, which may now be a member too.
  void solved(Id knot) override {
    staled(knot);  // It may be one that another cycle had.
    for_each_reader(knot, [&](Id member) {
      const Cell& cell = graph_.cells[member];
      if (cell.state() != State::clean) return;
      if (Knots{graph_}.is_overruled(cell)) {
        for_each_reader(member, [&](Id reader) {
          if (is_restored(reader) || is_bundle(graph_.cells.type(reader))) outdate(reader);
        });
      } else if (is_declared(member)) {
        store(member);
      }
    });
  }

  void collected() noexcept override {
    emitters_.collected();
    if (!is_open()) return;
    open_->abridger.clear();
    open_->replay.reader.clear();
    open_->shelf.inbox.clear();
    open_->shelf.outbox.forget_blobs();
  }

  bool is_restored(Id query) const override {
    const Id edge = graph_.cells[query].reads;
    return edge != 0 && &graph_.cells.type(graph_.edges[edge].source) == &Marker::type;
  }

  // The order of a cycle's diagnostics depends on which of its members are restored.
  std::string outcome(Id query) override {
    const Named<DeclaredCell>* const named = names_.of(query);
    if (named == nullptr) return "";
    std::vector<std::string> items;
    for (const Named<DeclaredDiagnostic>& each : names_.diagnostics()) {
      std::vector<const Emitted*> found;
      graph_.diagnostics.gather(query, *each.type, found);
      for (const Emitted* const emitted : found)
        items.push_back(each.tag + writer_.item({each.form, each.value(*emitted)}));
    }
    std::ranges::sort(items);
    Encoder out;
    out.text(writer_.item(named->value(graph_.cells[query])));
    for (const std::string& item : items) out.text(item);
    return std::move(out.bytes);
  }

  void started(Id query, Id) override {
    will_run(query);
    is_restored(query) ? void(replaying_[query] = false) : void(replaying_.erase(query));
  }

  void ended(Id query) noexcept override { replaying_.erase(query); }

  void staled(Id query) override {
    if (is_open()) open_->abridger.forget(query);
  }

  void closing(Serial) noexcept override {
    if (is_open()) open_->fingerprints.closing();
  }

  void forgotten(Id cell) noexcept override {
    emitters_.forget(cell);
    if (!is_open()) return;
    open_->fingerprints.forget(cell);
    open_->abridger.forget(cell);
  }

 private:
  // From then until the next write, nothing is restored, lest each of many new cycles start over.
  static constexpr int most_restarts = 16;

  // What lasts only as long as the `StoredResults`.
  struct Open {
    Open(ResultKeeper& keeper, std::vector<std::shared_ptr<CacheStore>> stores,
         CacheOptions options)
        : shelf{std::move(stores), std::move(options)},
          fingerprints{keeper.graph_, keeper.names_, keeper.writer_},
          abridger{keeper.graph_, keeper.names_,    keeper.writer_,
                   fingerprints,  keeper.emitters_, shelf},
          replay{keeper.graph_, keeper.names_, fingerprints, keeper.emitters_, shelf} {}

    Shelf shelf;
    Fingerprints fingerprints;
    Abridger abridger;
    Replay replay;
  };

  bool is_declared(Id id) const { return is_open() && names_.of(id) != nullptr; }

  Digest key_of(Id query) { return record_key(writer_.sha256, open_->fingerprints.address(query)); }

  // With threads, a run starts without the engine's lock and ends with it.
  static void run_declared(Cell& cell, Query& query) {
    Worker& worker = worker_of(query);
    ResultKeeper& keeper = of(worker);
    const CellType* const type =
        fatally(worker, [&] { return keeper.restore_or_start(worker, cell); });
    if (type == nullptr) return;
    type->run(cell, query);
    if (!is_provisional(cell)) fatally(worker, [&] { keeper.store(worker.frames.top().cell); });
  }

  // Returns null if it has restored the query, and otherwise the table that is to run it.
  const CellType* restore_or_start(Worker& worker, Cell& cell) {
    open_->shelf.outbox.flush_if_due();
    const Id id = worker.frames.top().cell;
    std::optional<Verdict> verdict;
    std::optional<Digest> key;
    const DeclaredCell* declared = nullptr;
    if (const Locked locked{graph_.entrance}; !cell.has_value()) {
      declared = names_.of(id);
      verdict = Verdict{Search::outdated};
      if (restarts_ < most_restarts && !on_cycles_.contains(id)) key = key_of(id);
      will_run(id);
      replaying_[id] = true;
    }
    if (key) verdict = open_->replay.restore(worker, *declared, cell, *key);

    const Locked locked{graph_.entrance};
    const bool is_restored = verdict && verdict->outcome == Search::restored;
    if (!is_restored) worker.really_start();
    if (worker.failures.is_doomed()) worker.failures.rethrow();
    if (verdict) ++(is_restored ? restored_ : missed_);
    for (Watcher* each = graph_.watchers.first(); verdict && each != nullptr; each = each->next()) {
      each->searched(id, worker.hooks.asker(), verdict->outcome, verdict->changed);
    }
    return is_restored ? nullptr : &graph_.cells.type(id);
  }

  void store(Id query) {
    const Cell& cell = graph_.cells[query];
    if (graph_.scenarios.is_open() || !cell.has_value()) return;
    Shelf& shelf = open_->shelf;
    const std::optional<std::string> steps = open_->abridger.steps_of(query);
    Shelf* const target = steps ? &shelf : nullptr;
    const Emitted* const own =
        open_->abridger.is_on_cycle(query) ? nullptr : graph_.diagnostics.of(query);
    const std::string diagnostics = emitters_.bytes_of(query, own, target);
    const std::string value = open_->fingerprints.value(query, target);
    open_->fingerprints.set(query, value);
    if (steps)
      shelf.outbox.add(key_of(query), bytes_of({*steps, diagnostics, value}), shelf.layers.size(),
                       true);
  }

  // A clean query runs only to get back what it had.
  void will_run(Id query) noexcept {
    if (!graph_.scenarios.is_open()) emitters_.forget(query);
    if (!is_open()) return;
    open_->fingerprints.will_run(query);
    if (graph_.cells[query].state() != State::clean) open_->abridger.forget(query);
  }

  // Whether its frame follows stored steps, or re-checks the edges that those left.
  bool is_abridged(Id query) const {
    const auto running = replaying_.find(query);
    return running != replaying_.end() ? running->second : is_restored(query);
  }

  template <class Visit>
  void for_each_reader(Id id, const Visit& visit) const {
    graph_.edges.for_each_reader(graph_.cells[id],
                                 [&](Id reader, bool) { return visit(reader), true; });
  }

  void outdate(Id query) {
    if (Cell& cell = graph_.cells[query]; cell.state() == State::suspect)
      graph_.states.outdate(query, cell);
  }

  QueryGraph& graph_;
  Names names_;
  PieceWriter writer_{graph_.factory, names_};
  Emitters emitters_{graph_, names_, writer_};
  std::unique_ptr<Open> open_;
  std::unordered_map<Id, bool> replaying_;  // False for a real run over a restored result's edges.
  std::unordered_set<Id> on_cycles_;        // These two are since the last write.
  int restarts_ = 0;
  std::atomic<std::uint64_t> restored_ = 0, missed_ = 0;
};

}  // namespace

void run_bundle(Cell& cell, Query& query) {
  Worker& worker = worker_of(query);
  auto& entry = static_cast<BundleSignature::Entry&>(cell);
  Verdict verdict = fatally(worker, [&] {
    return ResultKeeper::of(worker).follow_bundle(worker, std::get<0>(entry.keys));
  });
  BundleSignature::keep(worker, entry, verdict);
}

}  // namespace detail::stored

using detail::stored::ResultKeeper;

StoredResults::StoredResults(Engine& engine, std::vector<std::shared_ptr<CacheStore>> stores,
                             std::string version, CacheOptions options)
    : worker_{&detail::worker_of(engine)} {
  const detail::Turn turn{*worker_, "the constructor of StoredResults"};
  detail::QueryGraph& graph = worker_->graph;
  if (graph.keeper != nullptr && ResultKeeper::of(*worker_).is_open()) {
    throw Error{"the engine has a StoredResults already; end that one first"};
  }
  auto* const keeper =
      new ResultKeeper{graph, std::move(stores), std::move(version), std::move(options)};
  if (const std::unique_ptr<detail::Keeper> earlier{std::exchange(graph.keeper, keeper)})
    graph.watchers.remove(*earlier);
  graph.watchers.add(*keeper);
}

StoredResults::~StoredResults() {
  detail::Entrance* const entrance = worker_->graph.entrance;
  std::optional<detail::Turn> alone;
  if (entrance != nullptr) alone.emplace(*worker_, "the destructor of StoredResults");
  const detail::WaitingTurn turn{worker_->turns, entrance};
  try {
    flush();
  } catch (...) {
    // Only speed is lost.
  }
  ResultKeeper::of(*worker_).close();
}

void StoredResults::declare(std::string_view name, const detail::DeclaredCell& declared,
                            std::span<const detail::Loadable> node_types) {
  const detail::Turn turn{*worker_, declared.type->is_input() ? "input" : "query"};
  ResultKeeper::of(*worker_).declare(name, declared, node_types);
}

void StoredResults::declare(std::string_view name, const detail::DeclaredDiagnostic& declared,
                            std::span<const detail::Loadable> node_types) {
  const detail::Turn turn{*worker_, "diagnostic"};
  ResultKeeper::of(*worker_).declare(name, declared, node_types);
}

void StoredResults::flush() { ResultKeeper::of(*worker_).flush(); }

StoredCounters StoredResults::counters() const { return ResultKeeper::of(*worker_).counters(); }

}  // namespace pleach
