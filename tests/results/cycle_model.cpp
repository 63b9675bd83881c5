// Random cyclic programs in processes that restart among edits, against solvers from scratch.
#include <pleach/query/subscription.hpp>

#include "query/cyclic_programs.hpp"
#include "results/process.hpp"
#include "support/catch.hpp"

namespace pleach::test::cyclic {
namespace {

class Trial {
 public:
  Trial(unsigned seed, Flavour flavour, std::size_t threads)
      : random_{seed},
        machine_{flavour, random_code(random_, flavour), threads == 1},
        threads_{threads} {
    declared_ = seed % 3 == 0 ? ~0 : random_.below(1 << 11);
  }

  void live() {
    Process process{{store_}};
    start(process);
    std::optional<Threads> threads;
    if (threads_ != 1) threads.emplace(process.engine, threads_);
    std::map<std::string, std::vector<Note>> published;
    const int followed = pick();
    const Subscription subscription = subscribe_emitted<Note, outside>(
        process.engine,
        [&](const QueryCall& call, const std::vector<Note>& own) { published[call.text()] = own; },
        followed);
    for (int left = random_.below(6); left != 0; --left) {
      act(process.engine);
      if (random_.below(3) != 0 || !is_monotone(machine_.flavour)) continue;
      notify(process.engine);
      std::multiset<Note> shown;
      for (const auto& [call, own] : published) shown.insert(own.begin(), own.end());
      const std::vector<Note> notes = LeastFixedPoint{machine_, inputs_}.notes(followed);
      REQUIRE(shown == std::multiset(notes.begin(), notes.end()));
    }
    threads.reset();
    check_invariants(process.engine);
    if (is_monotone(machine_.flavour) && random_.below(3) == 0)
      REQUIRE(process.engine.audit() == Texts{});
    REQUIRE(process.warnings == Texts{});
    restored += process.stored.counters().restored;
  }

  // Whichever member led into a cycle, each is then restored without a run.
  void check_warm() {
    if (declared_ != ~0 || machine_.flavour != Flavour::shrinking) return;
    store_->clear();
    is_all_or_nothing_ = true;
    for (const bool is_warm : {false, true}) {
      Process process{{store_}};
      start(process);
      for (int index = 0; index != std::ssize(machine_.code); ++index) {
        check_get(process.engine, inputs_,
                  is_warm ? static_cast<int>(machine_.code.size()) - 1 - index : index);
      }
      std::erase_if(process.runs_,
                    [](const std::string& run) { return run.starts_with("outside"); });
      REQUIRE((!is_warm || process.runs().empty()));
    }
  }

  std::uint64_t restored = 0;

 private:
  int pick() { return random_.below(machine_.code.size()); }

  void start(Process& process) {
    StoredResults& stored = process.stored;
    stored.input<Slot>("slot");
    stored.diagnostic<Note>("note");
    int bit = 0;
    const auto maybe = [&]<auto F>() {
      if ((declared_ >> bit++ & 1) != 0) stored.query<F>(std::to_string(bit));
      return 0;
    };
    for (int kind = 0; kind != 8; ++kind)
      with_query({static_cast<Kind>(kind / 2), kind % 2 != 0, {}}, maybe);
    maybe.operator()<derived>();
    maybe.operator()<relay>();
    maybe.operator()<outside>();
    process.engine.provide(machine_);
    for (int slot = 0; slot != input_count; ++slot) {
      if (inputs_[slot]) process.engine.set<Slot>(slot, *inputs_[slot]);
    }
  }

  void act(Engine& engine) {
    for (int left = random_.below(3); left != 0; --left) random_edit(random_, engine, inputs_);
    check_get(engine, inputs_, pick());
    const int extra = random_.below(12);
    if (extra == 0) engine.collect();
    if (extra == 1) engine.set_budget(random_.below(5));
    if (extra == 2) {
      Scenario what_if = engine.scenario();
      Inputs changed = inputs_;
      random_edit(random_, what_if, changed);
      check_get(what_if, changed, pick());
    }
  }

  void check_get(World& world, const Inputs& inputs, int root) {
    CAPTURE(root);
    const int result = world.get<outside>(root);
    if (is_monotone(machine_.flavour)) {
      LeastFixedPoint expected{machine_, inputs};
      REQUIRE(result == expected.values[root]);
      std::vector<Note> found = world.diagnostics<Note, outside>(root),
                        wanted = expected.notes(root);
      if (!is_all_or_nothing_) {
        std::ranges::sort(found);  // They change places if a cycle is restored in part.
        std::ranges::sort(wanted);
      }
      REQUIRE(to_text(found, 999) == to_text(wanted, 999));
    } else if (machine_.flavour == Flavour::recovering) {
      Engine fresh;
      fresh.provide(machine_);
      for (int slot = 0; slot != input_count; ++slot) {
        if (inputs[slot]) fresh.set<Slot>(slot, *inputs[slot]);
      }
      REQUIRE(result == fresh.get<outside>(root));
    }
  }

  Random random_;
  Machine machine_;
  std::size_t threads_;
  int declared_;  // a bit for each query function
  bool is_all_or_nothing_ = false;
  Inputs inputs_;
  std::shared_ptr<CacheStore> store_ = memory_store();
};

void check_programs(unsigned count, std::size_t threads) {
  for (const Flavour flavour :
       {Flavour::shrinking, Flavour::throwing, Flavour::recovering, Flavour::wild}) {
    std::uint64_t restored = 0;
    for (unsigned seed = 0; seed != count; ++seed) {
      CAPTURE(flavour, seed, threads);
      Trial trial{seed, flavour, threads};
      for (int round = 0; round != 10; ++round) {
        CAPTURE(round);
        trial.live();
      }
      trial.check_warm();
      restored += trial.restored;
    }
    CHECK(restored > count);
  }
}

}  // namespace

TEST_CASE("cycles settle as from scratch, whatever is declared and whenever the process restarts") {
  check_programs(is_sanitized ? 15 : 150, 1);
}

// In the first, a query fails in the middle of its re-check. In the second, an undeclared one comes
// to be on a loop under a restored result, through a query whose fallback is its old value.
TEST_CASE("so they do in two rare programs") {
  Trial trial{GENERATE(1773U, 5972U), Flavour::recovering, 1};
  for (int round = 0; round != 10; ++round) trial.live();
}

TEST_CASE("cycles settle as from scratch on threads", "[threads]") {
  check_programs(is_sanitized ? 10 : 40, 3);
}

TEST_CASE("many more cyclic programs restart", "[.long]") {
  check_programs(10'000, 1);
  check_programs(2000, 4);
}

}  // namespace pleach::test::cyclic
