// Random programs on many threads, whose schedule a seed disturbs, against an engine without any.
#include <atomic>
#include <random>
#include <thread>

namespace pleach::test {

inline std::atomic<unsigned> jitter_seed = 0;

inline void jitter() {
  thread_local std::minstd_rand random{++jitter_seed};
  random() % 8 == 0 ? std::this_thread::yield() : void();
}

}  // namespace pleach::test

#define PLEACH_DETAIL_JITTER() ::pleach::test::jitter()

#include <pleach/query/causes.hpp>
#include <pleach/query/subscription.hpp>

#include "cyclic_programs.hpp"
#include "support.hpp"

#include <stop_token>

namespace pleach::test::cyclic {
namespace {

struct Answer {
  int value = 0;  // or the code of a failure
  std::vector<Note> notes{};
};

constexpr int cancelled = -1;

Answer ask(World& world, int root, bool is_monotone, const std::stop_token& stop = {}) {
  Answer answer;
  try {
    try {
      answer.value = world.get<relay>(stop, root);
    } catch (const Thrown& thrown) {
      answer.value = failed + (is_monotone ? 0 : thrown.code);
    } catch (const CycleError& error) {
      answer.value = 2 * failed + static_cast<int>(std::hash<std::string>{}(error.what()) % 1000);
    }
    answer.notes = world.diagnostics<Note, outside>(stop, root);
  } catch (const Cancelled&) {
    return {cancelled};
  }
  return answer;
}

struct Trial {
  Trial(unsigned seed, Flavour flavour)
      : random{seed}, machine{flavour, random_code(random, flavour), false} {
    jitter_seed = 1000 * seed;
    engine.provide(machine);
    alone.provide(machine);
    seed % 2 != 0 ? park_eagerly(engine) : void();
    seed % 3 == 0 ? engine.set_budget(seed % 5) : void();
    engine.observe([this](const QueryCall&) {
      const int left = --patience;
      left == 0 ? void(stop.request_stop()) : left == -1000 ? threads.cancel_all() : void();
    });
    edit(engine, alone, 2 * input_count);
  }

  bool is_exact() const { return machine.flavour != Flavour::wild; }

  void edit(World& shared, World& lone, int count) {
    for (; count != 0; --count) {
      Random same = random;
      random_edit(random, shared, ignored);
      random_edit(same, lone, ignored);
    }
  }

  // Only the first reader has the stop token.
  void read_at_once(World& shared, World& lone) {
    const int kind = random.below(8);
    patience = kind == 0 ? 1 + random.below(8) : kind == 1 ? random.below(8) - 999 : INT_MAX;
    stop = {};
    std::vector<int> roots(1 + random.below(3));
    std::vector<Answer> answers(roots.size());
    std::vector<std::jthread> readers;
    for (std::size_t i = 0; i != roots.size(); ++i) {
      roots[i] = random.below(machine.code.size());
      readers.emplace_back([&, i, token = i == 0 ? stop.get_token() : std::stop_token{}] {
        answers[i] = ask(shared, roots[i], is_monotone(machine.flavour), token);
      });
    }
    readers.clear();
    patience = INT_MAX;
    check_invariants(shared);
    for (std::size_t i = 0; i != roots.size(); ++i) {
      CAPTURE(i, roots[i], kind);
      const Answer expected = ask(lone, roots[i], is_monotone(machine.flavour));
      if (answers[i].value == cancelled) {
        REQUIRE((kind == 1 || (kind == 0 && i == 0)));
        ++cancellations;
      } else if (is_exact()) {
        REQUIRE(answers[i].value == expected.value);
        REQUIRE(answers[i].notes == expected.notes);
      }
    }
  }

  void notify_beside_a_reader() {
    {
      const std::jthread reader{[&] { ask(engine, 0, true); }};
      notify(engine);
    }
    for (int index = 0; is_exact() && index != std::ssize(told); ++index) {
      REQUIRE(told[index] == alone.get<outside>(index));
    }
  }

  void play_round() {
    edit(engine, alone, random.below(3));
    read_at_once(engine, alone);
    if (const int action = random.below(10); action == 0) {
      engine.collect();
    } else if (action == 1) {
      Scenario shared = engine.scenario();
      Scenario lone = alone.scenario();
      edit(shared, lone, 2);
      read_at_once(shared, lone);
    } else if (action == 2) {
      for (int index = static_cast<int>(subscriptions.size()); index != std::ssize(told); ++index) {
        subscriptions.push_back(subscribe<outside>(
            engine, [this, index](int now) { told[index] = now; }, index));
      }
      edit(engine, alone, 2);
      notify_beside_a_reader();
    } else if (action == 3) {
      REQUIRE((engine.audit().empty() || !is_exact()));
    }
  }

  Random random;
  Machine machine;
  Engine engine, alone;
  Threads threads{engine, 2 + static_cast<std::size_t>(random.below(2) * random.below(15))};
  const Causes causes{engine};
  Inputs ignored;
  std::stop_source stop;
  int patience = INT_MAX;  // The observer is called by one thread at a time.
  unsigned cancellations = 0;
  std::vector<int> told = std::vector<int>(machine.code.size());
  std::vector<Subscription> subscriptions;
};

void check_schedules(unsigned first_seed, unsigned programs) {
  unsigned cancellations = 0;
  for (unsigned seed = first_seed; seed != first_seed + programs; ++seed) {
    Trial trial{seed, static_cast<Flavour>(seed / 2 % 4)};
    for (int round = 0; round != 20; ++round) {
      CAPTURE(seed, round);
      trial.play_round();
    }
    cancellations += trial.cancellations;
  }
  CHECK(cancellations > programs / 4);
}

TEST_CASE("random programs give on many threads what they give on one") { check_schedules(0, 200); }

TEST_CASE("so do many more", "[.long]") { check_schedules(1000, 5000); }

}  // namespace
}  // namespace pleach::test::cyclic
