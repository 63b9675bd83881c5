// Random programs in nested scenarios, whose values may throw as they are moved back.
#include "invariants.hpp"
#include "programs.hpp"
#include "support.hpp"

#include <bitset>
#include <deque>

namespace pleach::test {
namespace {

// Decides which moves throw, and notes whose did.
struct Hazard {
  Random random;
  bool is_armed = false;
  std::bitset<input_count + 1> broken = {};
};

class Brittle {
 public:
  static constexpr int result = input_count;

  Brittle(int number, int slot, Hazard& hazard) : value{number}, slot_{slot}, hazard_{&hazard} {}
  Brittle(const Brittle&) = default;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor,performance-move-constructor-init)
  Brittle(Brittle&& other) : Brittle{other} {
    if (hazard_->is_armed && hazard_->random.below(3) == 0) {
      hazard_->broken.set(slot_);
      throw Thrown{0};
    }
  }

  friend bool operator==(const Brittle&, const Brittle&) = default;
  friend std::size_t byte_size(const Brittle& brittle) { return brittle.value; }

  int value;

 private:
  int slot_;
  Hazard* hazard_;
};

struct Glass : Input<Brittle(int)> {};

// It has the name that the paths of cycles are expected to have.
namespace brittle {
Brittle step(Query& q, int index) {
  struct Reader {
    Query& q;
    int get(int slot) { return q.get<Glass>(slot).value; }
    int call(int other) { return q.get<brittle::step>(other).value; }
    std::optional<int> find(int slot) {
      const Brittle* const found = q.find<Glass>(slot);
      return found != nullptr ? std::optional{found->value} : std::nullopt;
    }
  } reader{q};
  return {interpret(q.service<const Program>(), index, reader), Brittle::result,
          q.service<Hazard>()};
}
}  // namespace brittle

class Trial {
 public:
  explicit Trial(unsigned seed) : random_{seed}, hazard_{Random{seed}} {
    engine_.provide(program_);
    engine_.provide(hazard_);
    engine_.set_budget(seed % 3 == 0 ? 3 : 1000);
    if (seed % 2 != 0) {
      park_eagerly(engine_);
    }
  }

  void step() {
    const int roll = random_.below(10);
    if (roll < 3) {
      edit(random_.below(input_count));
    } else if (roll < 6) {
      ask(random_.below(program_.size()));
    } else if (roll < 8 && levels_.size() < 4) {
      levels_.push_back({engine_.scenario(), Snapshot{engine_}, inputs_});
    } else if (!levels_.empty()) {
      end_scenario();
    }
    check_invariants(engine_);
  }

  int inputs_lost_around_a_scenario = 0;

 private:
  struct Level {
    Scenario scenario;
    Snapshot snapshot;
    Inputs outer;
    std::bitset<input_count> written = {};
    bool has_lost = false;
  };

  void edit(int slot) {
    World& world = levels_.empty() ? static_cast<World&>(engine_) : levels_.back().scenario;
    std::optional<int> value;
    if (random_.below(8) == 0) {
      world.erase<Glass>(slot);
    } else {
      value = random_.below(4);
      world.set<Glass>(slot, Brittle{*value, slot, hazard_});
    }
    if (std::exchange(inputs_[slot], value) != value && !levels_.empty()) {
      levels_.back().written.set(slot);
    }
  }

  void ask(int root) {
    int result = 0;
    try {
      result = engine_.get<brittle::step>(root).value;
    } catch (...) {
      result = failure_code();
    }
    REQUIRE(result == FromScratch{program_, inputs_, root}.outcome);
  }

  void end_scenario() {
    hazard_.broken = {};
    hazard_.is_armed = random_.below(2) == 0;
    { const Scenario ending = std::move(levels_.back().scenario); }
    hazard_.is_armed = false;
    for (Level& level : levels_) {
      level.has_lost = level.has_lost || hazard_.broken.any();
    }
    levels_.back().snapshot.check_restored(engine_, levels_.back().has_lost);
    inputs_ = levels_.back().outer;
    levels_.pop_back();
    for (int slot = 0; slot != input_count; ++slot) {
      if (hazard_.broken[slot]) {
        lose(slot);
      }
    }
  }

  // The value is gone for each world that shared it.
  void lose(int slot) {
    inputs_[slot].reset();
    for (auto level = levels_.rbegin(); level != levels_.rend() && !level->written[slot]; ++level) {
      level->outer[slot].reset();
      ++inputs_lost_around_a_scenario;
    }
  }

  Random random_;
  Hazard hazard_;
  const Program program_ = random_program(random_);
  Inputs inputs_;
  Engine engine_;
  std::deque<Level> levels_;
};

TEST_CASE("a value that a scenario cannot move back is lost for just the worlds that shared it") {
  int losses = 0;
  for (unsigned seed = 0; seed != 90; ++seed) {
    Trial trial{seed};
    for (int step = 0; step != 200; ++step) {
      CAPTURE(seed, step);
      trial.step();
    }
    losses += trial.inputs_lost_around_a_scenario;
  }
  CHECK(losses > 50);
}

}  // namespace
}  // namespace pleach::test
