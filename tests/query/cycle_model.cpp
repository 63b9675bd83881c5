// Random cyclic programs under all that can be done to an engine, against solvers from scratch.
#include <pleach/query/causes.hpp>
#include <pleach/query/subscription.hpp>

#include "cyclic_programs.hpp"
#include "support.hpp"

#include <stop_token>

namespace pleach::test::cyclic {
namespace {

constexpr int interrupted = -1;

struct Trial {
  Trial(unsigned seed, Flavour flavour)
      : random{seed}, machine{flavour, random_code(random, flavour)} {
    engine.provide(machine);
    seed % 2 != 0 ? park_eagerly(engine) : void();
    engine.observe([this](const QueryCall& call) {
      node_runs += static_cast<int>(call.name() != "derived");
      --patience == 0 ? void(stop.request_stop()) : void();
    });
    for (int i = 0; i != 2 * input_count; ++i) {
      random_edit(random, engine, inputs);
    }
  }

  int pick() { return random.below(machine.code.size()); }
  bool one_in(std::size_t count) { return random.below(count) == 0; }
  bool is_monotone() const { return cyclic::is_monotone(machine.flavour); }

  int ask(World& world, int root) {
    try {
      return with_query(
          machine.code[root], [&]<auto F>() {
            return Bits{world.get<F>(stop.get_token(), root)}.value;
          });
    } catch (const Cancelled&) {
      return interrupted;
    } catch (const LimitError&) {
      return interrupted;
    } catch (const CycleError&) {
      REQUIRE(!is_monotone());
      return failed;
    } catch (const Thrown&) {
      return failed;
    }
  }

  void interrupt(World& world) {
    one_in(2) ? void(patience = 1 + random.below(8))
              : engine.set_limits({.depth = static_cast<std::size_t>(random.below(5))});
    interruptions += static_cast<int>(ask(world, pick()) == interrupted);
    engine.set_limits({});
    stop = {};
    patience = -1;
  }

  void check_get(World& world, const Inputs& current) {
    const int root = pick();
    CAPTURE(root);
    machine.seen_outside.clear();
    const int result = one_in(2) ? ask(world, root) : world.get<outside>(root);
    if (!is_monotone()) {
      return;
    }
    LeastFixedPoint expected{machine, current};
    REQUIRE(result == expected.values[root]);
    REQUIRE(world.diagnostics<Note, outside>(root) == expected.notes(root));
    for (const auto& [index, value] : machine.seen_outside) {
      REQUIRE(value == expected.values[index]);
    }
  }

  // An edit that `derived` hides, of an input that no line reads directly, runs no member.
  void check_cutoff() {
    const int root = pick();
    const int slot = random.below(input_count);
    const auto reads_slot = [&](const Line& line) {
      return line.step != Step::derived && line.operand % input_count == slot &&
             (line.step == Step::input || line.step == Step::input_if_clear ||
              line.step == Step::call_chosen);
    };
    for (const Definition& definition : machine.code) {
      if (std::any_of(definition.lines.begin(), definition.lines.end(), reads_slot)) {
        return;
      }
    }
    const int before = engine.get<outside>(root);
    engine.set<Slot>(slot, *(inputs[slot] = inputs[slot].value_or(0) ^ 2));
    node_runs = 0;
    REQUIRE(engine.get<outside>(root) == before);
    // A member that is collected, or retried alone, leaves its cycle to be solved again.
    REQUIRE((node_runs == 0 || has_collected || machine.flavour != Flavour::shrinking));
    ++cutoffs;
  }

  void check_causes() {
    const int root = pick();
    engine.get<outside>(root);
    random_edit(random, engine, inputs);
    const Causes fresh{engine};
    engine.get<outside>(root);
    for (int index = 0; index != std::ssize(machine.code); ++index) {
      const std::vector<Cause> chain = with_query(
          machine.code[index], [&]<auto F>() { return fresh.why<F>(index); });
      for (const Cause& cause : chain) {
        REQUIRE(
            (cause.call.find("cycle") == std::string::npos && !cause.call.starts_with("get_all")));
      }
      const bool is_plainly_run = budget == SIZE_MAX && machine.flavour == Flavour::shrinking &&
                                  !has_collected && !chain.empty() &&
                                  chain.back().kind == Cause::Kind::stale;
      REQUIRE((!is_plainly_run || chain.back().call.ends_with('(' + std::to_string(index) + ')')));
      explained += static_cast<int>(is_plainly_run && chain.front().kind == Cause::Kind::written);
    }
  }

  void act(World& world, Inputs& current, int depth) {
    for (int left = random.below(3); left != 0; --left) {
      random_edit(random, world, current);
    }
    if (one_in(5)) {
      interrupt(world);
      check_invariants(world);
    }
    check_get(world, current);
    check_invariants(world);
    if (one_in(8)) {
      const std::vector<std::string> culprits = engine.audit();
      REQUIRE((culprits.empty() || !is_monotone()));
    }
    if (depth < 2 && one_in(6)) {
      std::optional<Snapshot> before;
      {
        Scenario what_if = world.scenario();
        before.emplace(what_if);
        Inputs changed = current;
        for (int left = 1 + random.below(3); left != 0; --left) {
          act(what_if, changed, depth + 1);
        }
      }
      before->check_restored(world);
    }
    check_invariants(world);
  }

  void adjust() {
    if (uses_budget && one_in(4)) {
      constexpr std::array<std::size_t, 4> budgets{0, 2, 5, SIZE_MAX};
      engine.set_budget(budget = budgets[random.below(budgets.size())]);
    }
    REQUIRE(engine.bytes_held() <= budget);
    if (uses_collection && one_in(4)) {
      engine.collect();
      has_collected = true;
    }
  }

  void check_news() {
    if (subscriptions.empty()) {
      subscriptions.push_back(subscribe<outside>(
          engine, [this](int now) { told = now; }, followed));
      subscriptions.push_back(subscribe_emitted<Note, outside>(
          engine,
          [this](const QueryCall& call, const std::vector<Note>& own) {
            published[call.text()] = own;
          },
          followed));
    }
    notify(engine);
    std::multiset<Note> shown;
    for (const auto& [call, own] : published) {
      shown.insert(own.begin(), own.end());
    }
    if (is_monotone()) {
      LeastFixedPoint expected{machine, inputs};
      const std::vector<Note> notes = expected.notes(followed);
      REQUIRE(told == expected.values[followed]);
      REQUIRE(shown == std::multiset(notes.begin(), notes.end()));
    }
  }

  Random random;
  Machine machine;
  Engine engine;
  Inputs inputs;
  const bool uses_budget = one_in(2);
  const bool uses_collection = one_in(2);
  const int followed = one_in(2) ? pick() : -1;
  std::size_t budget = SIZE_MAX;
  bool has_collected = false;
  std::stop_source stop;
  int patience = -1;  // runs until the stop
  int node_runs = 0;
  int interruptions = 0, cutoffs = 0, explained = 0;
  int told = 0;
  std::map<std::string, std::vector<Note>> published;
  std::vector<Subscription> subscriptions;
};

void check_programs(Flavour flavour, unsigned first_seed, unsigned programs) {
  constexpr int rounds = 40;
  unsigned interruptions = 0, cutoffs = 0, explained = 0, cyclic = 0;
  for (unsigned seed = first_seed; seed != first_seed + programs; ++seed) {
    Trial trial{seed, flavour};
    for (int round = 0; round != rounds; ++round) {
      CAPTURE(seed, round);
      trial.adjust();
      trial.act(trial.engine, trial.inputs, 0);
      trial.is_monotone() && trial.one_in(3) ? trial.check_cutoff() : void();
      trial.one_in(6) ? trial.check_causes() : void();
      trial.followed >= 0 && trial.one_in(2) ? trial.check_news() : void();
    }
    interruptions += static_cast<unsigned>(trial.interruptions);
    cutoffs += static_cast<unsigned>(trial.cutoffs);
    explained += static_cast<unsigned>(trial.explained);
    cyclic += static_cast<unsigned>(has_met_cycle(trial.engine));
  }
  CHECK(cyclic > programs / 2);
  CHECK(interruptions > programs);
  CHECK((flavour != Flavour::shrinking || (cutoffs > programs && explained > programs / 4)));
}

// The programs of model.cpp, which catch, throw and are not monotone, with fallbacks for some.

bool has_fallback(int index) { return index % 3 != 0; }
int fallback_of(int index) { return index % 2; }

namespace with {
Bits step(Query& q, int index);
}
namespace without {
Bits step(Query& q, int index);
}

}  // namespace
}  // namespace pleach::test::cyclic

template <>
struct pleach::OnCycle<pleach::test::cyclic::with::step> {
  static test::cyclic::Bits fallback(Query& q, int index) {
    q.emit(index);
    return {test::cyclic::fallback_of(index)};
  }
};

namespace pleach::test::cyclic {
namespace {

template <class Asker>
int get_step(Asker& asker, int index) {
  return has_fallback(index) ? asker.template get<with::step>(index).value
                             : asker.template get<without::step>(index).value;
}

Bits without::step(Query& q, int index) {
  struct Reader : SlotReader {
    int call(int other) { return get_step(q, other); }
  } reader{{q}};
  return {test::interpret(q.service<const Program>(), index, reader)};
}

Bits with::step(Query& q, int index) { return without::step(q, index); }

std::vector<int> recovered_in(const FromScratch& scratch) {
  std::vector<int> indices;
  for (const auto& [index, visit] : scratch.visits) {
    visit.on_cycle&& has_fallback(index) ? indices.push_back(index) : void();
  }
  return indices;
}

void check_fallbacks(unsigned first_seed, unsigned programs) {
  unsigned recovered = 0, refused = 0;
  for (unsigned seed = first_seed; seed != first_seed + programs; ++seed) {
    Random random{seed};
    const Program program = random_program(random);
    Engine engine;
    engine.provide(program);
    seed % 2 != 0 ? park_eagerly(engine) : void();
    seed % 3 == 0 ? engine.set_budget(seed % 4) : void();
    Inputs inputs;
    const auto check = [&](World& world, Inputs& current) {
      for (int left = random.below(3); left != 0; --left) {
        random_edit(random, world, current);
      }
      const int root = random.below(program.size());
      const FromScratch scratch{program, current, root, [](int index) {
                                  return has_fallback(index) ? std::optional{fallback_of(index)}
                                                             : std::nullopt;
                                }};
      int result = 0;
      try {
        result = get_step(world, root);
      } catch (...) {
        result = failure_code();
      }
      CAPTURE(root);
      REQUIRE(result == scratch.outcome);
      if (!is_failure(result)) {
        std::vector<int> emitted = has_fallback(root) ? world.diagnostics<int, with::step>(root)
                                                      : world.diagnostics<int, without::step>(root);
        std::sort(emitted.begin(), emitted.end());
        REQUIRE(emitted == recovered_in(scratch));
      }
      check_invariants(world);
      (is_failure(result) ? refused : recovered) += scratch.visits.at(root).on_cycle ? 1 : 0;
    };
    for (int round = 0; round != 60; ++round) {
      CAPTURE(seed, round);
      check(engine, inputs);
      if (const int action = random.below(12); action == 0) {
        engine.collect();
      } else if (action == 1) {
        REQUIRE(engine.audit().empty());
      } else if (action == 2) {
        Scenario what_if = engine.scenario();
        Inputs changed = inputs;
        check(what_if, changed);
      }
    }
  }
  CHECK(recovered > programs);
  CHECK(refused > programs / 2);
}

TEST_CASE("random monotone cycles give their least fixed points, whatever is done between gets") {
  check_programs(Flavour::shrinking, 0, scaled(250));
  check_programs(Flavour::throwing, 0, scaled(150));
}

TEST_CASE("random cycles of any kind end, and leave the engine in order") {
  check_programs(Flavour::wild, 0, scaled(150));
}

TEST_CASE("random cycles take their fallbacks, whichever member is asked first") {
  check_fallbacks(0, scaled(400));
}

TEST_CASE("many more random cycles agree with solvers from scratch", "[.long]") {
  check_programs(Flavour::shrinking, 1000, 10'000);
  check_programs(Flavour::throwing, 1000, 10'000);
  check_programs(Flavour::wild, 1000, 10'000);
  check_fallbacks(1000, 20'000);
}

}  // namespace
}  // namespace pleach::test::cyclic
