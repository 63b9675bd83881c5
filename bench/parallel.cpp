// An engine with two threads, beside the same without `Threads`.
#include <pleach/query/parallel.hpp>

#include "harness.hpp"

#include <numeric>
#include <thread>

namespace parallel {

constexpr int facts = 4096;
constexpr int reads = 20;

struct Salt : pleach::Input<std::uint64_t()> {};

std::uint64_t churn(std::uint64_t state, int steps) {
  for (; steps != 0; --steps) {
    state = (state ^ state >> 31U) * 0x9e3779b97f4a7c15;
  }
  return state;
}

int steps_in_microsecond() {
  static const int steps = [] {
    constexpr int many = 20'000'000;
    const auto start = std::chrono::steady_clock::now();
    benchmark::DoNotOptimize(churn(1, many));
    const std::chrono::duration<double, std::micro> taken =
        std::chrono::steady_clock::now() - start;
    return static_cast<int>(many / taken.count());
  }();
  return steps;
}

std::uint64_t fact(pleach::Query&, int key) { return static_cast<std::uint64_t>(key); }

// Its result stays equal, so after an edit all are run from within the re-check of `all`.
bool check(pleach::Query& q, int key) {
  std::uint64_t state = q.get<Salt>();
  for (int i = 0; i != reads; ++i) {
    state += q.get<fact>((key * 61 + i * 199) % facts);
  }
  return churn(state, q.service<const int>()) != 0;
}

int all(pleach::Query& q, int count) {
  std::vector<int> keys(static_cast<std::size_t>(count));
  std::iota(keys.begin(), keys.end(), 0);
  const auto results = pleach::get_all<check>(q, keys);
  return static_cast<int>(std::count(results.begin(), results.end(), true));
}

// The time includes a write, which is when threads link the edges of first runs.
void check_all(bench::Trial& trial, int microseconds, bool is_shared, bool is_cold) {
  const int count = microseconds > 2 ? 10'000 : 50'000;
  const int steps = microseconds * steps_in_microsecond();
  pleach::Engine engine;
  engine.provide(steps);
  engine.set<Salt>(1);
  for (int key = 0; key != facts; ++key) {
    engine.get<fact>(key);
  }
  const auto threads = is_shared ? std::make_unique<pleach::Threads>(engine, 2) : nullptr;
  if (!is_cold) {
    engine.get<all>(count);
    engine.set<Salt>(2);
  }
  const std::uint64_t runs = engine.counters().runs;
  trial.time(count, [&] {
    bench::require(engine.get<all>(count) == count, "all are checked");
    engine.set<Salt>(3);
  });
  bench::require(engine.counters().runs - runs == count + (is_cold ? 1U : 0U), "each runs once");
}

void read_cached(bench::Trial& trial, std::size_t readers) {
  constexpr std::size_t gets = 4'000'000;
  pleach::Engine engine;
  const pleach::Threads threads{engine, 1};
  for (int key = 0; key != facts; ++key) {
    engine.get<fact>(key);
  }
  trial.time(gets * readers, [&] {
    std::vector<std::jthread> started;
    while (started.size() != readers) {
      started.emplace_back([&] {
        for (std::size_t i = 0; i != gets; ++i) {
          benchmark::DoNotOptimize(engine.get<fact>(static_cast<int>(i % facts)));
        }
      });
    }
  });
  bench::require(engine.counters().hits == gets * readers, "all are hits");
}

void add_checks(int microseconds, bool is_cold, bench::Target target) {
  const std::string name =
      "parallel/" + std::to_string(microseconds) + " us/" + (is_cold ? "cold" : "edited");
  for (const bool is_shared : {false, true}) {
    bench::add(name + (is_shared ? "/two" : "/one"),
               [=](bench::Trial& trial) { check_all(trial, microseconds, is_shared, is_cold); });
  }
  bench::report("two threads, queries of " + std::to_string(microseconds) + " us, " +
                    (is_cold ? "cold" : "after an edit") + ": times as fast as one",
                "ns", name + "/one", name + "/two", target);
}

const bench::Suite suite{[] {
  for (const bool is_cold : {true, false}) {
    add_checks(20, is_cold, {.at_least = 1.8});
    add_checks(2, is_cold, {.at_least = 1.4});
    add_checks(0, is_cold, {});
  }
  bench::add("parallel/hits/one", [](bench::Trial& trial) { read_cached(trial, 1); });
  bench::add("parallel/hits/two", [](bench::Trial& trial) { read_cached(trial, 2); });
  bench::report("two threads that read cached results: times the throughput of one", "ns",
                "parallel/hits/one", "parallel/hits/two", {.at_least = 1.8});
}};

}  // namespace parallel
