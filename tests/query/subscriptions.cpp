// Who is told what, in which order, and what that costs.
#include <pleach/query/subscription.hpp>

#include "invariants.hpp"
#include "support.hpp"

#include <stop_token>

namespace pleach::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Numbers = std::vector<int>;

struct Number : Input<int(int)> {};
struct Listed : Input<Numbers()> {};

struct Odd {
  int number;
};
PLEACH_FIELDS(Odd, number);

int half(Query& q, int key) {
  const int number = q.get<Number>(key);
  if (number < 0) {
    throw std::domain_error{"negative " + std::to_string(key)};
  }
  if (number % 2 != 0) {
    q.emit(Odd{number});
  }
  q.emit(std::string{"of another type "} + std::to_string(number));
  return number / 2;
}

int total(Query& q) {
  int sum = 0;
  for (const int key : q.get<Listed>()) {
    sum += q.get<half>(key);
  }
  return sum;
}

struct Heard {
  Heard() {
    for (int key = 0; key != 4; ++key) {
      engine.set<Number>(key, 10 * key);
    }
    engine.set<Listed>({0, 1, 2});
  }

  Subscription to_half(int key) {
    return subscribe<half>(
        engine,
        [this, key](int now) {
          told.push_back(to_text(std::pair{key, now}));
        },
        key);
  }

  Subscription to_emitted() {
    return subscribe_emitted<Odd, total>(
        engine, [this](const QueryCall& call, const std::vector<Odd>& own) {
          told.push_back(call.text() + " " + to_text(own));
        });
  }

  Calls news() {
    notify(engine);
    check_invariants(engine);
    return std::exchange(told, {});
  }

  Engine engine;
  Log log{engine};
  Calls told;
};

}  // namespace

TEST_CASE_METHOD(Heard, "all are told at first, and then only of changes, in order") {
  const std::array subscriptions{to_half(2), to_half(0), to_half(1), to_half(2)};
  CHECK(log.take().empty());
  CHECK(news() == Calls{"(2, 10)", "(0, 0)", "(1, 5)", "(2, 10)"});
  CHECK(log.take() == Calls{"half(2)", "half(0)", "half(1)"});
  CHECK(work(engine, [&] { CHECK(news().empty()); }) == Counters{});

  engine.set<Number>(1, 4);
  engine.set<Number>(0, 1);
  engine.set<Number>(2, 6);
  CHECK(news() == Calls{"(2, 3)", "(1, 2)", "(2, 3)"});
}

TEST_CASE_METHOD(Heard, "a get loses no news, and a scenario or a change undone makes none") {
  const Subscription subscription = to_half(1);
  news();
  engine.set<Number>(1, 2);
  CHECK(engine.get<half>(1) == 1);
  CHECK(news() == Calls{"(1, 1)"});
  {
    Scenario scenario = engine.scenario();
    scenario.set<Number>(1, 8);
    CHECK(scenario.get<half>(1) == 4);
    CHECK_THROWS_WITH(notify(engine), ContainsSubstring("while a scenario is open"));
  }
  CHECK(work(engine, [&] { CHECK(news().empty()); }) == Counters{});

  engine.set<Number>(1, 8);
  engine.get<half>(1);
  engine.set<Number>(1, 2);
  CHECK(news().empty());
}

TEST_CASE_METHOD(Heard, "a subscription keeps its result through collections, until it ends") {
  Subscription subscription = to_half(1);
  news();
  log.take();
  engine.collect();
  engine.collect();
  CHECK(engine.get<half>(1) == 5);
  CHECK(log.take().empty());

  const std::size_t size = engine.size();
  engine.set<Number>(1, 2);
  subscription = {};
  CHECK(news().empty());
  engine.collect();
  engine.collect();
  CHECK(engine.size() == size - 1);
}

TEST_CASE_METHOD(Heard, "callbacks may read, write, subscribe and unsubscribe") {
  Subscription own;
  Subscription later;
  Subscription added;
  own = subscribe<half>(
      engine,
      [&, kept = std::make_unique<std::string>("still here")](int) {
        own = {};
        later = {};
        added = to_half(3);
        engine.set<Number>(2, 2);
        CHECK(engine.get<half>(2) == 1);
        engine.collect();
        CHECK_THROWS_WITH(notify(engine), ContainsSubstring("while one of its callbacks runs"));
        told.push_back(*kept);
      },
      0);
  later = to_half(1);
  const Subscription last = to_half(2);
  CHECK(news() == Calls{"still here", "(2, 10)"});
  CHECK(news() == Calls{"(2, 1)", "(3, 15)"});
}

TEST_CASE_METHOD(Heard, "after an exception the others are told, and the first is rethrown") {
  const Subscription first = subscribe<half>(
      engine, [](int) { throw std::range_error{"callback"}; }, 0);
  const std::array others{to_half(1), to_half(2)};
  engine.set<Number>(1, -1);
  CHECK_THROWS_WITH(notify(engine), "callback");
  log.take();
  CHECK(news() == Calls{"(2, 10)"});
  CHECK(log.take().empty());

  engine.set<Number>(1, -2);
  CHECK_THROWS_WITH(notify(engine), "negative 1");
  engine.set<Number>(1, 2);
  CHECK(news() == Calls{"(1, 1)"});
}

TEST_CASE_METHOD(Heard, "a notify that is stopped leaves the rest for the next") {
  const std::array subscriptions{to_half(0), to_half(1), to_half(2)};
  std::stop_source stop;
  engine.observe([&](const QueryCall& call) { call.text() == "half(1)" && stop.request_stop(); });
  CHECK_THROWS_AS(notify(engine, stop.get_token()), Cancelled);
  CHECK(std::exchange(told, {}) == Calls{"(0, 0)"});
  CHECK(news() == Calls{"(1, 5)", "(2, 10)"});
}

TEST_CASE_METHOD(Heard, "diagnostics are news even if no value changes") {
  const Subscription subscription = subscribe_diagnostics<Odd, total>(
      engine, [&](const std::vector<Odd>& all) { told.push_back(to_text(all)); });
  CHECK(news() == Calls{"[]"});
  engine.set<Number>(1, 11);
  CHECK(news() == Calls{"[Odd{number: 11}]"});
  engine.set<Number>(2, 2);
  CHECK(news().empty());
}

TEST_CASE_METHOD(Heard, "each query's own diagnostics are told as they come and go") {
  engine.set<Number>(0, 1);
  engine.set<Number>(2, 21);
  Subscription subscription = to_emitted();
  CHECK(news() == Calls{"half(0) [Odd{number: 1}]", "half(2) [Odd{number: 21}]"});

  engine.set<Number>(0, 2);
  engine.set<Number>(1, 12);
  CHECK(news() == Calls{"half(0) []"});

  engine.set<Listed>({0});
  engine.get<total>();
  engine.collect();
  engine.collect();
  CHECK(news() == Calls{"half(2) []"});

  subscription = {};
  engine.collect();
  engine.collect();
  CHECK(engine.size() == 5);
}

TEST_CASE_METHOD(Heard, "an edit costs the engine the same among many subscriptions") {
  std::vector<Subscription> subscriptions;
  for (int key = 0; key != 2000; ++key) {
    engine.set<Number>(key, 0);
    subscriptions.push_back(to_half(key));
  }
  CHECK(news().size() == 2000);
  engine.set<Number>(700, 2);
  CHECK(work(engine, [&] { CHECK(news() == Calls{"(700, 1)"}); }) ==
        Counters{.hits = 0, .runs = 1, .rechecks = 0, .marks = 1});
}

}  // namespace pleach::test
