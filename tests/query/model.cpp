// Random programs under random edits, against an evaluation from scratch.
#include "invariants.hpp"
#include "programs.hpp"
#include "support.hpp"

#include <set>

namespace pleach::test {
namespace {

// Works out from the evaluations alone, with no sight of the engine, which queries may run again.
// Time advances with each edit and each get.
class History {
 public:
  // A query that runs with no value to compare with counts as changed, if it had a reason to run.
  void dropped(int index) { dropped_.insert(index); }

  void wrote(int slot) { last_write_ = written_[slot] = ++now_; }

  // Takes in the evaluation for one get, and returns the queries in it that have a reason to run.
  std::set<int> advance(const FromScratch& scratch) {
    ++now_;
    for (const int index : scratch.finished) {
      const FromScratch::Visit& visit = scratch.visits.at(index);
      Seen& seen = seen_[index];
      // An exception has no equality, so a failure that is computed afresh is a change.
      if (seen.at == 0 || visit.outcome != seen.visit.outcome ||
          ((is_failure(visit.outcome) || dropped_.contains(index)) && is_stale(seen))) {
        seen.changed = now_;
      }
    }
    std::set<int> stale;
    for (const auto& [index, visit] : scratch.visits) {
      Seen& seen = seen_[index];
      if (is_stale(seen)) {
        stale.insert(index);
      }
      seen.visit = visit;
      seen.at = now_;
    }
    dropped_.clear();
    return stale;
  }

 private:
  struct Seen {
    FromScratch::Visit visit;
    int at = 0;
    int changed = 0;
  };

  // A cycle has no member to start checking from, so any edit may cause it to be found again.
  bool is_stale(const Seen& seen) const {
    const auto& [outcome, on_cycle, inputs, queries] = seen.visit;
    return seen.at == 0 || (on_cycle && last_write_ > seen.at) ||
           std::any_of(inputs.begin(), inputs.end(),
                       [&](int slot) { return written_[slot] > seen.at; }) ||
           std::any_of(queries.begin(), queries.end(),
                       [&](int index) { return seen_.at(index).changed > seen.at; });
  }

  std::map<int, Seen> seen_;
  std::set<int> dropped_;
  std::array<int, input_count> written_{};
  int last_write_ = 0;
  int now_ = 0;
};

// A random program in an engine, and a copy of its inputs.
struct Trial {
  explicit Trial(unsigned seed) : random{seed}, program{random_program(random)} {
    engine.provide(program);
    if (seed % 2 != 0) {
      park_eagerly(engine);
    }
    engine.observe(
        [this](const QueryCall& call) { ran.push_back(std::get<0>(*call.keys<step>())); });
    for (int i = 0; i != 2 * input_count; ++i) {
      edit();
    }
  }

  void edit() {
    if (const std::optional<int> slot = random_edit(random, engine, inputs)) {
      history.wrote(*slot);
    }
    check_invariants(engine);
  }

  // Makes up to two edits, and picks a query to ask for.
  int next_root() {
    for (int left = random.below(3); left != 0; --left) {
      edit();
    }
    ran.clear();
    return random.below(program.size());
  }

  void check_runs_are_needed_and_single(const FromScratch& scratch) const {
    CAPTURE(ran);
    REQUIRE(std::set(ran.begin(), ran.end()).size() == ran.size());
    REQUIRE(std::all_of(ran.begin(), ran.end(),
                        [&](int index) { return scratch.visits.contains(index); }));
  }

  Random random;
  const Program program;
  Engine engine;
  Inputs inputs;
  History history;
  std::vector<int> ran;
};

constexpr int rounds = 60;

void check_edits(unsigned first_seed, unsigned programs) {
  std::map<int, unsigned> kinds;  // values, throws, missing inputs and cycles
  for (unsigned seed = first_seed; seed != first_seed + programs; ++seed) {
    Trial trial{seed};
    for (int round = 0; round != rounds; ++round) {
      const int root = trial.next_root();
      CAPTURE(seed, round, root);
      const FromScratch scratch{trial.program, trial.inputs, root};
      const std::uint64_t runs = trial.engine.counters().runs;
      REQUIRE(outcome(trial.engine, root) == scratch.outcome);
      check_invariants(trial.engine);
      REQUIRE(trial.engine.counters().runs - runs == trial.ran.size());
      trial.check_runs_are_needed_and_single(scratch);
      ++kinds[std::min(scratch.outcome / 100, 3)];

      // Without a changed read, a query runs only to retry a failure for one that asks for it.
      const std::set<int> stale = trial.history.advance(scratch);
      std::set<int> asked{root};
      for (const int index : trial.ran) {
        const FromScratch::Visit& visit = scratch.visits.at(index);
        CAPTURE(index, trial.ran, stale);
        REQUIRE((stale.contains(index) || (is_failure(visit.outcome) && asked.contains(index))));
        asked.insert(visit.queries.begin(), visit.queries.end());
      }
    }
  }
  for (const int kind : {0, 1, 2, 3}) {
    CHECK(kinds[kind] > programs * rounds / 50);
  }
}

void check_interruptions(unsigned first_seed, unsigned programs) {
  unsigned interruptions = 0;
  for (unsigned seed = first_seed; seed != first_seed + programs; ++seed) {
    Trial trial{seed};
    for (int round = 0; round != rounds; ++round) {
      const int root = trial.next_root();
      CAPTURE(seed, round, root);
      const bool limited = trial.random.below(2) == 0;
      const auto depth = static_cast<std::size_t>(trial.random.below(4));
      trial.engine.set_limits(limited ? Limits{.depth = depth} : Limits{});
      const FromScratch scratch{trial.program, trial.inputs, root};
      if (const int result = outcome(trial.engine, root); limited && result == -1) {
        ++interruptions;
      } else {
        REQUIRE(result == scratch.outcome);
      }
      check_invariants(trial.engine);
      trial.check_runs_are_needed_and_single(scratch);
    }
  }
  CHECK(interruptions > programs * rounds / 20);
}

// Sees each value of a sized query come and go, with no help from the engine.
struct Ledger {
  static std::size_t size_of(int index) { return 1 + index % 4; }
  bool has(int index) const { return tokens.contains(index) && !tokens.at(index).expired(); }

  std::size_t bytes() const {
    std::size_t sum = 0;
    for (const auto& [index, token] : tokens) {
      sum += has(index) ? size_of(index) : 0;
    }
    return sum;
  }

  std::map<int, std::weak_ptr<int>> tokens;
  std::vector<int> made_afresh;
  int lost_while_read = 0;
};

struct Sized {
  int value;
  std::shared_ptr<int> index;  // one for all the values of a query

  friend bool operator==(const Sized& a, const Sized& b) { return a.value == b.value; }
  friend std::size_t byte_size(const Sized& sized) { return Ledger::size_of(*sized.index); }
};

bool is_sized(int index) { return index % 4 != 2; }

// The same programs, with most of their queries sized. All have one name, for the paths of cycles.
namespace plain {
int step(Query& q, int index);
}
namespace sized {
Sized step(Query& q, int index);
}

int plain::step(Query& q, int index) {
  struct Reader : SlotReader {
    std::vector<int> borrowed = {};
    int call(int other) {
      if (!is_sized(other)) {
        return q.get<plain::step>(other);
      }
      const int value = q.get<sized::step>(other).value;
      borrowed.push_back(other);
      return value;
    }
  } reader{{q}};
  const int value = interpret(q.service<const Program>(), index, reader);
  check_invariants(q);
  Ledger& ledger = q.service<Ledger>();
  for (const int other : reader.borrowed) {
    ledger.lost_while_read += static_cast<int>(!ledger.has(other));
  }
  return value;
}

Sized sized::step(Query& q, int index) {
  const int value = plain::step(q, index);
  Ledger& ledger = q.service<Ledger>();
  std::shared_ptr<int> token = ledger.tokens[index].lock();
  if (token == nullptr) {
    ledger.tokens[index] = token = std::make_shared<int>(index);
    ledger.made_afresh.push_back(index);
  }
  return {value, token};
}

struct BudgetTrial : Trial {
  explicit BudgetTrial(unsigned seed) : Trial{seed} {
    engine.provide(ledger);
    engine.observe([this](const QueryCall& call) {
      const auto* keys = call.keys<sized::step>();
      ran.push_back(std::get<0>(keys != nullptr ? *keys : *call.keys<plain::step>()));
      lacked_value.push_back(keys != nullptr && !ledger.has(ran.back()));
    });
  }

  // Sometimes changes the budget, and which query is held.
  void adjust() {
    if (random.below(4) == 0) {
      constexpr std::array<std::size_t, 5> budgets{0, 2, 5, 9, 1000};
      engine.set_budget(budget = budgets[random.below(budgets.size())]);
    }
    if (const int index = random.below(8 * program.size()); index < std::ssize(program)) {
      held = is_sized(index) ? index : -1;
      hold = is_sized(index) ? engine.hold<sized::step>(index) : Hold{};
    }
    check_invariants(engine);
  }

  int ask(int root) {
    lacked_value.clear();
    ledger.made_afresh.clear();
    try {
      return is_sized(root) ? engine.get<sized::step>(root).value : engine.get<plain::step>(root);
    } catch (...) {
      return failure_code();
    }
  }

  void check_bytes() const {
    REQUIRE(ledger.lost_while_read == 0);
    REQUIRE(engine.bytes_held() == ledger.bytes());
    REQUIRE(ledger.bytes() <= std::max(budget, ledger.has(held) ? Ledger::size_of(held) : 0));
  }

  // Beyond the runs that it would make with no budget, the engine may only restore a value that is
  // gone, for one that asks for it. Returns how often it did.
  unsigned check_runs(const FromScratch& scratch, int root) {
    for (const int index : ledger.made_afresh) {
      history.dropped(index);
    }
    const std::set<int> stale = history.advance(scratch);
    std::set<int> asked{root};
    std::set<int> seen;
    unsigned restored = 0;
    for (std::size_t i = 0; i != ran.size(); ++i) {
      const int index = ran[i];
      CAPTURE(i, ran, stale);
      REQUIRE(scratch.visits.contains(index));
      const FromScratch::Visit& visit = scratch.visits.at(index);
      const bool first = seen.insert(index).second;
      if (!first || !stale.contains(index)) {
        REQUIRE(asked.contains(index));
        REQUIRE((is_failure(visit.outcome) ? first : lacked_value[i]));
        restored += static_cast<unsigned>(!is_failure(visit.outcome));
      }
      REQUIRE((first || (index != held && budget != 1000)));
      asked.insert(visit.queries.begin(), visit.queries.end());
    }
    return restored;
  }

  Ledger ledger;
  std::size_t budget = 1000;
  int held = -1;
  Hold hold;
  std::vector<bool> lacked_value;  // for each of `ran`
};

void check_budgets(unsigned first_seed, unsigned programs) {
  unsigned restored = 0;
  for (unsigned seed = first_seed; seed != first_seed + programs; ++seed) {
    BudgetTrial trial{seed};
    for (int round = 0; round != rounds; ++round) {
      trial.adjust();
      const int root = trial.next_root();
      CAPTURE(seed, round, root, trial.budget, trial.held);
      // The history cannot follow a get that is interrupted, so those come last.
      const bool late = round >= rounds - 15;
      const bool limited = late && trial.random.below(2) == 0;
      const auto depth = static_cast<std::size_t>(trial.random.below(4));
      trial.engine.set_limits(limited ? Limits{.depth = depth} : Limits{});
      const FromScratch scratch{trial.program, trial.inputs, root};
      if (const int result = trial.ask(root); !limited || result != -1) {
        REQUIRE(result == scratch.outcome);
        REQUIRE((root != trial.held || trial.hold.ready() != is_failure(result)));
      }
      check_invariants(trial.engine);
      trial.check_bytes();
      restored += late ? 0 : trial.check_runs(scratch, root);
    }
  }
  CHECK(restored > programs * rounds / 50);
}

TEST_CASE("random programs under a byte budget stay right, and run again only what it dropped") {
  check_budgets(0, scaled(400));
}

TEST_CASE("random programs agree with an evaluation from scratch, and run only what they must") {
  check_edits(0, scaled(1000));
}

TEST_CASE("random programs stay right when a limit interrupts them") {
  check_interruptions(0, 150);
}

TEST_CASE("many more random programs agree with an evaluation from scratch", "[.long]") {
  check_edits(1000, 20'000);
  check_interruptions(1000, 10'000);
  check_budgets(1000, 10'000);
}

}  // namespace
}  // namespace pleach::test
