// How much work a query must do for memoizing it to pay: first what each step costs the engine,
// then what a whole edit costs for each run that it spares.
#include "harness.hpp"
#include "sum_tree.hpp"

namespace break_even {

using namespace sum_tree;

// A thousand items under one total. Each reads an input of its own, and the parity of `Dial`.
struct Dial : pleach::Input<int()> {};
struct Bonus : pleach::Input<int()> {};
template <class Key>
struct Keys : pleach::Input<std::vector<Key>()> {};
template <class Key>
struct Weight : pleach::Input<int(Key)> {};

int parity(pleach::Query& q) { return q.get<Dial>() % 2; }

template <class Key>
int item(pleach::Query& q, const Key& key) {
  return q.get<Weight<Key>>(key) + q.get<parity>();
}

template <class Key>
int total(pleach::Query& q) {
  int result = q.get<Bonus>();
  for (const Key& key : q.get<Keys<Key>>()) {
    result += q.get<item<Key>>(key);
  }
  return result;
}

// What each round changes, and so what it makes the engine do for each item.
struct Step {
  const char* name;
  int dial, bonus;
  bool forgets;
  std::uint64_t runs;
};

constexpr std::array steps{Step{"first run", 0, 0, true, thousand + 2}, Step{"hit", 0, 1, false, 1},
                           Step{"re-check", 2, 0, false, 1},
                           Step{"re-run", 1, 0, false, thousand + 2}};

template <class Key>
void cost(bench::Trial& trial, const Step& step, Key (*key_of)(int)) {
  constexpr int rounds = 500;
  pleach::Engine engine;
  std::vector<Key> keys;
  for (int i = 0; i != thousand; ++i) {
    engine.set<Weight<Key>>(keys.emplace_back(key_of(i)), 1);
  }
  engine.set<Keys<Key>>(keys);
  std::chrono::duration<double> taken{};
  for (int round = 0; round <= rounds; ++round) {
    if (step.forgets) {
      engine.collect();
      engine.collect();
    }
    engine.set<Dial>(round * step.dial);
    engine.set<Bonus>(round * step.bonus);
    const pleach::Counters before = engine.counters();
    const auto start = std::chrono::steady_clock::now();
    const int result = engine.get<total<Key>>();
    if (round != 0) {
      taken += std::chrono::steady_clock::now() - start;
      bench::require((engine.counters() - before).runs == step.runs, "the step is the one named");
    }
    bench::require(result == round * step.bonus + thousand * (1 + round * step.dial % 2),
                   "the total follows the edits");
  }
  trial.took(std::size_t{rounds} * thousand, taken);
}

template <class Key>
void add_costs(const std::string& keys, Key (*key_of)(int)) {
  for (const Step& step : steps) {
    const std::string name = "break_even/" + keys + '/' + step.name;
    bench::add(name, [=](bench::Trial& trial) { cost(trial, step, key_of); });
    bench::report("a query with two reads and " + keys + " keys: ns a " + step.name, "ns", name,
                  "");
  }
}

// If each query did this much work, recomputing them all would take as long as the engine does.
void add_tree(int percent) {
  const std::string name = "break_even/tree/" + std::to_string(percent);
  bench::add(name, [=](bench::Trial& trial) {
    Terms<million> terms;
    pleach::Engine engine;
    fill(engine, terms);
    const pleach::Counters before = engine.counters();
    const auto start = std::chrono::steady_clock::now();
    const double result = follow(engine, terms, 1, million / 100 * percent);
    const auto taken = std::chrono::steady_clock::now() - start;
    trial.took(million - 1 - (engine.counters() - before).runs, taken);
    bench::require(result == terms.total(), "the sum follows the edits");
  });
  bench::report("sum_tree, " + std::to_string(percent) +
                    " edits to 100 inputs: ns of work a query to break even",
                "ns", name, "");
}

const bench::Suite suite{[] {
  add_costs<int>("integer", [](int i) { return i; });
  add_costs<std::string>("string", [](int i) { return "item " + std::to_string(i); });
  for (const int percent : {1, 10, 50}) {
    add_tree(percent);
  }
}};

}  // namespace break_even
