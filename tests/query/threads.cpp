#include "support.hpp"

#include <thread>

namespace {

using pleach::Engine;
using pleach::Query;

using List = pleach::Ref<struct End, struct Link>;
struct End {};
struct Link {
  List rest;
};
PLEACH_FIELDS(End);
PLEACH_FIELDS(Link, rest);

struct Base : pleach::Input<int()> {};

List list_of(Query& q, int size) {
  return size == 0 ? List{q.make<End>()} : List{q.make<Link>(q.get<list_of>(size - 1))};
}
int length(Query& q, const List& list) {
  return pleach::match(
      list, [&](const End&) { return q.get<Base>(); },
      [&](const Link& link) { return 1 + q.get<length>(link.rest); });
}

constexpr int size = 20'000;

TEST_CASE("engines on several threads share a factory, and each recurses deeply") {
  struct Result {
    List list;
    bool threw = false;
    int cold = 0, edited = 0;
  };
  pleach::Factory nodes;
  std::array<Result, 4> results;
  std::vector<std::thread> threads;
  for (int id = 0; id != 4; ++id) {
    threads.emplace_back([&nodes, &result = results[id], id] {
      Engine engine{nodes};
      result.list = engine.get<list_of>(size);
      try {
        engine.get<length>(result.list);
      } catch (const pleach::MissingInput&) {
        result.threw = true;
      }
      engine.set<Base>(id);
      result.cold = engine.get<length>(result.list);
      engine.set<Base>(-id);
      result.edited = engine.get<length>(result.list);
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  for (int id = 0; id != 4; ++id) {
    CHECK(results[id].list == results[0].list);
    CHECK(results[id].threw);
    CHECK(results[id].cold == size + id);
    CHECK(results[id].edited == size - id);
  }
  CHECK(nodes.size() == size + 1);
}

TEST_CASE("an engine may pass from one thread to another") {
  Engine engine;
  const List list = engine.get<list_of>(size);
  for (const int base : {1, 2, 3}) {
    engine.set<Base>(base);
    int result = 0;
    pleach::test::on_small_stack([&] { result = engine.get<length>(list); });
    CHECK(result == size + base);
  }
}

// Tells the test that it runs, and then spins until it is stopped.
int spin(Query& q, int links) {
  const int found = q.get<length>(q.get<list_of>(links));
  auto& started = q.service<std::atomic<bool>>();
  if (!started.exchange(true)) {
    for (started.notify_one();;) {
      q.throw_if_cancelled();
    }
  }
  return found;
}

std::string error_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const pleach::Error& error) {
    return error.what();
  }
  return "none";
}

TEST_CASE("another thread may stop a get, and may do nothing else with the engine") {
  Engine engine;
  std::atomic<bool> started = false;
  engine.provide(started);
  engine.set<Base>(1);
  std::string stopped;
  std::jthread worker{[&](const std::stop_token& stop) {
    stopped = error_of([&] { engine.get<spin>(stop, 100); });
  }};
  started.wait(false);
  const auto refused = Catch::Matchers::ContainsSubstring("another thread");
  CHECK_THROWS_WITH(engine.set<Base>(2), refused);
  CHECK_THROWS_WITH(engine.get<list_of>(1), refused);
  worker.request_stop();
  worker.join();
  CHECK_THAT(stopped, Catch::Matchers::ContainsSubstring("cancelled"));
  CHECK(pleach::test::work(engine, [&] { CHECK(engine.get<spin>(100) == 101); }).runs == 1);
}

std::string share_query(Query& q) {
  std::string error;
  std::jthread{[&] { error = error_of([&] { q.get<Base>(); }); }}.join();
  return error;
}

TEST_CASE("a query cannot hand its reads to another thread") {
  CHECK_THAT(Engine{}.get<share_query>(), Catch::Matchers::ContainsSubstring("another thread"));
}

}  // namespace
