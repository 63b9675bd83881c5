// What is restored, what runs, and what is refused.
#include <pleach/query/causes.hpp>
#include <pleach/query/cycles.hpp>
#include <pleach/query/subscription.hpp>

#include "query/invariants.hpp"
#include "results/project.hpp"
#include "support/catch.hpp"

#include <stop_token>

namespace pleach::test::project {

using Catch::Matchers::ContainsSubstring;
using Warnings = std::vector<Warning>;

namespace {

struct Number : Input<int(int)> {};

int shift = 0;  // what a query's code gives may change, and this stands for that

int shifted(Query& q, int key) {
  if (shift == 2) throw std::runtime_error{"not now"};
  q.emit(Warning{"", shift == 3 ? "new" : "old"});
  return q.get<Number>(key) + (shift == 1 ? key : 0);
}

int doubled(Query& q, int key) { return 2 * q.get<shifted>(key); }

struct Numbers : Process {
  explicit Numbers(const std::shared_ptr<CacheStore>& store) : Process{{store}} {
    stored.input<Number>("number");
    stored.diagnostic<Warning>("warning");
    for (int key = 0; key != 1000; ++key) engine.set<Number>(key, 10 + key);
  }
  ~Numbers() { shift = 0; }
};

int table(Query& q) {
  int total = 0;
  for (int key = 0; key != 1000; ++key) total += q.get<Number>(key);
  return total;
}

int row(Query& q, int key) { return q.get<table>() + key; }

int chain(Query& q, int depth) {
  return q.get<Number>(depth % 1000) % 2 + (depth != 0 ? q.get<chain>(depth - 1) : 0);
}
int atop(Query& q, int depth) { return q.get<chain>(depth); }

struct Sized {
  int value;
};
PLEACH_FIELDS(Sized, value);
std::size_t byte_size(const Sized&) { return 10; }

Sized heavy(Query& q) { return {q.get<doubled>(0)}; }
int over_heavy(Query& q) {
  const int value = q.get<heavy>().value;
  return q.get<Number>(1) == 0 ? value : value + q.get<shifted>(0);
}

// Each reads the next through a query that is not declared, and only that one has an `OnCycle`.
int hop(Query& q, int key);
int ring(Query& q, int key);

}  // namespace
}  // namespace pleach::test::project

template <>
struct pleach::OnCycle<pleach::test::project::hop> {
  static int initial(int) { return 0; }
};

namespace pleach::test::project {
namespace {

int hop(Query& q, int key) { return q.get<ring>(key); }

int ring(Query& q, int key) {
  const int next = q.get<Number>(key);
  return next < 0 ? -next : std::max(key % 7, q.get<hop>(next));
}

std::string why_sum(const Causes& causes, const std::string& file) {
  std::ostringstream text;
  for (const Cause& cause : causes.why<sum>(file)) text << cause << "; ";
  return text.str();
}

}  // namespace

TEST_CASE("a second process restores the results, with their diagnostics, and runs nothing") {
  const auto store = std::make_shared<PlainStore>();
  const Sources sources{{"a", "1 b gone"}, {"b", "2 c"}, {"c", ""}};
  const Warnings warnings{{"c", "is empty"}, {"a", "lacks gone"}};
  {
    Tool cold{{store}, sources};
    CHECK(cold.engine.diagnostics<Warning, build>() == warnings);
    CHECK(cold.stored.counters() == StoredCounters{.missed = 4});
    cold.stored.flush();
    CHECK(cold.stored.counters() == StoredCounters{.missed = 4, .written = 4});
  }
  Tool warm{{store}, sources};
  CHECK(warm.engine.get<build>() == 5);
  CHECK(warm.engine.diagnostics<Warning, build>() == warnings);
  CHECK(warm.runs() == Texts{});
  CHECK(warm.engine.counters().runs == 0);
  CHECK(warm.stored.counters() == StoredCounters{.restored = 4});

  SECTION("edits then reach them like any other") {
    warm.engine.set<Source>("a", "0 1 b");
    CHECK(warm.engine.get<build>() == 5);
    CHECK(warm.runs() == Texts{R"(sum("a"))", R"(words("a"))"});
  }
  SECTION("an undeclared query that runs after all does not repeat its diagnostics") {
    CHECK(warm.engine.get<words>("c").empty());
    warm.engine.set<Source>("a", "c");
    CHECK(warm.engine.diagnostics<Warning, build>() == Warnings{{"c", "is empty"}});
  }
  SECTION("another version finds nothing") {
    Tool other{{store}, sources, "2"};
    CHECK(other.engine.get<build>() == 5);
    CHECK(other.stored.counters() == StoredCounters{.missed = 4});
  }
}

TEST_CASE("an entry is checked as the engine re-checks") {
  const auto store = memory_store();
  Tool{{store}, {{"a", "1 b c"}, {"b", "2 3"}}}.engine.get<sum>("a");

  SECTION("a file that was read behind a condition is not asked for once it is gone") {
    Tool tool{{store}, {{"a", "1 b c"}}};
    CHECK(tool.engine.get<sum>("a") == 1);
    CHECK(tool.runs() == Texts{R"(sum("a"))", R"(words("a"))"});
  }
  SECTION("an input that was absent counts as read") {
    Tool tool{{store}, {{"a", "1 b c"}, {"b", "2 3"}, {"c", "10"}}};
    CHECK(tool.engine.get<sum>("a") == 16);
    CHECK(tool.stored.counters() == StoredCounters{.restored = 1, .missed = 2});
  }
  SECTION("a read that runs again and comes out equal stops the change") {
    Tool{{store}, {{"b", "2 3"}}}.engine.get<build>();
    Tool tool{{store}, {{"b", "5"}}};
    CHECK(tool.engine.get<build>() == 5);
    CHECK(tool.runs() == Texts{R"(sum("b"))", R"(words("b"))"});
  }
}

TEST_CASE("a key keeps its last four results, and a use counts as the latest") {
  const auto store = memory_store();
  std::string outcomes;
  for (const int branch : {1, 2, 3, 4, 1, 5, 1, 2, 5, 4}) {
    Tool tool{{store}, many_files(1, branch)};
    CHECK(tool.engine.get<sum>("f0") == branch);
    outcomes += tool.runs().empty() ? 'h' : 'm';
  }
  CHECK(outcomes == "mmmmhmhmhh");
}

TEST_CASE("a far layer answers what the near one cannot, and fills it") {
  const auto near = memory_store(), far = memory_store();
  const std::string large(5000, '7');
  Tool{{near}, {{"a", "1"}}}.engine.get<build>();
  Tool{{far}, {{"a", "2 x" + large}}}.engine.get<build>();
  for (const auto& stores : {std::vector{near, far}, std::vector{near}}) {
    Tool tool{stores, {{"a", "2 x" + large}}};
    CHECK(tool.engine.diagnostics<Warning, build>() == Warnings{{"a", "lacks x" + large}});
    CHECK(tool.runs() == Texts{});
  }
}

TEST_CASE("what was collected comes back from the stores, even before it is written") {
  Tool tool{{memory_store()}, many_files(3)};
  tool.engine.get<build>();
  tool.engine.collect();
  tool.engine.collect();
  tool.runs();
  CHECK(tool.engine.get<build>() == 3);
  CHECK(tool.runs() == Texts{});
}

TEST_CASE("an exception, and what a scenario computed, are not stored") {
  const auto store = memory_store();
  {
    Numbers first{store};
    first.stored.query<shifted>("shifted");
    shift = 2;
    CHECK_THROWS_AS(first.engine.get<shifted>(1), std::runtime_error);
    shift = 0;
    Scenario what_if = first.engine.scenario();
    CHECK(what_if.get<shifted>(2) == 12);
  }
  CHECK(store->usage() == StoreUsage{});
}

TEST_CASE("a scenario restores what holds in it, and leaves nothing of that behind") {
  const auto store = memory_store();
  Tool{{store}, many_files(1, 7)}.engine.get<build>();
  Tool tool{{store}, many_files(1, 1)};
  {
    Scenario what_if = tool.engine.scenario();
    what_if.set<Source>("f0", "7");
    CHECK(what_if.get<build>() == 7);
    CHECK(tool.runs() == Texts{});
  }
  CHECK(tool.engine.get<build>() == 1);
}

TEST_CASE("what is not declared, or is declared twice, is an error that names it") {
  Process process{{memory_store()}};
  Engine& engine = process.engine;
  engine.set<Number>(1, 5);
  process.stored.query<doubled>("doubled");
  for (int again = 0; again != 2; ++again) {
    CHECK_THROWS_WITH(
        engine.get<doubled>(1),
        ContainsSubstring(
            "the stored query doubled(1) depends on the input Number(1), which is not declared"));
  }
  process.stored.input<Number>("number");
  CHECK_THROWS_WITH(engine.get<doubled>(1),
                    ContainsSubstring("the diagnostic Warning that shifted(1) emits"));
  CHECK_THROWS_WITH(
      process.stored.diagnostic<Warning>("number"),
      ContainsSubstring(
          R"("number" is used twice, for the input Number and the diagnostic Warning)"));
  CHECK_THROWS_WITH(process.stored.query<doubled>("twice"),
                    ContainsSubstring("the query doubled is declared twice"));
  process.stored.diagnostic<Warning>("warning");
  CHECK(engine.get<doubled>(1) == 10);
  process.stored.flush();
  CHECK(process.stored.counters().written == 1);
  CHECK_THROWS_WITH((StoredResults{engine, {}, "2"}),
                    ContainsSubstring("has a StoredResults already"));
  Engine other;
  CHECK_THROWS_WITH((StoredResults{other, {nullptr}, "2"}), ContainsSubstring("store 0"));
  check_invariants(engine);
}

TEST_CASE("many results over one large undeclared query store its reads once") {
  const auto store = std::make_shared<PlainStore>();
  const auto ask_all = [](Numbers& numbers) {
    numbers.stored.query<row>("row");
    for (int key = 0; key != 500; ++key) numbers.engine.get<row>(key);
    return numbers.runs().size();
  };
  {
    Numbers cold{store};
    CHECK(ask_all(cold) == 501);
  }
  CHECK(store->bytes_put < 150'000);
  Numbers warm{store};
  CHECK(ask_all(warm) == 0);
  const Causes causes{warm.engine};
  const int before = warm.engine.get<row>(3);
  warm.engine.set<Number>(999, 0);
  CHECK(warm.engine.get<row>(3) == before - 1009);
  CHECK(causes.why<row>(3) ==
        std::vector<Cause>{{Cause::Kind::written, "Number(999)"}, {Cause::Kind::stale, "row(3)"}});
}

TEST_CASE("a subscriber keeps a diagnostic under a result that is dropped and then restored") {
  Numbers numbers{memory_store()};
  numbers.stored.query<heavy>("heavy");
  numbers.engine.set_budget(0);
  std::vector<std::size_t> told;
  const Subscription subscription = subscribe_emitted<Warning, over_heavy>(
      numbers.engine, [&](const QueryCall&, const Warnings& own) { told.push_back(own.size()); });
  for (const int value : {2, 1, 0}) {
    numbers.engine.set<Number>(1, value);
    notify(numbers.engine);
  }
  CHECK(numbers.stored.counters().restored == 2);
  CHECK(told == std::vector<std::size_t>{1});
}

TEST_CASE("a long chain is restored, whether or not its links are declared") {
  const bool declares_links = GENERATE(false, true);
  const int depth = is_sanitized ? 5000 : declares_links ? 100'000 : 300'000;
  const auto store = memory_store();
  for (const bool is_warm : {false, true}) {
    Numbers numbers{store};
    numbers.engine.observe({});
    numbers.stored.query<atop>("atop");
    if (declares_links) numbers.stored.query<chain>("chain");
    CHECK(numbers.engine.get<atop>(depth) == depth / 2);
    CHECK(numbers.engine.counters().runs == (is_warm ? 0U : depth + 2U));
  }
}

TEST_CASE("a cycle that forms through restored results is solved by what was not stored") {
  const bool is_restored_first = GENERATE(false, true);
  const int rings = GENERATE(1, 40);
  const auto store = memory_store();
  const auto start = [&](Numbers& numbers) {
    numbers.stored.query<ring>("ring");
    for (int key = 0; key != 10 * rings; ++key)
      numbers.engine.set<Number>(key, key % 10 != 9 ? key + 1 : -100);
  };
  const auto ask_all = [&](Engine& engine, int wanted) {
    for (int first = 0; first != 10 * rings; first += 10) CHECK(engine.get<ring>(first) == wanted);
  };
  {
    Numbers cold{store};
    start(cold);
    ask_all(cold.engine, 100);
  }
  Numbers warm{store};
  start(warm);
  if (is_restored_first) ask_all(warm.engine, 100);
  for (int first = 0; first != 10 * rings; first += 10) warm.engine.set<Number>(first + 9, first);
  ask_all(warm.engine, 6);
  check_invariants(warm.engine);
}

TEST_CASE("every member of a large cycle is restored, from a store that grows with its size") {
  const auto store = std::make_shared<PlainStore>();
  for (const bool is_warm : {false, true}) {
    Numbers numbers{store};
    numbers.stored.query<ring>("ring");
    for (int key = 0; key != 1000; ++key) numbers.engine.set<Number>(key, (key + 1) % 1000);
    for (int key = 0; key != 1000; ++key)
      REQUIRE(numbers.engine.get<ring>(is_warm ? 999 - key : key) == 6);
    CHECK(numbers.runs().empty() == is_warm);
  }
  CHECK(store->bytes_put < 250'000);
}

TEST_CASE("the engine keeps what was restored when the stores are closed, and may open others") {
  const auto store = memory_store();
  {
    Numbers cold{store};
    cold.stored.query<row>("row");
    cold.engine.get<row>(0);
  }
  Engine engine;
  for (int key = 0; key != 1000; ++key) engine.set<Number>(key, 10 + key);
  for (const int version : {1, 2}) {
    StoredResults stored{engine, {store}, std::to_string(version)};
    stored.input<Number>("number");
    stored.query<row>("row");
    CHECK(engine.get<row>(0) == 509'500);
  }
  CHECK(engine.counters().runs == 0);
  engine.set<Number>(0, 11);
  CHECK(engine.get<row>(0) == 509'501);
}

TEST_CASE("a get that is stopped while it restores carries on from there") {
  const auto store = memory_store();
  Tool{{store}, many_files(10)}.engine.get<build>();
  Sources sources = many_files(10);
  sources["f5"] = "0 1";
  Tool tool{{store}, sources};
  const std::stop_source stop;
  tool.engine.observe([source = stop](const QueryCall&) mutable { source.request_stop(); });
  CHECK_THROWS_AS(tool.engine.get<build>(stop.get_token()), Cancelled);
  CHECK(tool.stored.counters().restored == 5);
  CHECK(tool.engine.get<build>() == 10);
  CHECK(tool.stored.counters().restored == 10);
}

TEST_CASE("an audit names the restored results that the code no longer gives") {
  const bool declares_both = GENERATE(false, true);
  const auto store = memory_store();
  const auto audit = [&](int new_shift) {
    Numbers numbers{store};
    numbers.stored.query<doubled>("doubled");
    if (declares_both) numbers.stored.query<shifted>("shifted");
    shift = new_shift;
    for (const int key : {0, 1}) CHECK(numbers.engine.get<doubled>(key) == 20 + 2 * key);
    return numbers.engine.audit();
  };
  const std::string culprit = declares_both ? "shifted" : "doubled";
  CHECK(audit(0) == Texts{});
  CHECK(audit(0) == Texts{});
  CHECK(audit(1) == Texts{culprit + "(1)"});
  CHECK(audit(2) == Texts{culprit + "(0)", culprit + "(1)"});
  CHECK(audit(3) == Texts{culprit + "(0)", culprit + "(1)"});
}

TEST_CASE("causes say that a result was restored, or why it was not") {
  const auto store = std::make_shared<PlainStore>();
  const std::string large(5000, 'x');
  Tool{{store}, {{"a", "1"}, {"b", "c"}, {"c", "3"}, {"e", large}}}.engine.get<build>();
  std::erase_if(store->entries, [](const auto& entry) { return entry.second.size() > 5000; });
  Tool tool{{store}, {{"a", "1"}, {"b", "c"}, {"c", "4"}, {"d", "5"}, {"e", large}}};
  const Causes causes{tool.engine};
  for (const char* const file : {"a", "b", "d", "e"}) tool.engine.get<sum>(file);
  CHECK(why_sum(causes, "a") == R"(sum("a") was restored from a store; )");
  CHECK(why_sum(causes, "b") ==
        R"(Source("c") was written; sum("b") is stored, but read something that changed; )");
  CHECK(why_sum(causes, "d") == R"(sum("d") was asked for, and is in no store; )");
  CHECK(why_sum(causes, "e") == R"(sum("e") is stored, but cannot be read back; )");
  CHECK(tool.warnings == Texts{});
  tool.engine.set<Source>("a", "2");
  tool.engine.get<sum>("a");
  CHECK(why_sum(causes, "a") ==
        R"(Source("a") was written; sum("a") read something that changed; )");
}

}  // namespace pleach::test::project
