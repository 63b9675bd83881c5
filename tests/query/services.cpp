// Collections, scenarios, diagnostics, cancellation, audits and the tools outside the engine.
#include <pleach/query/causes.hpp>
#include <pleach/query/graphviz.hpp>
#include <pleach/query/trace.hpp>

#include "support.hpp"

#include <optional>
#include <stop_token>

namespace pleach::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::Matches;

struct Number : Input<int(int)> {};
struct Label : Input<int(std::string)> {};

struct Negative {
  int slot;
  int value;

  friend bool operator==(const Negative&, const Negative&) = default;
};
using Negatives = std::vector<Negative>;

int magnitude(Query& q, int slot) {
  const int* const value = q.find<Number>(slot);
  if (value != nullptr && *value < 0) {
    q.emit(Negative{slot, *value});
  }
  return value == nullptr ? 0 : std::abs(*value);
}

int pair_sum(Query& q, int first) { return q.get<magnitude>(first) + q.get<magnitude>(first + 1); }

int total(Query& q) {
  q.emit(std::string{"summed"});
  return q.get<pair_sum>(1) + q.get<pair_sum>(0);
}

int labelled(Query& q, const std::string& name) { return q.get<Label>(name); }

int chain(Query& q, int depth) {
  return depth == 0 ? q.get<magnitude>(0) : q.get<chain>(depth - 1) + 1;
}

struct Sample {
  Sample() {
    for (const int slot : {0, 1, 2}) {
      engine.set<Number>(slot, slot + 1);
    }
    REQUIRE(engine.get<total>() == 8);
    log.take();
  }

  Engine engine;
  Log log{engine};
};

struct Link {
  int number;
  std::optional<Ref<Link>> next = {};
};
PLEACH_FIELDS(Link, number, next);
struct Head : Input<Ref<Link>()> {};

int link_sum(Query& q, const Ref<Link>& link) {
  return link->number + (link->next ? q.get<link_sum>(*link->next) : 0);
}
int head_sum(Query& q) { return q.get<link_sum>(q.get<Head>()); }

}  // namespace

TEST_CASE_METHOD(Sample,
                 "a collection keeps what a get has needed since the last, and set inputs") {
  engine.collect();
  CHECK(engine.size() == 9);
  CHECK(engine.get<pair_sum>(1) == 5);
  engine.erase<Number>(0);
  engine.collect();
  CHECK(engine.size() == 5);
  CHECK(log.take().empty());
  CHECK(engine.get<total>() == 7);
  CHECK(log.take() == Calls{"total()", "pair_sum(0)", "magnitude(0)"});

  engine.collect();
  engine.set<Number>(0, 10);
  CHECK(engine.get<total>() == 17);
  engine.collect();
  engine.collect();
  CHECK(engine.size() == 3);
}

TEST_CASE_METHOD(Sample, "a result that only a scenario has read is still needed") {
  for (int round = 0; round != 3; ++round) {
    CHECK(engine.scenario().get<chain>(0) == 1);
    engine.collect();
    CHECK(log.take() == Calls{"chain(0)"});
  }
}

TEST_CASE_METHOD(Sample, "dependencies still hold after a collection has dropped most of them") {
  engine.get<chain>(10'000);
  engine.collect();
  engine.get<total>();
  engine.collect();
  CHECK(engine.size() == 9);
  log.take();
  engine.set<Number>(2, 4);
  CHECK(engine.get<total>() == 9);
  CHECK(log.take() == Calls{"magnitude(2)", "pair_sum(1)", "total()"});
}

TEST_CASE("sizes stay flat over 100,000 edits that make new nodes") {
  Factory nodes;
  Engine engine{nodes};
  const Ref<Link> tail = nodes.make<Link>(1);
  int wrong = 0;
  for (int edit = 1; edit <= 100'000; ++edit) {
    engine.set<Head>(nodes.make<Link>(edit, tail));
    wrong += engine.get<head_sum>() == edit + 1 ? 0 : 1;
    if (edit % 1000 == 0) {
      engine.collect();
      nodes.collect();
      // Those of this round, the last of the round before at most, and the three that stay.
      REQUIRE(engine.size() <= 1004);
      REQUIRE(nodes.size() <= 1002);
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE_METHOD(Sample, "a scenario recomputes what it reaches, and leaves nothing to recompute") {
  const std::size_t size = engine.size();
  {
    Scenario what_if = engine.scenario();
    what_if.set<Number>(0, 11);
    what_if.set<Number>(7, 1);
    CHECK(what_if.get<total>() == 18);
    CHECK(log.take() == Calls{"magnitude(0)", "pair_sum(0)", "total()"});
    CHECK(what_if.get<pair_sum>(7) == 1);
    try {
      Scenario inner = what_if.scenario();
      inner.erase<Number>(1);
      CHECK(inner.get<total>() == 14);
      CHECK(engine.get<total>() == 14);
      inner.get<labelled>("unset");
      FAIL("the input is not set");
    } catch (const MissingInput&) {
      log.take();
    }
    CHECK(what_if.get<total>() == 18);
    what_if.set<Number>(2, 0);
  }
  CHECK(work(engine, [&] { CHECK(engine.get<total>() == 8); }) == Counters{.hits = 1});
  CHECK(log.take().empty());
  CHECK(engine.size() == size);
  CHECK(engine.get<Number>(0) == 1);
  CHECK_THROWS_AS(engine.get<Number>(7), MissingInput);
}

TEST_CASE_METHOD(Sample, "only the innermost scenario takes writes") {
  std::optional<Scenario> outer{engine.scenario()};
  Scenario inner = engine.scenario();
  inner.set<Number>(0, 5);
  CHECK_THROWS_WITH(engine.set<Number>(0, 2), ContainsSubstring("while a scenario is open"));
  CHECK_THROWS_WITH(engine.collect(), ContainsSubstring("while a scenario is open"));
  CHECK_THROWS_WITH(outer->get<total>(), ContainsSubstring("another is open inside it"));
  outer.reset();
  CHECK_THROWS_WITH(inner.get<total>(), ContainsSubstring("has ended"));
  CHECK(engine.get<total>() == 8);
}

TEST_CASE_METHOD(Sample, "diagnostics come once each, by type, also when a value stays equal") {
  CHECK(engine.diagnostics<Negative, total>().empty());
  engine.set<Number>(0, -1);
  engine.set<Number>(1, -2);
  const Negatives both{{1, -2}, {0, -1}};
  CHECK(engine.diagnostics<Negative, total>() == both);
  CHECK(log.take() == Calls{"magnitude(1)", "magnitude(0)"});
  CHECK(engine.diagnostics<Negative, total>() == both);
  CHECK(engine.diagnostics<Negative, pair_sum>(1) == Negatives{{1, -2}});
  CHECK(engine.diagnostics<std::string, total>() == Calls{"summed"});
  {
    Scenario what_if = engine.scenario();
    what_if.set<Number>(1, 2);
    CHECK(what_if.diagnostics<Negative, total>() == Negatives{{0, -1}});
  }
  CHECK(engine.diagnostics<Negative, total>() == both);
  CHECK(log.take() == Calls{"magnitude(1)"});
}

TEST_CASE_METHOD(Sample, "a stop interrupts runs and re-checks, and what finished is kept") {
  std::stop_source source;
  engine.observe([&](const QueryCall& call) {
    if (call.text() == "pair_sum(5)") {
      source.request_stop();
    }
  });
  CHECK_THROWS_AS(engine.get<pair_sum>(source.get_token(), 5), Cancelled);
  CHECK(engine.get<total>(source.get_token()) == 8);

  CHECK(engine.get<chain>(1000) == 1001);
  engine.set<Number>(0, -1);
  const auto stopped = [&] {
    CHECK_THROWS_AS(engine.get<chain>(source.get_token(), 1000), Cancelled);
  };
  CHECK(work(engine, stopped).rechecks == 1);
  CHECK(work(engine, [&] { CHECK(engine.get<chain>(1000) == 1001); }).runs == 1);
}

namespace {
int impure(Query& q, int slot) {
  const int hidden = q.service<int>();
  return hidden < 0 ? throw Error{"hidden"} : q.get<magnitude>(slot) + slot * hidden;
}
int over_impure(Query& q) { return q.get<impure>(0) + q.get<impure>(1); }
}  // namespace

TEST_CASE_METHOD(Sample, "an audit names the queries that read behind the engine's back") {
  int hidden = 0;
  engine.provide(hidden);
  CHECK(engine.get<over_impure>() == 3);
  CHECK(engine.audit().empty());
  hidden = 1;
  CHECK(engine.audit() == Calls{"impure(1)"});
  hidden = -1;
  CHECK(engine.audit() == Calls{"impure(0)", "impure(1)"});
  CHECK(work(engine, [&] { CHECK(engine.get<over_impure>() == 3); }) == Counters{.hits = 1});
  CHECK_THROWS(engine.get<impure>(2));
  hidden = 0;
  CHECK(engine.audit() == Calls{"impure(2)"});
}

TEST_CASE_METHOD(Sample, "a report has entries, bytes, runs and time for each query") {
  engine.set_timing(true);
  engine.get<chain>(99);
  const std::vector<QueryUsage> rows = engine.report();
  REQUIRE(rows.size() == 5);
  const auto summary = [](const QueryUsage& row) {
    return to_text(std::tuple{row.name, row.is_input, row.entries, row.runs, row.seconds > 0});
  };
  CHECK(summary(rows[0]) == R"(("Number", true, 3, 0, false))");
  CHECK(summary(rows[1]) == R"(("chain", false, 100, 100, true))");
  CHECK(summary(rows[2]) == R"(("magnitude", false, 3, 3, false))");
  CHECK(rows[1].bytes * 3 == rows[2].bytes * 100);
  CHECK(rows[2].bytes > rows[0].bytes);
}

TEST_CASE_METHOD(Sample, "why a query ran is the chain from the input that changed") {
  using enum Cause::Kind;
  const Causes causes{engine};
  CHECK(causes.why<total>().empty());
  engine.set<Number>(2, -3);
  engine.set<Number>(0, 9);
  {
    Scenario what_if = engine.scenario();
    what_if.get<total>();
    what_if.set<Number>(1, 7);
    what_if.get<total>();
    CHECK(causes.why<total>().front().call == "Number(1)");
  }
  engine.get<total>();
  CHECK(engine.audit().empty());
  const std::vector<Cause> expected{
      {written, "Number(0)"}, {stale, "magnitude(0)"}, {stale, "pair_sum(0)"}, {stale, "total()"}};
  CHECK(causes.why<total>() == expected);
  CHECK(causes.why<pair_sum>(1).empty());

  engine.get<pair_sum>(2);
  CHECK(causes.why<magnitude>(3) ==
        std::vector<Cause>{{asked, "pair_sum(2)"}, {asked, "magnitude(3)"}});
  for (int round = 0; round != 2; ++round) {
    CHECK_THROWS_AS(engine.get<labelled>("a"), MissingInput);
  }
  CHECK(causes.why<labelled>("a") == std::vector<Cause>{{repeated, "labelled(\"a\")"}});
  engine.collect();
  engine.collect();
  CHECK(causes.why<total>().empty());
}

int counts_aloud(Query& q, int count) {
  for (int i = 0; i != count; ++i) {
    q.emit(i);
  }
  return count;
}

TEST_CASE("many diagnostics of one query keep their order, and are freed on a small stack") {
  std::vector<int> found;
  on_small_stack([&] { found = Engine{}.diagnostics<int, counts_aloud>(20'000); });
  CHECK(found.size() == 20'000);
  CHECK(std::is_sorted(found.begin(), found.end()));
}

TEST_CASE("a long chain of causes is kept and freed on a small stack") {
  std::size_t length = 0;
  on_small_stack([&] {
    Engine engine;
    const Causes causes{engine};
    engine.get<chain>(30'000);
    length = causes.why<chain>(0).size();
  });
  CHECK(length == 30'001);
}

TEST_CASE("a trace and a picture keep users' strings as text") {
  Engine engine;
  const Trace trace{engine};
  const std::string name = "<b>\"\\\n\xff";
  engine.set<Label>(name, 1);
  engine.get<labelled>(name);
  engine.get<pair_sum>(0);
  const std::string event =
      R"re(\{"name": "\w+", "cat": "query", "ph": "X", "ts": \d+\.\d{3}, "dur": \d+\.\d{3}, )re"
      R"re("pid": 1, "tid": 1, "args": \{"call": "([ !#-\[\]-~]|\\["\\])*"\}\})re";
  CHECK_THAT(trace.json(), Matches(R"(\{"displayTimeUnit": "ns", "traceEvents": \[\n()" + event +
                                   ",\n){3}" + event + "\n\\]\\}\n"));
  CHECK_THAT(trace.json(), ContainsSubstring(R"json("labelled(\"<b>\\\"\\\\\\n\\xff\")")json"));

  engine.set<Number>(1, 4);
  CHECK_THAT(graphviz(engine),
             ContainsSubstring("n0 [label=<Label(&quot;&lt;b&gt;") &&
                 ContainsSubstring("n4 [label=<magnitude(0)>]\n  n4 -> n1\n") &&
                 ContainsSubstring(
                     "n6 [label=<pair_sum(0)>, fillcolor=\"#ffe2b3\"]\n  n6 -> n4\n  n6 -> n5\n"));
}

}  // namespace pleach::test
