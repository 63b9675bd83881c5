// Replaces operator new, to count the blocks in use and to make any one allocation fail.
#include <pleach/query/causes.hpp>
#include <pleach/query/subscription.hpp>

#include "cyclic_programs.hpp"
#include "support.hpp"

#include <cstdlib>

namespace {

long blocks_in_use = 0;
long bytes_requested = 0;
long until_failure = -1;

void* allocate(std::size_t size, std::size_t alignment = alignof(std::max_align_t)) noexcept {
  if (until_failure >= 0 && until_failure-- == 0) {
    return nullptr;
  }
  ++blocks_in_use;
  bytes_requested += static_cast<long>(size);
  return std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
}

void* or_throw(void* block) { return block != nullptr ? block : throw std::bad_alloc{}; }

[[gnu::noinline]] void release(void* block) noexcept {
  blocks_in_use -= static_cast<long>(block != nullptr);
  std::free(block);
}

}  // namespace

void* operator new(std::size_t size) { return or_throw(allocate(size)); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return allocate(size); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return or_throw(allocate(size, static_cast<std::size_t>(alignment)));
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t) noexcept { release(block); }
void operator delete(void* block, std::align_val_t) noexcept { release(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { release(block); }

namespace pleach::test {
namespace {

// Runs `action` with its allocation number `nth` failing, and returns whether it got that far.
template <class Action>
bool fails_at(long nth, Action action) {
  bool thrown = false;
  until_failure = nth;
  try {
    action();
  } catch (const std::bad_alloc&) {
    thrown = true;
  }
  const bool reached = std::exchange(until_failure, -1) < 0;
  REQUIRE(thrown == reached);
  return reached;
}

// Asks for every query, and lets only bad_alloc out.
void ask_all(Engine& engine, const Program& program) {
  for (std::size_t index = 0; index != program.size(); ++index) {
    if (outcome(engine, static_cast<int>(index)) == -1) {
      throw std::bad_alloc{};
    }
  }
}

TEST_CASE("a failure at any allocation leaves a random program right") {
  long failures = 0;
  for (unsigned seed = 0; seed != 20; ++seed) {
    bool reached = true;
    for (long nth = 0; reached; ++nth, ++failures) {
      CAPTURE(seed, nth);
      Random random{seed};
      const Program program = random_program(random);
      Inputs inputs;
      Engine engine;
      engine.provide(program);
      reached = fails_at(nth, [&] {
        for (int round = 0; round != 3; ++round) {
          for (int edit = 0; edit != 3; ++edit) {
            random_edit(random, engine, inputs);
          }
          ask_all(engine, program);
        }
      });
      check_invariants(engine);
      for (int round = 0; round != 2; ++round) {
        if (round != 0 || nth % 2 == 0) {
          random_edit(random, engine, inputs);
        }
        for (int index = static_cast<int>(program.size()); index-- != 0;) {
          REQUIRE(outcome(engine, index) == FromScratch{program, inputs, index}.outcome);
        }
      }
    }
  }
  CHECK(failures > 500);
}

// Emits the value of one query of a program. Its own often stays equal when that changes.
int noted(Query& q, int index) {
  const int value = q.get<step>(index);
  if (value != 0) {
    q.emit(10 * index + value);
    q.emit(std::string(50, 'a'));
  }
  return value % 2;
}
int all_noted(Query& q) {
  int sum = 0;
  for (int index = 0; index != std::ssize(q.service<const Program>()); ++index) {
    try {
      sum += q.get<noted>(index);
    } catch (...) {
      q.emit(-index);
    }
  }
  return sum;
}

void check_notes(World& world, const Program& program, const Inputs& inputs) {
  std::vector<int> notes, failures;
  int sum = 0;
  for (int index = 0; index != std::ssize(program); ++index) {
    if (const int value = FromScratch{program, inputs, index}.outcome; is_failure(value)) {
      failures.push_back(-index);
    } else if (value != 0) {
      notes.push_back(10 * index + value);
      sum += value % 2;
    }
  }
  notes.insert(notes.end(), failures.begin(), failures.end());
  REQUIRE(world.diagnostics<int, all_noted>() == notes);
  REQUIRE(world.get<all_noted>() == sum);
}

// A random program with diagnostics, whose results are cached.
struct Noting {
  explicit Noting(unsigned seed) : random{seed} {
    engine.provide(program);
    for (int i = 0; i != input_count; ++i) {
      random_edit(random, engine, inputs);
    }
    engine.get<all_noted>();
  }

  // Makes two edits, and asks for the diagnostics.
  void work(World& world, Inputs& its_inputs) {
    random_edit(random, world, its_inputs);
    random_edit(random, world, its_inputs);
    world.diagnostics<int, all_noted>();
  }

  void check(World& world, Inputs& its_inputs) {
    check_invariants(world);
    check_notes(world, program, its_inputs);
    random_edit(random, world, its_inputs);
    check_notes(world, program, its_inputs);
  }

  Random random;
  const Program program = random_program(random);
  Inputs inputs;
  Engine engine;
};

// Calls `attempt(noting, nth)` on a new engine for each `nth`, until it returns false.
template <class Attempt>
void for_each_allocation(Attempt attempt) {
  long failures = 0;
  for (unsigned seed = 0; seed != 8; ++seed) {
    bool reached = true;
    for (long nth = 0; reached; ++nth, ++failures) {
      CAPTURE(seed, nth);
      Noting noting{seed};
      reached = attempt(noting, nth);
      noting.check(noting.engine, noting.inputs);
      noting.engine.collect();
      noting.engine.collect();
      const auto unset = std::count(noting.inputs.begin(), noting.inputs.end(), std::nullopt);
      REQUIRE(std::ssize(noting.engine) == input_count - unset);
    }
  }
  CHECK(failures > 100);
}

TEST_CASE("a failure at any allocation in scenarios that it ends leaves the engine as it was") {
  for_each_allocation([](Noting& noting, long nth) {
    const std::size_t size = noting.engine.size();
    const bool reached = fails_at(nth, [&] {
      Inputs inputs = noting.inputs;
      Scenario outer = noting.engine.scenario();
      noting.work(outer, inputs);
      Scenario inner = outer.scenario();
      noting.work(inner, inputs);
    });
    REQUIRE(noting.engine.size() == size);
    REQUIRE(work(noting.engine, [&] { noting.engine.get<all_noted>(); }).runs == 0);
    return reached;
  });
}

TEST_CASE("a scenario carries on after a failure at any allocation") {
  for_each_allocation([](Noting& noting, long nth) {
    Inputs inputs = noting.inputs;
    // Half are deeper than a cell can record.
    std::vector<Scenario> around;
    while (noting.program.size() % 2 == 0 && around.size() != detail::Cell::deepest) {
      around.push_back(noting.engine.scenario());
    }
    Scenario scenario = noting.engine.scenario();
    const bool reached = fails_at(nth, [&] {
      noting.work(scenario, inputs);
      noting.work(scenario, inputs);
    });
    noting.check(scenario, inputs);
    return reached;
  });
}

TEST_CASE("a failure at any allocation of an emit, an audit or a collection loses no diagnostic") {
  for_each_allocation([](Noting& noting, long nth) {
    return fails_at(nth, [&] {
      noting.work(noting.engine, noting.inputs);
      noting.engine.audit();
      random_edit(noting.random, noting.engine, noting.inputs);
      noting.engine.collect();
      noting.work(noting.engine, noting.inputs);
      noting.engine.collect();
      noting.engine.collect();
    });
  });
}

struct Word {
  std::string text;
};
PLEACH_FIELDS(Word, text);

struct Text : Input<std::string(std::string)> {};

constexpr const char* key = "a key that is too long for a small string";

Ref<Word> word(Query& q, int height) {
  return height == 0 ? q.make<Word>(q.get<Text>(key).c_str()) : q.get<word>(height - 1);
}
std::string guarded_word(Query& q) {
  try {
    return q.get<word>(400)->text;  // deep enough to leave the caller's stack
  } catch (const MissingInput&) {
    return "missing";
  }
}

TEST_CASE("a failure at any allocation of a set or a get loses nothing and leaks nothing") {
  const std::string first(50, 'a'), second(50, 'b');
  const auto attempt = [&](long nth) {
    Engine engine;
    const std::string* held = nullptr;
    const bool reached = fails_at(nth, [&] {
      for (const std::string* value : {&first, &second}) {
        engine.set<Text>(key, *value);
        held = value;
        engine.get<guarded_word>();
      }
    });
    REQUIRE(engine.get<guarded_word>() == (held != nullptr ? *held : "missing"));
    return reached;
  };
  long allocations = 0;
  while (attempt(allocations)) {
    ++allocations;
  }
  CHECK(allocations > 20);

  const long blocks = blocks_in_use;
  for (long nth = 0; nth != allocations; ++nth) {
    attempt(nth);
  }
  const long leaked = blocks_in_use - blocks;
  CHECK(leaked == 0);
}

int catches_everything(Query& q) {
  int caught = 0;
  try {
    q.get<Slot>(0);
  } catch (...) {
    ++caught;
  }
  try {
    q.service<Word>();
  } catch (...) {
    ++caught;
  }
  return caught;
}

TEST_CASE("a query cannot swallow a bad_alloc that takes the place of another error") {
  bool reached = true;
  for (long nth = 0; reached; ++nth) {
    Engine engine;
    reached = fails_at(nth, [&] { engine.get<catches_everything>(); });
    CHECK(engine.get<catches_everything>() == 2);
  }
}

TEST_CASE("sizes are flat over 100,000 edits") {
  Random random{7};
  const Program program{
      {{Op::find, 0}, {Op::skip_if_odd, 0}, {Op::try_call, 1}, {Op::call_computed, 2}},
      {{Op::get, 1}, {Op::call_computed, 3}},
      {{Op::find, 2}, {Op::skip_if_odd, 0}, {Op::find, 3}},
      {{Op::find, 3}},
      {{Op::find, 4}, {Op::skip_if_odd, 0}, {Op::call, 1}}};
  Inputs inputs;
  Engine engine;
  engine.provide(program);
  const auto sizes_after = [&](int edits) {
    for (int edit = 0; edit != edits; ++edit) {
      random_edit(random, engine, inputs);
      outcome(engine, 0);
    }
    return std::pair{engine.size(), blocks_in_use};
  };
  const auto settled = sizes_after(1000);
  const auto later = sizes_after(100'000);
  CHECK(later == settled);
}

int slot(Query& q) { return q.get<Slot>(0); }

TEST_CASE("edits in a scenario take no more memory than the first, however deep it is") {
  const std::size_t depth = GENERATE(1, 30, 31, 32, 63, 64, 300);
  Engine engine;
  const Causes causes{engine};
  engine.set<Slot>(0, -1);
  std::vector<Scenario> scenarios;
  while (scenarios.size() != depth) {
    scenarios.push_back(engine.scenario());
  }
  const auto blocks_after = [&](int edits) {
    for (int edit = 0; edit != edits; ++edit) {
      scenarios.back().set<Slot>(0, edit);
      engine.get<slot>();
    }
    return blocks_in_use;
  };
  const long settled = blocks_after(10);
  const long later = blocks_after(1000);
  CHECK(later == settled);
  scenarios.clear();
  CHECK(engine.get<slot>() == -1);
}

int rereads(Query& q, int times) {
  int sum = 0;
  for (int i = 0; i != times; ++i) {
    sum += q.get<Slot>(i % 2);
  }
  return sum;
}

TEST_CASE("reading the same inputs again and again, edit after edit, takes next to no memory") {
  Engine engine;
  engine.set<Slot>(0, 0);
  engine.set<Slot>(1, 1);
  engine.get<rereads>(2);
  const long bytes = bytes_requested;
  const int sum = engine.get<rereads>(100'000);
  for (int edit = 0; edit != 100'000; ++edit) {
    engine.set<Slot>(0, edit);
    engine.get<rereads>(2);
  }
  const long warm = bytes_requested - bytes;
  CHECK(sum == 50'000);
  CHECK(warm < 1000);
}

}  // namespace
namespace {

struct Level : Input<int(int)> {};

// Each one below 3 reads the next if its level is odd.
int floor_at(Query& q, int place) {
  const int level = q.get<Level>(place);
  q.emit(level);
  return level + (place < 3 && level % 2 != 0 ? q.get<floor_at>(place + 1) : 0);
}

}  // namespace

TEST_CASE("a failure at any allocation leaves a random cycle right") {
  long failures = 0;
  for (unsigned seed = 0; seed != 12; ++seed) {
    bool reached = true;
    for (long nth = 0; reached; ++nth, ++failures) {
      CAPTURE(seed, nth);
      Random random{seed};
      cyclic::Machine machine{cyclic::Flavour::throwing,
                              cyclic::random_code(random, cyclic::Flavour::throwing)};
      machine.checks_invariants = false;
      const auto size = static_cast<int>(machine.code.size());
      Inputs inputs;
      Engine engine;
      engine.provide(machine);
      seed % 2 != 0 ? engine.set_budget(2) : void();
      const auto edit_and_ask = [&](World& world, Inputs& current) {
        for (int index = 0; index != size; ++index) {
          random_edit(random, world, current);
          world.get<cyclic::outside>(index);
        }
      };
      reached = fails_at(nth, [&] {
        edit_and_ask(engine, inputs);
        Scenario what_if = engine.scenario();
        Inputs changed = inputs;
        edit_and_ask(what_if, changed);
      });
      check_invariants(engine);
      random_edit(random, engine, inputs);
      const cyclic::LeastFixedPoint expected{machine, inputs};
      for (int index = size; index-- != 0;) {
        REQUIRE(engine.get<cyclic::outside>(index) == expected.values[index]);
      }
    }
  }
  CHECK(failures > 500);
}

TEST_CASE("a notify that runs out of memory loses no news") {
  bool reached = true;
  for (long nth = 0; reached; ++nth) {
    Engine engine;
    int sum = 0;
    std::array<int, 4> levels{};
    const Subscription sums = subscribe<floor_at>(
        engine, [&](int now) { sum = now; }, 0);
    const Subscription owners = subscribe_emitted<int, floor_at>(
        engine,
        [&](const QueryCall& call, const std::vector<int>& own) {
          levels.at(static_cast<std::size_t>(std::get<0>(*call.keys<floor_at>()))) =
              own.empty() ? 0 : own[0];
        },
        0);
    reached = false;
    for (const std::array<int, 4> wanted : {std::array{1, 3, 5, 2}, {3, 4, 0, 0}}) {
      for (int place = 0; place != 4; ++place) {
        engine.set<Level>(place, wanted.at(static_cast<std::size_t>(place)));
      }
      reached = fails_at(nth, [&] { notify(engine); }) || reached;
      notify(engine);
      REQUIRE(levels == wanted);
      REQUIRE(sum == wanted[0] + wanted[1] + wanted[2] + wanted[3]);
    }
  }
}

}  // namespace pleach::test
