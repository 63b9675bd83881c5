// Seeded random programs: what subscribers have been told adds up to what a walk from scratch
// finds.
#include <pleach/query/subscription.hpp>

#include "invariants.hpp"
#include "support.hpp"

#include <random>

namespace pleach::test {
namespace {

using Numbers = std::vector<int>;
using Standing = std::map<int, Numbers>;

// A task reads others, but only up to the first whose value is a multiple of five. It fails if its
// weight is 7, and its readers take that for 1.
struct Task {
  int weight;
  Numbers reads, notes;
};
PLEACH_FIELDS(Task, weight, reads, notes);
struct TaskAt : Input<Task(int)> {};

struct Sized {
  int number;
};
PLEACH_FIELDS(Sized, number);
std::size_t byte_size(const Sized&) { return 10; }

template <class Emit, class Read>
int perform(const Task& task, Emit emit, Read read) {
  std::for_each(task.notes.begin(), task.notes.end(), emit);
  int sum = task.weight;
  for (const int other : task.reads) {
    int value = 1;
    try {
      value = read(other);
    } catch (const std::domain_error&) {
    }
    sum = (sum + value) % 20;
    if (value % 5 == 0) {
      break;
    }
  }
  return task.weight != 7 ? sum : throw std::domain_error{"seven"};
}

Sized value(Query& q, int id) {
  return {perform(
      q.get<TaskAt>(id), [&](int note) { q.emit(note); },
      [&](int other) { return q.get<value>(other).number; })};
}

int from_scratch(const std::vector<Task>& tasks, int id, Standing& standing) {
  const Task& task = tasks[static_cast<std::size_t>(id)];
  if (!task.notes.empty()) {
    standing[id] = task.notes;
  }
  return perform(
      task, [](int) {}, [&](int other) { return from_scratch(tasks, other, standing); });
}

class Follower {
 public:
  Follower(Engine& engine, int id)
      : root{id},
        values_{subscribe<value>(
            engine,
            [this](const Sized& now) { CHECK(std::exchange(number, now.number) != now.number); },
            id)},
        lists_{subscribe_diagnostics<int, value>(
            engine, [this](const Numbers& now) { CHECK(std::exchange(all, now) != now); }, id)},
        owners_{subscribe_emitted<int, value>(
            engine, [this](const QueryCall& call, const Numbers& own) { hear(call, own); }, id)} {}

  int root;
  std::optional<int> number;
  std::optional<Numbers> all;
  Standing standing;

 private:
  void hear(const QueryCall& call, const Numbers& own) {
    const auto [id] = *call.keys<value>();
    CHECK(std::exchange(standing[id], own) != own);
    if (own.empty()) {
      standing.erase(id);
    }
  }

  Subscription values_, lists_, owners_;
};

class Session {
 public:
  explicit Session(unsigned seed) : random_{seed} {
    for (int id = 0; id != count; ++id) {
      engine_.set<TaskAt>(id, tasks_.emplace_back(any_task(id)));
    }
    seed % 2 == 0 ? park_eagerly(engine_) : engine_.set_budget(30);
  }

  void step() {
    const int id = below(count);
    switch (below(12)) {
      case 0:
        followers_[static_cast<std::size_t>(id) % followers_.size()].emplace(engine_, id);
        break;
      case 1:
        engine_.collect();
        break;
      case 2:
        ask(engine_, id);
        break;
      case 3: {
        Scenario scenario = engine_.scenario();
        scenario.set<TaskAt>(id, any_task(id));
        ask(scenario, count - 1);
        break;
      }
      case 4:
        CHECK(engine_.audit().empty());
        break;
      case 5:
      case 6:
      case 7:
        notify_and_check();
        break;
      default:
        engine_.set<TaskAt>(id, tasks_[static_cast<std::size_t>(id)] = any_task(id));
    }
    check_invariants(engine_);
  }

  void end() {
    std::for_each(followers_.begin(), followers_.end(), [](auto& each) { each.reset(); });
    engine_.collect();
    engine_.collect();
    CHECK(engine_.size() == count);
  }

 private:
  static constexpr int count = 12;

  int below(int bound) { return static_cast<int>(random_() % static_cast<unsigned>(bound)); }

  Task any_task(int id) {
    Task task{below(9), Numbers(id == 0 ? 0U : static_cast<unsigned>(below(4))),
              Numbers(static_cast<unsigned>(below(5) / 2))};
    std::generate(task.reads.begin(), task.reads.end(), [&] { return below(id); });
    std::generate(task.notes.begin(), task.notes.end(), [&] { return below(2); });
    return task;
  }

  static void ask(World& world, int id) {
    try {
      world.get<value>(id);
    } catch (const std::domain_error&) {
    }
  }

  void notify_and_check() {
    try {
      notify(engine_);
    } catch (const std::domain_error&) {
    }
    for (const std::optional<Follower>& each : followers_) {
      if (each && tasks_[static_cast<std::size_t>(each->root)].weight != 7) {
        Standing standing;
        REQUIRE(each->number == from_scratch(tasks_, each->root, standing));
        REQUIRE(each->standing == standing);
        REQUIRE(each->all == engine_.diagnostics<int, value>(each->root));
      }
    }
  }

  std::mt19937 random_;
  Engine engine_;
  std::vector<Task> tasks_;
  std::array<std::optional<Follower>, 3> followers_;
};

// Two queries that read each other, the first after one that emits.
struct IsRead : Input<bool()> {};
int noted(Query& q) { return q.emit(1), 0; }
int ring(Query& q, int place) { return (place == 0 ? q.get<noted>() : 0) + q.get<ring>(1 - place); }
int above_ring(Query& q) {
  try {
    return q.get<IsRead>() ? q.get<ring>(0) : 0;
  } catch (const CycleError&) {
    return 1;
  }
}

int chain(Query& q, int depth) {
  if (depth == deep && !q.get<IsRead>()) {
    return 0;
  }
  return depth == 0 ? q.get<noted>() : q.get<chain>(depth - 1);
}

}  // namespace

TEST_CASE("subscribers agree with a walk from scratch") {
  for (unsigned seed = 0; seed != (is_sanitized ? 30 : 300); ++seed) {
    CAPTURE(seed);
    Session session{seed};
    for (int step = 0; step != 200; ++step) {
      session.step();
    }
    session.end();
  }
}

TEST_CASE("diagnostics go with a cycle or a long chain that is no longer read") {
  Engine engine;
  std::vector<std::size_t> sizes;
  const auto hear = [&](const QueryCall&, const Numbers& own) { sizes.push_back(own.size()); };
  const Subscription subscription = GENERATE(false, true)
                                        ? subscribe_emitted<int, above_ring>(engine, hear)
                                        : subscribe_emitted<int, chain>(engine, hear, deep);
  for (const bool is_read : {true, false}) {
    engine.set<IsRead>(is_read);
    notify(engine);
  }
  CHECK(sizes == std::vector<std::size_t>{1, 0});
}

}  // namespace pleach::test
