// Exceptions, cycles, limits and misuse, and the deep recursion that makes each of them harder.
#include "support.hpp"

#include <sys/resource.h>

#include <stop_token>

namespace {

using Catch::Matchers::ContainsSubstring;
using pleach::Counters;
using pleach::CycleError;
using pleach::Engine;
using pleach::LimitError;
using pleach::Query;
using pleach::test::Calls;
using pleach::test::deep;
using pleach::test::Log;
using pleach::test::on_small_stack;
using pleach::test::work;

static_assert(std::is_base_of_v<pleach::Error, pleach::MissingInput> &&
              std::is_base_of_v<pleach::Error, CycleError> &&
              std::is_base_of_v<pleach::Error, LimitError>);

struct Item : pleach::Input<int(int)> {};

int magnitude(Query& q) { return std::abs(q.get<Item>(0)); }
int quotient(Query& q) {
  const int divisor = q.get<magnitude>();
  if (divisor == 0) {
    throw std::domain_error{"division by zero"};
  }
  return 12 / divisor;
}

template <auto F, class... Keys>
int or_minus_one(Query& q, Keys... keys) {
  try {
    return q.get<F>(keys...);
  } catch (...) {
    return -1;
  }
}
int safe_quotient(Query& q) { return or_minus_one<quotient>(q); }
int asks_twice(Query& q) { return or_minus_one<quotient>(q) + q.get<quotient>(); }

TEST_CASE("an exception reaches the caller, and a repaired input gives a value") {
  Engine engine;
  engine.set<Item>(0, 0);
  CHECK_THROWS_AS(engine.get<quotient>(), std::domain_error);
  engine.set<Item>(0, 4);
  CHECK(engine.get<quotient>() == 3);
}

TEST_CASE("an exception is remembered until the outermost get ends, and then retried") {
  Engine engine;
  engine.set<Item>(0, 0);
  Log log{engine};
  CHECK_THROWS_WITH(engine.get<asks_twice>(), "division by zero");
  CHECK(log.take() == Calls{"asks_twice()", "quotient()", "magnitude()"});
  CHECK_THROWS_WITH(engine.get<asks_twice>(), "division by zero");
  CHECK(log.take() == Calls{"asks_twice()", "quotient()"});
}

TEST_CASE("a query that catches is cached, and depends on what the failed one read") {
  Engine engine;
  engine.set<Item>(0, 0);
  CHECK(engine.get<safe_quotient>() == -1);
  CHECK_THROWS_AS(engine.get<quotient>(), std::domain_error);
  CHECK(work(engine, [&] { CHECK(engine.get<safe_quotient>() == -1); }) == Counters{.hits = 1});

  Log log{engine};
  engine.set<Item>(0, 1);
  engine.set<Item>(0, 0);
  CHECK(engine.get<safe_quotient>() == -1);
  CHECK(log.take() == Calls{"magnitude()"});
  engine.set<Item>(0, 6);
  CHECK(engine.get<safe_quotient>() == 2);
  CHECK(log.take() == Calls{"magnitude()", "quotient()", "safe_quotient()"});
}

std::string complaint(Query& q) {
  try {
    return std::to_string(q.get<quotient>());
  } catch (const std::exception& error) {
    return error.what();
  }
}

TEST_CASE("a query that catches hears when one failure gives way to another") {
  Engine engine;
  CHECK_THAT(engine.get<complaint>(), ContainsSubstring("not set"));
  engine.set<Item>(0, 0);
  CHECK(engine.get<complaint>() == "division by zero");
}

// Stands for what no input describes, such as a full disk.
struct Trouble {
  std::exception_ptr next;
};
int troubled(Query& q) {
  const int value = q.get<Item>(0) % 2;
  if (const std::exception_ptr error = std::exchange(q.service<Trouble>().next, nullptr)) {
    std::rethrow_exception(error);
  }
  return value;
}
int safe_troubled(Query& q) { return or_minus_one<troubled>(q); }

TEST_CASE("a failure that passes is gone on the retry, and for its catcher after an edit") {
  Engine engine;
  Trouble trouble{std::make_exception_ptr(42)};
  engine.provide(trouble);
  engine.set<Item>(0, 1);
  CHECK(engine.get<safe_troubled>() == -1);
  CHECK(engine.get<troubled>() == 1);
  engine.set<Item>(0, 3);
  CHECK(engine.get<safe_troubled>() == 1);
}

TEST_CASE("bad_alloc from a query fails every running query, caught or not") {
  Engine engine;
  Trouble trouble;
  engine.provide(trouble);
  for (const int value : {1, 0}) {
    engine.set<Item>(0, value);
    trouble.next = std::make_exception_ptr(std::bad_alloc{});
    CHECK_THROWS_AS(engine.get<safe_troubled>(), std::bad_alloc);
    CHECK(engine.get<safe_troubled>() == value);
  }
}

TEST_CASE("what an observer throws fails every running query, caught or not") {
  Engine engine;
  engine.set<Item>(0, 4);
  engine.observe([](const pleach::QueryCall& call) {
    if (call.name() == "quotient") {
      throw std::runtime_error{"stop"};
    }
  });
  CHECK_THROWS_WITH(engine.get<safe_quotient>(), "stop");
  engine.observe({});
  CHECK(engine.get<safe_quotient>() == 3);
}

// Follows the items as links, and counts them; a link that fails counts as -1.
int hops(Query& q, int from) {
  const int* const to = q.find<Item>(from);
  return to != nullptr ? 1 + or_minus_one<hops>(q, *to) : 0;
}

template <auto F>
Calls cycle_from(Engine& engine, int key) {
  try {
    engine.get<F>(key);
  } catch (const CycleError& error) {
    return error.path();
  }
  return {};
}

TEST_CASE("a cycle fails its members wherever it is entered, until an edit breaks it") {
  const int entry = GENERATE(0, 1, 2, 3);
  const bool cached_before = GENERATE(false, true);
  Engine engine;
  engine.set<Item>(0, 2);
  engine.set<Item>(1, 2);
  engine.set<Item>(2, 3);
  if (cached_before) {
    CHECK(engine.get<hops>(0) + engine.get<hops>(1) == 4);
  }
  engine.set<Item>(3, 1);

  const Calls path{"hops(1)", "hops(2)", "hops(3)"};
  CHECK(cycle_from<hops>(engine, entry) == (entry == 0 ? Calls{} : path));
  for (const int member : {1, 2, 3}) {
    CHECK(cycle_from<hops>(engine, member) == path);
  }
  CHECK(engine.get<hops>(0) == 0);  // It is outside the cycle, so it may catch.
  engine.set<Item>(9, 9);
  CHECK(work(engine, [&] { engine.get<hops>(0); }) == Counters{.hits = 1});

  engine.erase<Item>(1);
  CHECK(engine.get<hops>(entry) == std::array{3, 0, 2, 1}[entry]);
  CHECK(engine.get<hops>(0) == 3);
}

TEST_CASE("a cycle's message gives the path, shortened if it is long") {
  Engine engine;
  engine.set<Item>(0, 0);
  CHECK_THROWS_WITH(engine.get<hops>(0), ContainsSubstring("hops(0) -> hops(0);"));
  for (int i = 0; i != 100; ++i) {
    engine.set<Item>(i, (i + 1) % 100);
  }
  CHECK_THROWS_WITH(engine.get<hops>(50), ContainsSubstring("hops(11) -> (88 more) -> hops(0);"));
}

int ahead(Query& q);
int behind(Query& q) { return q.get<Item>(0) != 0 ? q.get<ahead>() : 0; }
int ahead(Query& q) {
  const int first = q.get<behind>();
  return first + q.get<Item>(1);
}
int safe_ahead(Query& q) { return or_minus_one<ahead>(q); }

TEST_CASE("a query that a new cycle cuts short no longer depends on its later reads") {
  Engine engine;
  engine.set<Item>(0, 0);
  engine.set<Item>(1, 1);
  CHECK(engine.get<safe_ahead>() == 1);
  engine.set<Item>(0, 1);
  CHECK(engine.get<safe_ahead>() == -1);
  engine.set<Item>(1, 2);
  CHECK(work(engine, [&] { CHECK(engine.get<safe_ahead>() == -1); }) == Counters{.hits = 1});
  engine.set<Item>(0, 0);
  CHECK(engine.get<safe_ahead>() == 2);
}

int persistent(Query& q) {
  std::vector<int>& results = q.service<std::vector<int>>();
  results.push_back(or_minus_one<persistent>(q));
  results.push_back(or_minus_one<magnitude>(q));
  results.push_back(or_minus_one<quotient>(q));
  throw std::logic_error{"something else"};
}

TEST_CASE("once a query is found on a cycle, its every later get rethrows") {
  Engine engine;
  std::vector<int> results;
  engine.provide(results);
  engine.set<Item>(0, 1);
  engine.get<magnitude>();
  Log log{engine};
  CHECK_THROWS_AS(engine.get<persistent>(), CycleError);
  CHECK(results == std::vector{-1, -1, -1});
  CHECK(log.take() == Calls{"persistent()"});
}

// At the bottom, a negative item 0 leads back up the chain.
int chain(Query& q, int height) {
  if (height != 0) {
    return q.get<chain>(height - 1) + 1;
  }
  const int base = q.get<Item>(0);
  return base < 0 ? q.get<chain>(-base) : base;
}

TEST_CASE("recursion a million deep works on a small stack, cold and after an edit") {
  on_small_stack([] {
    Engine engine;
    for (const int base : {0, 5}) {
      engine.set<Item>(0, base);
      CHECK(work(engine, [&] { CHECK(engine.get<chain>(deep) == deep + base); }).runs == deep + 1);
    }
  });
}

// Each level reads the input first, so an edit runs it inside the level above.
int eager_chain(Query& q, int height) {
  const int step = q.get<Item>(0);
  return height == 0 ? 0 : step + q.get<eager_chain>(height - 1);
}

TEST_CASE("recursion a million deep works when an edit reaches every level") {
  on_small_stack([] {
    Engine engine;
    for (const int step : {1, 2}) {
      engine.set<Item>(0, step);
      CHECK(engine.get<eager_chain>(deep) == deep * step);
    }
    CHECK(engine.counters().runs == 2 * (deep + 1));
  });
}

void fail_at_the_bottom(int height) {
  on_small_stack([&] {
    Engine engine;
    CHECK_THROWS_AS(engine.get<chain>(height), pleach::MissingInput);
    engine.set<Item>(0, 1);
    CHECK(engine.get<chain>(height) == height + 1);
    engine.erase<Item>(0);
    CHECK_THROWS_AS(engine.get<chain>(height), pleach::MissingInput);
    CHECK(engine.counters().runs == 3 * (height + 1U));
  });
}

void cycle_at_the_bottom(int height) {
  on_small_stack([&] {
    Engine engine;
    engine.set<Item>(0, -height);
    CHECK(cycle_from<chain>(engine, height).size() == height + 1U);
    engine.set<Item>(0, 1);
    CHECK(engine.get<chain>(height) == height + 1);
    engine.set<Item>(0, -1);
    CHECK(cycle_from<chain>(engine, height) == Calls{"chain(0)", "chain(1)"});
  });
}

TEST_CASE("an exception climbs out of a deep recursion") { fail_at_the_bottom(deep / 10); }
TEST_CASE("a cycle is found at the bottom of a deep recursion") { cycle_at_the_bottom(deep / 10); }
TEST_CASE("an exception climbs out of a million queries", "[.long]") { fail_at_the_bottom(deep); }
TEST_CASE("a cycle is found a million queries down", "[.long]") { cycle_at_the_bottom(deep); }

template <auto F, class... Arguments>
Calls stack_of(Engine& engine, const Arguments&... arguments) {
  try {
    engine.get<F>(arguments...);
  } catch (const pleach::Error& error) {
    return pleach::Error{error}.query_stack();
  }
  return {"nothing"};
}

static_assert(std::is_nothrow_copy_constructible_v<pleach::Error> &&
              std::is_nothrow_copy_assignable_v<pleach::Error>);

int asks_again(Query& q) {
  return or_minus_one<safe_quotient>(q) + or_minus_one<chain>(q, 0) + q.get<quotient>();
}
int rewords(Query& q) {
  try {
    return q.get<quotient>();
  } catch (const pleach::MissingInput&) {
    throw pleach::Error{"no quotient"};
  }
}
std::size_t stack_seen(Query& q) {
  try {
    return static_cast<std::size_t>(q.get<quotient>());
  } catch (const pleach::Error& error) {
    return error.query_stack().size();
  }
}

TEST_CASE("an error names the queries that it came through, and not those that caught it") {
  Engine engine;
  CHECK(stack_of<asks_again>(engine) == Calls{"asks_again()", "quotient()", "magnitude()"});
  CHECK(stack_of<quotient>(engine) == Calls{"quotient()", "magnitude()"});
  CHECK(stack_of<rewords>(engine) == Calls{"rewords()"});
  CHECK(engine.get<stack_seen>() == 0);
  engine.set<Item>(0, -1);
  CHECK(stack_of<chain>(engine, 2) == Calls{"chain(2)", "chain(1)", "chain(0)"});
  engine.set_limits({.depth = 2});
  CHECK(stack_of<chain>(engine, 9) == Calls{"chain(9)", "chain(8)"});
}

TEST_CASE("a long query stack keeps both its ends") {
  Engine engine;
  CHECK(stack_of<chain>(engine, 63).size() == 64);
  const Calls stack = stack_of<chain>(engine, 999);
  REQUIRE(stack.size() == 65);
  CHECK(Calls{stack[0], stack[31], stack[32], stack[33], stack[64]} ==
        Calls{"chain(999)", "chain(968)", "(936 more)", "chain(31)", "chain(0)"});
}

struct Trail {
  std::string text;
};
int thrower(Query&) { throw Trail{}; }
std::string marks_trail(Query& q, char mark) {
  try {
    return std::to_string(q.get<thrower>());
  } catch (Trail& trail) {
    return trail.text += mark;
  }
}
std::string both_trails(Query& q) {
  const std::string& first = q.get<marks_trail>('a');
  return first + q.get<marks_trail>('b');
}

TEST_CASE("an audit names a query whose result rests on a change to a shared exception") {
  Engine engine;
  engine.get<both_trails>();
  CHECK(engine.audit() == Calls{"marks_trail('b')"});
}

struct Descent {
  std::stop_source stop;
  bool spins = false;
  int unwound = 0;
};

int stops_at_the_bottom(Query& q, int height) {
  Descent& descent = q.service<Descent>();
  try {
    if (height != 0) {
      return q.get<stops_at_the_bottom>(height - 1) + 1;
    }
    descent.stop.request_stop();
    do {
      q.throw_if_cancelled();
    } while (descent.spins);
    return 0;
  } catch (const pleach::Cancelled&) {
    ++descent.unwound;
    throw;
  }
}

TEST_CASE("a stop returns from a deep recursion that soon ends, and unwinds any other") {
  const auto [height, spins, unwound] = GENERATE(
      std::tuple{20'000, false, 0}, std::tuple{20'000, true, 20'001}, std::tuple{500, false, 501});
  Engine engine;
  Descent descent{{}, spins};
  engine.provide(descent);
  CHECK_THROWS_AS(engine.get<stops_at_the_bottom>(descent.stop.get_token(), height),
                  pleach::Cancelled);
  CHECK(descent.unwound == unwound);
  descent.spins = false;
  const std::uint64_t runs = engine.counters().runs;
  CHECK(engine.get<stops_at_the_bottom>(height) == height);
  CHECK(engine.counters().runs - runs == static_cast<unsigned>(unwound));
}

// Takes about `kilobytes` of stack.
[[gnu::noinline]] int burn(int kilobytes) {
  constexpr int step = 64;
  std::array<volatile char, step * 1024> block;
  block.front() = 1;
  block.back() = static_cast<char>(kilobytes > step ? burn(kilobytes - step) : 1);
  return block.front() * block.back();
}
int hungry(Query& q, int level) {
  const int burnt = level < 2000 ? 1 : burn(1800);  // The first levels are on the caller's stack.
  return level == deep / 10 ? 0 : burnt + q.get<hungry>(level + 1);
}

TEST_CASE("each query of a deep recursion has nearly 2 MB of stack to itself") {
  on_small_stack([] {
    Engine engine;
    CHECK(engine.get<hungry>(0) == deep / 10);
  });
}

int runaway(Query& q, std::int64_t level) { return or_minus_one<runaway>(q, level + 1); }

TEST_CASE("a lowered limit fails every running query, caught or not, and caches none") {
  const auto [limits, name] = GENERATE(std::pair{pleach::Limits{.depth = 1000}, "depth"},
                                       std::pair{pleach::Limits{.stack_bytes = 1}, "stack_bytes"});
  Engine engine;
  engine.set_limits(limits);
  CHECK_THROWS_AS(engine.get<runaway>(0), LimitError);
  CHECK_THROWS_WITH(engine.get<runaway>(0), ContainsSubstring(std::string{"limit on "} + name) &&
                                                ContainsSubstring("runaway("));
  for (int i = 0; i != 2000; ++i) {
    engine.set<Item>(i, i + 1);
  }
  CHECK_THROWS_AS(engine.get<hops>(0), LimitError);
  CHECK(engine.get<hops>(1995) == 5);
  engine.set_limits({});
  CHECK(engine.get<hops>(0) == 2000);
}

TEST_CASE("the limit on depth counts the queries that run at once") {
  Engine engine;
  engine.set<Item>(0, 0);
  engine.set_limits({.depth = 10});
  CHECK(engine.limits().depth == 10);
  CHECK_THROWS_AS(engine.get<chain>(10), LimitError);
  CHECK(engine.get<chain>(9) == 9);
  CHECK(engine.get<chain>(19) == 19);
}

TEST_CASE("runaway recursion meets the default limits within 8 GB", "[.long]") {
  on_small_stack([] {
    Engine engine;
    CHECK_THROWS_AS(engine.get<runaway>(0), LimitError);
    CHECK(engine.counters().runs > 2'000'000);
  });
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  CHECK(usage.ru_maxrss < 8'000'000);  // in kilobytes
}

using Action = std::function<void(Query&)>;
int acts(Query& q) {
  q.service<Action>()(q);
  return 0;
}

TEST_CASE("a query that goes to the engine itself is refused") {
  Engine engine;
  engine.set<Item>(0, 2);
  Action action;
  engine.provide(action);
  const std::vector<std::pair<std::string, Action>> misuses{
      {"set", [&](Query&) { engine.set<Item>(0, 1); }},
      {"erase", [&](Query&) { engine.erase<Item>(0); }},
      {"get", [&](Query&) { engine.get<magnitude>(); }},
      {"get", [&](Query&) { engine.get<Item>(0); }},
      {"provide", [&](Query&) { engine.provide(action); }},
      {"observe", [&](Query&) { engine.observe({}); }},
      {"set_limits", [&](Query&) { engine.set_limits({}); }}};
  for (const auto& [name, misuse] : misuses) {
    action = misuse;
    CHECK_THROWS_WITH(engine.get<acts>(),
                      ContainsSubstring(name + " was called on an engine while it ran acts()"));
  }
  CHECK(engine.get<magnitude>() == 2);
}

TEST_CASE("a Query that is kept after its query returns is refused") {
  Engine engine;
  Query* kept = nullptr;
  Action action = [&](Query& q) { kept = &q; };
  engine.provide(action);
  engine.get<acts>();
  CHECK_THROWS_WITH(kept->get<magnitude>(), ContainsSubstring("after its query returned"));
  CHECK_THROWS_WITH(kept->find<Item>(0), ContainsSubstring("after its query returned"));
}

int with_own_engine(Query& q, int height) {
  if (height != 0) {
    return q.get<with_own_engine>(height - 1);
  }
  Engine inner{q.factory()};
  inner.set<Item>(0, 0);
  return inner.get<chain>(5000);
}

TEST_CASE("a query may use an engine of its own, however deep it is") {
  Engine engine;
  CHECK(engine.get<with_own_engine>(5000) == 5000);
}

}  // namespace
