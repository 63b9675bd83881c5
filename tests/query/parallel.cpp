// `get_all` and `Threads`: who runs what, who waits for whom, and what is refused.
#include <pleach/query/causes.hpp>
#include <pleach/query/cycles.hpp>
#include <pleach/query/graphviz.hpp>
#include <pleach/query/parallel.hpp>
#include <pleach/query/trace.hpp>

#include "invariants.hpp"
#include "support.hpp"

#include <future>
#include <numeric>
#include <set>
#include <thread>

namespace pleach::test {
namespace {

struct Heavy {
  int value;
  friend bool operator==(const Heavy&, const Heavy&) = default;
  friend std::size_t byte_size(const Heavy&) { return 10; }
};

int ring(Query& q, int key);
Heavy iterated(Query& q);

}  // namespace
}  // namespace pleach::test

template <>
struct pleach::OnCycle<pleach::test::ring> {
  static int initial(int) { return 0; }
};
template <>
struct pleach::OnCycle<pleach::test::iterated> {
  static test::Heavy initial() { return {0}; }
};

namespace pleach::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Keys = std::vector<int>;

Keys up_to(int count) {
  Keys keys(static_cast<std::size_t>(count));
  std::iota(keys.begin(), keys.end(), 0);
  return keys;
}

// Fails the test by its time limit, if what is awaited never comes.
template <class Condition>
void await(const Condition& is_done) {
  while (!is_done()) {
    std::this_thread::yield();
  }
}

// What the test has each `part` do as it runs.
struct Script {
  std::function<void(Query&, int)> act = [](Query&, int) {};
  std::atomic<int> arrived = 0;

  // Returns once so many runs are in here at once, or have been.
  void meet(int count) {
    ++arrived;
    await([&] { return arrived >= count; });
  }
};

struct Number : Input<int()> {};

int part(Query& q, int key) {
  const int number = q.get<Number>();
  q.service<Script>().act(q, key);
  q.emit(key);
  return key + number / 10;
}

int total(Query& q, int count) {
  const auto parts = get_all<part>(q, up_to(count));
  static_assert(std::random_access_iterator<decltype(parts.begin())>);
  return std::accumulate(parts.begin(), parts.end(), 0);
}

struct Scripted {
  Scripted() {
    engine.provide(script);
    engine.set<Number>(0);
  }

  Script script;
  Engine engine;
};

std::string label(Query&, const std::string& name, int times) {
  return name + std::to_string(times);
}

TEST_CASE_METHOD(Scripted, "get_all is the plain loop, with or without threads") {
  const std::size_t count = GENERATE(0U, 1U, 4U);
  const auto threads = count != 0 ? std::make_unique<Threads>(engine, count) : nullptr;
  CHECK(work(engine, [&] { CHECK(engine.get<total>(100) == 4950); }).runs == 101);
  CHECK(engine.diagnostics<int, total>(100) == up_to(100));
  CHECK(engine.size() == 102);
  CHECK(engine.report().size() == 3);
  CHECK_THAT(graphviz(engine), !ContainsSubstring("get_all"));
  CHECK(work(engine, [&] {
          CHECK(get_all<part>(engine, Keys{3, 1, 3}) == Keys{3, 1, 3});
        }) == Counters{.hits = 3});
  CHECK(get_all<part>(engine, Keys{}).empty());
  CHECK(get_all<part>(engine, {2, 5}) == Keys{2, 5});
  CHECK(get_all<label>(engine, {{"a", 1}}) == Calls{"a1"});
  CHECK(get_all<label>(engine, std::vector<std::pair<const char*, int>>{{"a", 1}, {"b", 2}}) ==
        Calls{"a1", "b2"});

  script.act = [](Query&, int key) {
    key % 10 == 7 ? throw std::runtime_error{std::to_string(key)} : void();
  };
  engine.set<Number>(10);
  CHECK_THROWS_WITH(engine.get<total>(100), "7");
  CHECK_THROWS_WITH(get_all<part>(engine, Keys{0, 27, 17}), "27");
  check_invariants(engine);
}

TEST_CASE_METHOD(Scripted, "the members of a get_all run at once, and again when re-checked") {
  const Threads threads{engine, 3};
  const Trace trace{engine};
  const Causes causes{engine};
  script.act = [&](Query&, int) { script.meet(3); };
  CHECK(engine.get<total>(3) == 3);
  CHECK(causes.why<part>(2).front().call == "total(3)");
  CHECK_THAT(trace.json(), ContainsSubstring(R"("tid": 3)"));

  script.arrived = 0;
  engine.set<Number>(1);
  CHECK(work(engine, [&] { CHECK(engine.get<total>(3) == 3); }).runs == 3);
}

// A diamond at every level, so that each key is needed by several fans at once.
int layered(Query& q, int level, int key) {
  int sum = level == 0 ? q.get<Number>() + key : 0;
  std::vector<std::tuple<int, int>> below;
  for (int i = 0; level != 0 && i != 4; ++i) {
    below.emplace_back(level - 1, (key + 3 * i) % 16);
  }
  for (const int each : get_all<layered>(q, below)) {
    sum = (sum + each) % 1000;
  }
  std::this_thread::yield();
  return sum;
}

TEST_CASE("nested get_alls over shared keys run each query once") {
  Engine engine, alone;
  const Threads threads{engine, GENERATE(2U, 5U)};
  for (int number = 0; number != 10; ++number) {
    engine.set<Number>(number);
    alone.set<Number>(number);
    int expected = 0;
    const std::uint64_t runs = work(alone, [&] { expected = alone.get<layered>(12, 0); }).runs;
    CHECK(work(engine, [&] { CHECK(engine.get<layered>(12, 0) == expected); }).runs == runs);
  }
}

int inner(Query& q, int key) {
  q.service<Script>().meet(key == 0 ? 1 : 3);
  return key == 1 ? q.get<total>(0) : 0;
}

int outer(Query& q, int key) {
  if (key == 0) {
    await([&] { return q.service<Script>().arrived != 0; });
    return 0;
  }
  return get_all<inner>(q, Keys{0, 1, 2})[0];
}

TEST_CASE_METHOD(Scripted, "a thread that waits for a query helps with what that needs") {
  const Threads threads{engine, 2};
  CHECK(get_all<outer>(engine, Keys{0, 1}) == Keys{0, 0});
}

TEST_CASE_METHOD(Scripted,
                 "others are answered while a query runs, and wait only for what they need") {
  Threads threads{engine, 1};
  engine.get<part>(1);
  const Hold ready = engine.hold<part>(1);
  std::atomic<bool> may_end = false;
  script.act = [&](Query& q, int key) {
    key == 0 ? void(++script.arrived) : void();
    await([&] { return q.throw_if_cancelled(), key != 0 || may_end; });
  };
  std::stop_source stop;
  auto first =
      std::async(std::launch::async, [&] { return engine.get<total>(stop.get_token(), 2); });
  await([&] { return script.arrived == 1; });
  CHECK(ready.ready());
  CHECK(engine.get<part>(1) + engine.get<part>(2) + engine.get<Number>() == 3);
  auto second = std::async(std::launch::async, [&] { return engine.get<total>(2); });

  SECTION("a query runs once for both") {
    may_end = true;
    CHECK(first.get() + second.get() == 2);
    CHECK(script.arrived == 1);
  }
  SECTION("to cancel the get that started it fails no other") {
    stop.request_stop();
    CHECK_THROWS_AS(first.get(), Cancelled);
    may_end = true;
    CHECK(second.get() == 1);
  }
  SECTION("a get that only waits can be cancelled") {
    std::stop_source own;
    auto third =
        std::async(std::launch::async, [&] { return engine.get<part>(own.get_token(), 0); });
    own.request_stop();
    CHECK_THROWS_AS(third.get(), Cancelled);
    may_end = true;
  }
  SECTION("cancel_all stops them all") {
    await([&] {
      threads.cancel_all();
      return second.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
    });
    CHECK_THROWS_AS(first.get(), Cancelled);
    CHECK_THROWS_AS(second.get(), Cancelled);
    may_end = true;
    CHECK(engine.get<total>(2) == 1);
  }
}

TEST_CASE_METHOD(Scripted, "writes get through constant reads, and each get sees one state") {
  const Threads threads{engine, 2};
  std::atomic<int> torn = 0, reads = 0;
  std::vector<std::jthread> readers;
  for (int i = 0; i != 3; ++i) {
    readers.emplace_back([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++reads) {
        const Keys parts = get_all<part>(engine, up_to(8));
        torn += static_cast<int>(parts[7] - parts[0] != 7 || engine.get<total>(8) % 8 != 4);
      }
    });
  }
  for (int write = 1; write != 100; ++write) {
    engine.set<Number>(10 * write);
    write % 10 == 0 ? engine.collect() : await([&, before = +reads] { return reads != before; });
  }
  readers.clear();
  CHECK(torn == 0);
  CHECK(engine.get<total>(8) == 28 + 8 * 99);
}

TEST_CASE_METHOD(Scripted, "a get that is cancelled again and again still gets to its end") {
  Threads threads{engine, 3};
  script.act = [&](Query&, int) { ++script.arrived % 20 == 0 ? threads.cancel_all() : void(); };
  int tries = 1;
  for (int sum = 0; sum != 19'900;) {
    try {
      sum = engine.get<total>(200);
    } catch (const Cancelled&) {
      ++tries;
    }
  }
  CHECK(tries > 5);
  CHECK(tries < 20);
}

int ring(Query& q, int key) {
  constexpr int size = 5000;
  return get_all<ring>(q, {(key + 1) % size, (key + 2) % size}).back();
}

TEST_CASE("helpers do not go into one large cycle again and again") {
  Engine engine;
  const Threads threads{engine, 3};
  CHECK(work(engine, [&] { CHECK(engine.get<ring>(0) == 0); }).runs < 5 * 5000);
}

Heavy relayed(Query& q) {
  q.emit('r');
  return q.get<iterated>();
}

Heavy iterated(Query& q) {
  q.emit('i');
  std::this_thread::yield();
  return q.get<relayed>();
}

int above(Query& q) { return q.get<relayed>().value; }

TEST_CASE_METHOD(Scripted, "diagnostics are whole while another thread solves their cycle again") {
  const Threads threads{engine, 1};
  engine.set_budget(0);
  const std::vector<char> expected = engine.diagnostics<char, above>();
  std::atomic<int> wrong = 0;
  const std::jthread gatherer{[&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      wrong += static_cast<int>(engine.diagnostics<char, above>() != expected);
    }
  }};
  for (int round = 0; round != 500; ++round) {
    engine.get<relayed>();
  }
  CHECK(wrong == 0);
}

// Each level has a fan, and all but the first are under a task.
int comb(Query& q, int level) {
  return level <= 0 ? 0 : 1 + get_all<comb>(q, Keys{-level, level - 1})[1];
}

TEST_CASE("fans nest as deep as queries, and within the same limit") {
  Engine engine;
  const Threads threads{engine, 3};
  engine.set_limits({.depth = 500});
  CHECK_THROWS_AS(engine.get<comb>(500), LimitError);
  CHECK(engine.get<comb>(499) == 499);
  engine.set_limits({});
  CHECK(engine.get<comb>(deep / 10) == deep / 10);
}

TEST_CASE_METHOD(Scripted, "an observer's exception in another thread ends the get") {
  const Threads threads{engine, 2};
  script.act = [&](Query&, int) { await([&] { return script.arrived != 0; }); };
  engine.observe([&](const QueryCall& call) {
    if (call.text() == "part(1)" && script.arrived++ == 0) {
      throw std::runtime_error{"observed"};
    }
  });
  CHECK_THROWS_WITH(engine.get<total>(2), "observed");
  CHECK(engine.get<total>(2) == 1);
}

TEST_CASE_METHOD(Scripted, "misuse is an error on any thread") {
  CHECK_THROWS_WITH((Threads{engine, 0}), ContainsSubstring("from 1 to"));
  const Threads threads{engine, 2};
  CHECK_THROWS_WITH((Threads{engine, 2}), ContainsSubstring("already"));

  const int culprit = GENERATE(0, 1);
  std::function<void(Query&)> misuse;
  std::string expected = "may use only its Query&";
  SECTION("a write") {
    misuse = [&](Query&) { engine.set<Number>(5); };
  }
  SECTION("a get") {
    misuse = [&](Query&) { engine.get<Number>(); };
  }
  SECTION("a Query& in another thread") {
    misuse = [&](Query& q) { std::async(std::launch::async, [&] { q.get<Number>(); }).get(); };
    expected = "another thread";
  }
  script.act = [&](Query& q, int key) {
    script.meet(2);
    key == culprit ? misuse(q) : void();
  };
  CHECK_THROWS_WITH(engine.get<total>(2), ContainsSubstring(expected));
  CHECK(script.arrived == 2);
  check_invariants(engine);
}

TEST_CASE_METHOD(Scripted, "without Threads, an engine is as it was") {
  {
    const Threads threads{engine, 2};
    engine.get<total>(10);
    engine.get<total>(10);
  }
  CHECK(engine.counters().runs == 11);
  engine.set<Number>(10);
  script.act = [&](Query&, int) {
    std::async(std::launch::async, [&] { engine.get<Number>(); }).get();
  };
  CHECK_THROWS_WITH(engine.get<total>(10), ContainsSubstring("one thread at a time"));
}

}  // namespace
}  // namespace pleach::test
