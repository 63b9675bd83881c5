// All that a long-lived engine does, mixed at random, against an evaluation from scratch.
#include "invariants.hpp"
#include "programs.hpp"
#include "support.hpp"

#include <pleach/query/causes.hpp>
#include <pleach/query/trace.hpp>

#include <bitset>
#include <deque>
#include <stop_token>

namespace pleach::test {
namespace {

// Keys and most values are these nodes, so an id that is reused comes to mean another query.
struct Number {
  int value;
};
PLEACH_FIELDS(Number, value);

struct Weighty {
  int value;

  friend bool operator==(const Weighty&, const Weighty&) = default;
  friend std::size_t byte_size(const Weighty& weighty) { return 1 + weighty.value; }
};

constexpr std::size_t heaviest = 3;
constexpr std::size_t unbounded = 1000;
constexpr int most_queries = 10;
using QuerySet = std::bitset<most_queries>;
using SlotSet = std::bitset<input_count>;

bool is_sized(int index) { return index % 2 != 0; }

// The two types of diagnostic. Which one a query emits depends on what it finds in an input.
using Warning = int;
using Note = std::string;

template <class Emit>
void remark(int index, int slot, std::optional<int> found, const Emit& emit) {
  const int code = 100 * index + 10 * slot + found.value_or(4);
  if (code % 7 < 2) {
    emit(Warning{code});
  } else if (code % 7 == 2) {
    emit(std::to_string(code));
  }
}

// What happens during one get. It requests a stop when `fuse` runs, reads and returns have passed.
struct Probe {
  void tick() {
    if (fuse-- == 0) {
      stop.request_stop();
    }
  }

  int fuse = -1;
  int liar = -1;  // gives another result, as if it read something untracked
  std::stop_source stop;
  std::vector<int> ran;
  QuerySet returned;  // before any stop
  bool ran_after_stop = false;
};

// Both have one name, for the paths of cycles. One is found by its node's id, and one by a hash.
namespace plain {
Ref<Number> task(Query& q, const Ref<Number>& key);
}
namespace sized {
Weighty task(Query& q, const Ref<Number>& key, bool);
}

struct Reader : SlotReader {
  int index;

  std::optional<int> find(int slot) {
    q.service<Probe>().tick();
    const std::optional<int> found = SlotReader::find(slot);
    remark(index, slot, found, [&](auto diagnostic) { q.emit(std::move(diagnostic)); });
    return found;
  }

  int get(int slot) {
    find(slot);
    return SlotReader::get(slot);
  }

  int call(int other) {
    const Ref<Number> key = q.make<Number>(other);
    return is_sized(other) ? q.get<sized::task>(key, true).value : q.get<plain::task>(key)->value;
  }
};

int evaluate(Query& q, int index) {
  Reader reader{{q}, index};
  const int value = interpret(q.service<const Program>(), index, reader);
  check_invariants(q);
  Probe& probe = q.service<Probe>();
  probe.returned[index] = probe.returned[index] || !probe.stop.stop_requested();
  probe.tick();
  return index == probe.liar ? (value + 1) % 3 : value;
}

Ref<Number> plain::task(Query& q, const Ref<Number>& key) {
  return q.make<Number>(evaluate(q, key->value));
}
Weighty sized::task(Query& q, const Ref<Number>& key, bool) { return {evaluate(q, key->value)}; }

template <class Diagnostic>
std::vector<Diagnostic> expected_diagnostics(const FromScratch& scratch, const Inputs& inputs) {
  std::vector<Diagnostic> expected;
  for (const int index : scratch.finished) {
    const FromScratch::Visit& visit = scratch.visits.at(index);
    for (const int slot : visit.inputs) {
      remark(index, slot, inputs[slot], [&]<class Emitted>(const Emitted& diagnostic) {
        if constexpr (std::is_same_v<Emitted, Diagnostic>) {
          expected.insert(expected.end(), visit.on_cycle ? 0 : 1, diagnostic);
        }
      });
    }
  }
  return expected;
}

SlotSet slots_read(const FromScratch& scratch) {
  SlotSet slots;
  for (const auto& [index, visit] : scratch.visits) {
    for (const int slot : visit.inputs) {
      slots.set(slot);
    }
  }
  return slots;
}

// Cycles come and go with the inputs, under two roots that catch them and so have diagnostics.
Program tangled_program(Random& random) {
  constexpr int roots = 2, size = 6;
  const auto member = [&] { return roots + random.below(size - roots); };
  Program program(roots);
  for (auto& root : program) {
    root = {{Op::try_call, member()}, {Op::try_call, member()}};
  }
  while (program.size() != size) {
    program.push_back({{Op::find, random.below(input_count)},
                       {Op::skip_if_odd, 0},
                       {Op::call, member()},
                       {Op::find, random.below(input_count)}});
  }
  return program;
}

using MakeProgram = Program (*)(Random&);

// What is known of the engine or of one scenario, from the evaluations alone.
struct Model {
  Inputs inputs;
  QuerySet cached;                            // these have values, and must not run
  std::array<SlotSet, most_queries> support;  // for each of those, at least the inputs under it
  QuerySet asked;                             // since the last collection
  int last_root = 0;
};

// How often each thing that the test is for has happened.
using Tally = std::map<std::string_view, long>;

class Trial {
 public:
  Trial(unsigned seed, MakeProgram make, Tally& tally)
      : random_{seed}, tally_{tally}, program_{make(random_)} {
    engine_.provide(program_);
    engine_.provide(probe_);
    if (seed % 2 != 0) {
      park_eagerly(engine_);
    }
    engine_.observe([this](const QueryCall& call) {
      const auto* const keys = call.keys<plain::task>();
      probe_.ran.push_back(
          (keys != nullptr ? std::get<0>(*keys) : std::get<0>(*call.keys<sized::task>()))->value);
      probe_.ran_after_stop = probe_.ran_after_stop || probe_.stop.stop_requested();
      probe_.tick();
    });
    for (int i = 0; i != 2 * input_count; ++i) {
      edit();
    }
  }

  void step() {
    const int roll = random_.below(100);
    if (roll < 32) {
      edit();
    } else if (roll < 72) {
      ask(any_query(), one_in(4) ? random_.below(12) : -1);
    } else if (roll < 78) {
      open_scenarios();
    } else if (roll < 86) {
      end_scenarios();
    } else if (roll < 89) {
      change_budget();
    } else if (roll < 91) {
      change_hold();
    } else if (roll < 95) {
      collect();
    } else if (roll < 97) {
      nodes_.collect();
    } else if (roll < 98) {
      audit();
    } else {
      change_tools();
    }
    REQUIRE(engine_.bytes_held() <= std::max(budget_, held_ ? heaviest : 0));
    check_invariants(engine_);
  }

 private:
  static constexpr int cancelled = -2;
  static constexpr int deepest = detail::Cell::deepest;

  using Chains = std::vector<std::vector<Cause>>;

  struct Level {
    Scenario scenario;
    Snapshot snapshot;
    Model outer;
    std::size_t size;
    std::size_t holds_made;
    Chains chains;  // empty if the tool has not been there throughout
  };

  bool one_in(std::size_t times) { return random_.below(times) == 0; }
  int any_query() { return random_.below(program_.size()); }
  Ref<Number> key(int index) { return nodes_.make<Number>(index); }
  World& world() {
    return levels_.empty() ? static_cast<World&>(engine_) : levels_.back().scenario;
  }

  void edit() {
    if (const std::optional<int> slot = random_edit(random_, world(), model_.inputs)) {
      for (int index = 0; index != most_queries; ++index) {
        model_.cached[index] = model_.cached[index] && !model_.support[index][*slot];
      }
    }
  }

  int value_of(int root) {
    World& reader = one_in(4) ? engine_ : world();
    const std::stop_token stop = probe_.stop.get_token();
    try {
      return is_sized(root) ? reader.get<sized::task>(stop, key(root), true).value
                            : reader.get<plain::task>(stop, key(root))->value;
    } catch (const Cancelled&) {
      return cancelled;
    } catch (...) {
      return failure_code();
    }
  }

  FromScratch ask(int root, int fuse = -1) {
    CAPTURE(root, fuse);
    FromScratch scratch{program_, model_.inputs, root};
    probe_ = {};
    probe_.fuse = fuse;
    if (fuse >= 0) {
      probe_.tick();
    }
    const int result = value_of(root);
    check_invariants(engine_);
    REQUIRE(result ==
            (result == cancelled && probe_.fuse < 0 && fuse >= 0 ? cancelled : scratch.outcome));
    check_runs(scratch, root);
    learn(scratch, root, result != cancelled);
    if (causes_ && !probe_.ran.empty()) {
      check_why(probe_.ran[random_.below(probe_.ran.size())]);
    }
    if (result == cancelled) {
      tally_["cancelled with work done"] += static_cast<long>(probe_.returned.any());
      return one_in(2) ? ask(root) : scratch;
    }
    REQUIRE((held_ != root || hold_.ready() != is_failure(result)));
    if (is_failure(result)) {
      ++tally_[result >= 300 ? "cycle" : "exception"];
    } else {
      one_in(2) ? check_diagnostics<Warning>(scratch, root)
                : check_diagnostics<Note>(scratch, root);
    }
    return scratch;
  }

  void check_runs(const FromScratch& scratch, int root) {
    REQUIRE(!probe_.ran_after_stop);
    REQUIRE((!model_.cached[root] || probe_.ran.empty()));
    QuerySet seen;
    for (const int index : probe_.ran) {
      const bool may_be_evicted = is_sized(index) && budget_ != unbounded && held_ != index;
      if (!scratch.visits.contains(index) || model_.cached[index] ||
          (seen[index] && !may_be_evicted)) {
        FAIL(index << " had no reason to run, in " << to_text(probe_.ran));
      }
      tally_["evicted"] += static_cast<long>(seen[index]);
      seen.set(index);
    }
  }

  void learn(const FromScratch& scratch, int root, bool finished) {
    const SlotSet slots = slots_read(scratch);
    for (const auto& [index, visit] : scratch.visits) {
      // A re-check passes over a value that the budget took, and does not bring it back.
      const bool has_value =
          probe_.returned[index] || (finished && (index == root || !is_sized(index)));
      if (has_value && !is_failure(visit.outcome) && !model_.cached[index] &&
          (!is_sized(index) || budget_ == unbounded)) {
        model_.cached.set(index);
        model_.support[index] = slots;
      }
      for (const int slot : visit.inputs) {
        ever_read_[index].slots.set(slot);
      }
      for (const int other : visit.queries) {
        ever_read_[index].queries.set(other);
      }
    }
    model_.asked.set(root);
    model_.last_root = root;
  }

  template <class Diagnostic>
  void check_diagnostics(const FromScratch& scratch, int root) {
    probe_ = {};
    const auto found = is_sized(root)
                           ? world().diagnostics<Diagnostic, sized::task>(key(root), true)
                           : world().diagnostics<Diagnostic, plain::task>(key(root));
    REQUIRE(found == expected_diagnostics<Diagnostic>(scratch, model_.inputs));
    check_runs(scratch, root);
    tally_["several diagnostics"] += static_cast<long>(found.size() > 1);
  }

  std::vector<Cause> why(int index) {
    return is_sized(index) ? causes_->why<sized::task>(key(index), true)
                           : causes_->why<plain::task>(key(index));
  }

  Chains all_chains() {
    Chains chains;
    for (int index = 0; causes_ && index != std::ssize(program_); ++index) {
      const std::vector<Cause>& chain = chains.emplace_back(why(index));
      REQUIRE((chain.empty() || number_in(chain.back().call.c_str()) == index));
    }
    return chains;
  }

  void check_why(int index) {
    const std::vector<Cause> chain = why(index);
    REQUIRE(!chain.empty());
    REQUIRE(chain.back().kind != Cause::Kind::written);
    REQUIRE(number_in(chain.back().call.c_str()) == index);
    for (std::size_t i = 1; i != chain.size(); ++i) {
      if (!is_dependency(chain[i - 1], chain[i])) {
        FAIL(chain[i] << ", but not because " << chain[i - 1]);
      }
    }
    tally_["long chain"] += static_cast<long>(chain.size() > 2);
  }

  bool is_dependency(const Cause& before, const Cause& after) const {
    const int from = number_in(before.call.c_str());
    const int to = number_in(after.call.c_str());
    if (before.kind == Cause::Kind::written) {
      return after.kind == Cause::Kind::stale && ever_read_[to].slots[from];
    }
    return after.kind == Cause::Kind::stale
               ? ever_read_[to].queries[from]
               : after.kind != Cause::Kind::written && ever_read_[from].queries[to];
  }

  // A cell records only so many levels, so some towers end on either side of that.
  void open_scenarios() {
    for (int left = levels_.size() < 8 && one_in(20) ? deepest - 3 + random_.below(8) : 1;
         left != 0; --left) {
      levels_.push_back({world().scenario(), Snapshot{engine_}, model_, engine_.size(), holds_made_,
                         all_chains()});
      if (left > 1 && one_in(8)) {
        edit();
        ask(any_query());
      }
    }
    tally_["deep scenario"] += static_cast<long>(std::ssize(levels_) > deepest);
  }

  // Ends one scenario, and with it any that are open inside it.
  void end_scenarios() {
    if (levels_.empty()) {
      return;
    }
    ended_.clear();
    const std::size_t kept = one_in(4) ? random_.below(levels_.size()) : levels_.size() - 1;
    Level& level = levels_[kept];
    try {
      const Scenario ending = std::move(level.scenario);
      if (one_in(4)) {
        throw Thrown{0};
      }
    } catch (const Thrown&) {
      ++tally_["scenario ended by an exception"];
    }
    level.snapshot.check_restored(engine_);
    // A cell that is held outlasts the scenario that added it.
    REQUIRE(engine_.size() >= level.size);
    REQUIRE(engine_.size() <= level.size + holds_made_ - level.holds_made);
    REQUIRE((level.chains.empty() || level.chains == all_chains()));
    model_ = level.outer;
    while (levels_.size() != kept) {
      ended_.push_back(std::move(levels_.back().scenario));
      levels_.pop_back();
    }
    if (one_in(2)) {
      tally_["cached after a scenario"] += static_cast<long>(model_.cached[model_.last_root]);
      ask(model_.last_root);
    }
  }

  void change_budget() {
    engine_.set_budget(budget_ = one_in(2) ? unbounded : random_.below(6));
    for (int index = 0; budget_ != unbounded && index != most_queries; ++index) {
      if (is_sized(index)) {
        model_.cached.reset(index);
        for (Level& level : levels_) {
          level.outer.cached.reset(index);
        }
      }
    }
  }

  void change_hold() {
    const int index = held_ && one_in(3) ? *held_ : any_query();
    held_ = one_in(3) ? std::nullopt : std::optional{index};
    hold_ = !held_            ? Hold{}
            : is_sized(index) ? engine_.hold<sized::task>(key(index), true)
                              : engine_.hold<plain::task>(key(index));
    holds_made_ += held_ ? 1 : 0;
  }

  void collect() {
    if (!levels_.empty()) {
      REQUIRE_THROWS_AS(engine_.collect(), Error);
    } else if (one_in(4)) {
      collect_twice();
    } else {
      engine_.collect();
      model_.cached &= std::exchange(model_.asked, {});
      if (one_in(2)) {
        nodes_.collect();
        tally_["cached after a collection"] += static_cast<long>(model_.cached[model_.last_root]);
        ask(model_.last_root);
      }
    }
  }

  void collect_twice() {
    SlotSet slots;
    std::size_t queries = 0;
    if (held_) {
      const FromScratch scratch = ask(*held_);
      slots = slots_read(scratch);
      queries = scratch.visits.size();
    }
    for (int slot = 0; slot != input_count; ++slot) {
      slots[slot] = slots[slot] || model_.inputs[slot];
    }
    engine_.collect();
    if (one_in(2)) {
      model_.cached = {};
      audit();
    }
    engine_.collect();
    nodes_.collect();
    REQUIRE(engine_.size() == slots.count() + queries);
    REQUIRE(nodes_.size() <= 2 * queries);
    REQUIRE(engine_.bytes_held() <= heaviest * queries);
    model_.cached = model_.asked = {};
    ++tally_["collected twice"];
  }

  // The steps that follow check that it has left the results cached.
  void audit() {
    const std::size_t size = engine_.size();
    const std::size_t bytes = engine_.bytes_held();
    const std::vector<Cause> chain = causes_ ? why(model_.last_root) : std::vector<Cause>{};
    const std::uint64_t runs = engine_.counters().runs;
    probe_ = {};
    if (const int liar = any_query(); model_.cached[liar]) {
      probe_.liar = liar;
    }
    const Calls culprits = engine_.audit();
    REQUIRE(culprits.size() == (probe_.liar < 0 ? 0U : 1U));
    REQUIRE((culprits.empty() || number_in(culprits[0].c_str()) == probe_.liar));
    runs_not_traced_ += engine_.counters().runs - runs;
    REQUIRE((!causes_ || why(model_.last_root) == chain));
    REQUIRE(engine_.size() == size);
    REQUIRE((engine_.bytes_held() == bytes || budget_ != unbounded));
    for (int index = 0; index != most_queries; ++index) {
      REQUIRE((!model_.cached[index] || probe_.returned[index]));
    }
    tally_["audited"] += static_cast<long>(probe_.returned.any());
  }

  void change_tools() {
    if (trace_) {
      const std::string json = trace_->json();
      const auto lines = static_cast<std::uint64_t>(std::count(json.begin(), json.end(), '\n'));
      REQUIRE(lines - 2 == engine_.counters().runs - runs_not_traced_);
      ++tally_["traced"];
    }
    causes_.reset();
    for (Level& level : levels_) {
      level.chains.clear();
    }
    trace_.reset();
    if (one_in(2)) {
      causes_.emplace(engine_);
    }
    if (one_in(3)) {
      trace_.emplace(engine_);
      runs_not_traced_ = engine_.counters().runs;
    }
    engine_.set_timing(one_in(4));
  }

  struct Reads {
    SlotSet slots;
    QuerySet queries;
  };

  Random random_;
  Tally& tally_;
  const Program program_;
  Probe probe_;
  Factory nodes_;
  Engine engine_{nodes_};
  Model model_;
  std::array<Reads, most_queries> ever_read_;
  std::deque<Level> levels_;
  std::deque<Scenario> ended_;  // by a scenario around them, so that to destroy them does nothing
  std::size_t budget_ = unbounded;
  std::optional<int> held_;
  Hold hold_;
  std::size_t holds_made_ = 0;
  std::optional<Causes> causes_;
  std::optional<Trace> trace_;
  std::uint64_t runs_not_traced_ = 0;
};

Tally check_mixtures(MakeProgram make, unsigned first_seed, unsigned programs, int steps) {
  Tally tally;
  for (unsigned seed = first_seed; seed != first_seed + programs; ++seed) {
    Trial trial{seed, make, tally};
    for (int step = 0; step != steps; ++step) {
      CAPTURE(seed, step);
      trial.step();
    }
  }
  return tally;
}

void check_everything(unsigned first_seed, unsigned programs, int steps) {
  Tally tally = check_mixtures(random_program, first_seed, programs, steps);
  for (const char* const event :
       {"audited", "cached after a collection", "cached after a scenario",
        "cancelled with work done", "collected twice", "cycle", "deep scenario", "evicted",
        "exception", "long chain", "scenario ended by an exception", "several diagnostics",
        "traced"}) {
    CAPTURE(event);
    CHECK(tally[event] > long{steps} * programs / 5000);
  }
}

TEST_CASE("a random mixture of all that an engine does agrees with an evaluation from scratch") {
  check_everything(0, is_sanitized ? 30 : 100, 300);
}

TEST_CASE("that mixture keeps diagnostics right as cycles form and break") {
  CHECK(check_mixtures(tangled_program, 0, scaled(40), 300)["cycle"] > scaled(500));
}

// Its move throws once it is armed.
struct Brittle {
  Brittle(int number, const bool* is_armed) : value{number}, armed{is_armed} {}
  Brittle(const Brittle&) = default;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor,bugprone-exception-escape)
  Brittle(Brittle&& other)
      : value{*other.armed ? throw Thrown{0} : other.value}, armed{other.armed} {}
  friend bool operator==(const Brittle&, const Brittle&) = default;

  int value;
  const bool* armed;
};

struct Glass : Input<Brittle()> {};

int glass_or_zero(Query& q) {
  const Brittle* const found = q.find<Glass>();
  return found != nullptr ? found->value : 0;
}

TEST_CASE("an input that a scenario cannot move back is unset for every world around it") {
  const bool ask_between = GENERATE(false, true);
  bool armed = false;
  Engine engine;
  engine.set<Glass>(Brittle{1, &armed});
  CHECK(engine.get<glass_or_zero>() == 1);
  {
    Scenario outer = engine.scenario();
    {
      Scenario inner = outer.scenario();
      inner.set<Glass>(Brittle{2, &armed});
      armed = true;
    }
    armed = false;
    CHECK((!ask_between || outer.get<glass_or_zero>() == 0));
  }
  CHECK_THROWS_AS(engine.get<Glass>(), MissingInput);
  CHECK(engine.get<glass_or_zero>() == 0);
}

TEST_CASE("a scenario's own value of an input can be lost without the engine's") {
  bool armed = false;
  Engine engine;
  engine.set<Glass>(Brittle{1, &armed});
  {
    Scenario outer = engine.scenario();
    Scenario middle = outer.scenario();
    middle.set<Glass>(Brittle{2, &armed});
    {
      Scenario inner = middle.scenario();
      inner.set<Glass>(Brittle{3, &armed});
      armed = true;
    }
    armed = false;
    CHECK(middle.get<glass_or_zero>() == 0);
  }
  CHECK(engine.get<glass_or_zero>() == 1);
}

TEST_CASE("ten million steps of that mixture agree with an evaluation from scratch", "[.long]") {
  check_everything(100, 10'000, 1000);
}

}  // namespace
}  // namespace pleach::test
