// Whether an edit costs `notify` more for all the subscriptions and warnings that it leaves alone.
#include <pleach/query/subscription.hpp>

#include "harness.hpp"

namespace subscriptions {

constexpr int edits = 20'000;

struct Number : pleach::Input<int(int)> {};

int doubled(pleach::Query& q, int key) { return 2 * q.get<Number>(key); }

// The same thousand inputs are edited at either size, so that the cache serves both alike.
void among(bench::Trial& trial, int count) {
  pleach::Engine engine;
  std::vector<pleach::Subscription> all;
  int told = 0;
  for (int key = 0; key != count; ++key) {
    engine.set<Number>(key, 0);
    all.push_back(pleach::subscribe<doubled>(
        engine, [&](int) { ++told; }, key));
  }
  pleach::notify(engine);
  trial.time(edits, [&] {
    for (int edit = 1; edit <= edits; ++edit) {
      engine.set<Number>(edit % 1000 * (count / 1000), edit);
      pleach::notify(engine);
    }
  });
  bench::require(told == count + edits, "each edit is told once");
}

// A hundred files of two hundred functions. An odd number is a warning.
int check_function(pleach::Query& q, int key) {
  const int number = q.get<Number>(key);
  number % 2 != 0 ? q.emit(number) : void();
  return 0;
}

int check_file(pleach::Query& q, int file) {
  for (int i = 0; i != 200; ++i) {
    q.get<check_function>(200 * file + i);
  }
  return 0;
}

int check_program(pleach::Query& q) {
  for (int file = 0; file != 100; ++file) {
    q.get<check_file>(file);
  }
  return 0;
}

// `follow()` returns how many changes it has found so far.
template <class Follow>
void type(bench::Trial& trial, pleach::Engine& engine, Follow follow) {
  constexpr int keystrokes = 500;
  for (int key = 0; key != 20'000; ++key) {
    engine.set<Number>(key, 1);
  }
  const int before = follow();
  int after = before;
  trial.time(keystrokes, [&] {
    for (int i = 1; i <= keystrokes; ++i) {
      engine.set<Number>(i * 37, 3);
      after = follow();
    }
  });
  bench::require(after == before + keystrokes, "each keystroke changes one warning");
}

void check_alone(bench::Trial& trial) {
  pleach::Engine engine;
  type(trial, engine, [&, checks = 0]() mutable { return ++checks + engine.get<check_program>(); });
}

void gather_all(bench::Trial& trial) {
  pleach::Engine engine;
  type(trial, engine, [&] {
    const std::vector<int> all = engine.diagnostics<int, check_program>();
    return static_cast<int>(std::count(all.begin(), all.end(), 3));
  });
}

void hear_changes(bench::Trial& trial) {
  pleach::Engine engine;
  int told = 0;
  const pleach::Subscription subscription = pleach::subscribe_emitted<int, check_program>(
      engine, [&](const pleach::QueryCall&, const std::vector<int>&) { ++told; });
  type(trial, engine, [&] { return pleach::notify(engine), told; });
}

const bench::Suite suite{[] {
  bench::add("subscriptions/thousand", [](bench::Trial& trial) { among(trial, 1000); });
  bench::add("subscriptions/million", [](bench::Trial& trial) { among(trial, 1'000'000); });
  bench::add("subscriptions/warnings/check", check_alone);
  bench::add("subscriptions/warnings/gather", gather_all);
  bench::add("subscriptions/warnings/emitted", hear_changes);
  bench::report("notify among a million subscriptions: times the cost among a thousand", "ns",
                "subscriptions/million", "subscriptions/thousand", {.at_most = 2});
  bench::report("a keystroke with 20,000 warnings: times as fast as gathering them", "ns",
                "subscriptions/warnings/gather", "subscriptions/warnings/emitted");
  bench::report("the same: times the cost of the check alone", "ns",
                "subscriptions/warnings/emitted", "subscriptions/warnings/check");
}};

}  // namespace subscriptions
