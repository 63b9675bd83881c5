// Cycles that are iterated or recovered from: what they give, and what runs.
#include <pleach/query/causes.hpp>
#include <pleach/query/cycles.hpp>
#include <pleach/query/graphviz.hpp>
#include <pleach/query/subscription.hpp>

#include "invariants.hpp"
#include "support.hpp"

#include <numeric>
#include <stop_token>

namespace pleach::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Keys = std::vector<int>;

// A graph, in which each vertex has the largest of its own number and its successors' results.
struct Own : Input<int(int)> {};
struct Next : Input<Keys(int)> {};
struct IsPlain : Input<bool(int)> {};
int largest(Query& q, int vertex);
int relayed(Query& q, int vertex);

int counter(Query& q, int key);
int widened(Query& q);
int either(Query& q);
int guarded(Query& q, int key);
std::string alias(Query& q, const std::string& name);
int stubborn(Query& q);
int driver(Query& q);
int passenger(Query& q);
int impure(Query& q, int key);

struct Opaque {
  explicit Opaque(int) {}
};
Opaque opaque(Query& q);

struct Heavy {
  int value;
  friend bool operator==(const Heavy&, const Heavy&) = default;
  friend std::size_t byte_size(const Heavy&) { return 10; }
};
Heavy pair_in_chain(Query& q, int key);

struct FromZero {
  static int initial(const auto&...) { return 0; }
};

}  // namespace
}  // namespace pleach::test

template <>
struct pleach::OnCycle<pleach::test::largest> : test::FromZero {};
template <>
struct pleach::OnCycle<pleach::test::either> : test::FromZero {};
template <>
struct pleach::OnCycle<pleach::test::guarded> : test::FromZero {};
template <>
struct pleach::OnCycle<pleach::test::driver> : test::FromZero {};
template <>
struct pleach::OnCycle<pleach::test::passenger> : test::FromZero {};
template <>
struct pleach::OnCycle<pleach::test::impure> : test::FromZero {};
template <>
struct pleach::OnCycle<pleach::test::counter> : test::FromZero {
  static constexpr int max_rounds = 20;
};
template <>
struct pleach::OnCycle<pleach::test::widened> : test::FromZero {
  static int widen(int, int next, int round) { return round < 3 ? next : 1'000'000; }
};
template <>
struct pleach::OnCycle<pleach::test::stubborn> : test::FromZero {
  static int fallback(Query&) { return -1; }
};
template <>
struct pleach::OnCycle<pleach::test::opaque> {
  static test::Opaque initial() { return test::Opaque{0}; }
};
template <>
struct pleach::OnCycle<pleach::test::pair_in_chain> {
  static test::Heavy initial(int) { return {0}; }
};
template <>
struct pleach::OnCycle<pleach::test::alias> {
  static std::string fallback(Query& q, const std::string& name) {
    q.emit(name + " is recursive");
    return "error";
  }
};

namespace pleach::test {
namespace {

int own(Query& q, int vertex) {
  return q.find<Own>(vertex) != nullptr ? q.get<Own>(vertex) % 100 : 0;
}

int visit(auto& asker, int vertex, bool is_plain) {
  return is_plain ? asker.template get<relayed>(vertex) : asker.template get<largest>(vertex);
}

int relayed(Query& q, int vertex) {
  int result = q.get<own>(vertex);
  for (const int next : q.get<Next>(vertex)) {
    result = std::max(result, visit(q, next, q.find<IsPlain>(next) != nullptr));
  }
  q.emit(std::pair{vertex, result});
  return result;
}

int largest(Query& q, int vertex) { return relayed(q, vertex); }

int outside(Query& q, int vertex) { return q.get<largest>(vertex) / 10; }

void make_ring(Engine& engine, int size) {
  for (int vertex = 0; vertex != size; ++vertex) {
    engine.set<Next>(vertex, {(vertex + 1) % size});
  }
}

// The runs of vertices that `action` leads to.
template <class Action>
std::uint64_t member_runs(const Engine& engine, Action action) {
  const auto count = [&] {
    std::uint64_t runs = 0;
    for (const QueryUsage& row : engine.report()) {
      runs += row.name == "largest" || row.name == "relayed" ? row.runs : 0;
    }
    return runs;
  };
  const std::uint64_t before = count();
  action();
  check_invariants(engine);
  return count() - before;
}

TEST_CASE("a cycle settles at its least fixed point, from any entry, and shrinks with its edges") {
  const int entry = GENERATE(0, 1, 2, 3);
  Engine engine;
  make_ring(engine, 4);
  engine.set<IsPlain>(1, true);
  engine.set<IsPlain>(2, true);
  engine.set<Next>(3, {0, 4});
  engine.set<Next>(4, {});
  engine.set<Own>(2, 5);
  engine.set<Own>(4, 9);
  CHECK(visit(engine, entry, entry == 1 || entry == 2) == 9);
  CHECK(member_runs(engine,
                    [&] { CHECK(engine.get<largest>(0) + engine.get<relayed>(2) == 18); }) == 0);

  engine.set<Next>(3, {0});
  CHECK(visit(engine, entry, entry == 1 || entry == 2) == 5);
  using Notes = std::vector<std::pair<int, int>>;
  CHECK(engine.diagnostics<Notes::value_type, largest>(0) == Notes{{3, 5}, {2, 5}, {1, 5}, {0, 5}});
}

TEST_CASE("a cycle runs only when something that it read has changed, and cuts off its readers") {
  Engine engine;
  make_ring(engine, 3);
  engine.set<Next>(9, {9});
  CHECK(engine.get<outside>(0) + engine.get<outside>(9) == 0);  // It settles in its first round.
  Log log{engine};

  engine.set<Own>(1, 100);
  CHECK(engine.get<outside>(0) == 0);
  CHECK(log.take() == Calls{"own(1)"});
  engine.set<Own>(9, 100);
  CHECK(engine.get<outside>(9) == 0);
  CHECK(log.take() == Calls{"own(9)"});

  engine.set<Own>(1, 42);
  CHECK(engine.get<outside>(0) == 4);
  CHECK(log.take().back() == "outside(0)");

  engine.set<Own>(2, 7);
  CHECK(engine.get<outside>(0) == 4);
  const Calls ran = log.take();
  CHECK(std::count(ran.begin(), ran.end(), "largest(2)") != 0);
  CHECK(std::count(ran.begin(), ran.end(), "outside(0)") == 0);
}

struct Flag : Input<int()> {};

int flag(Query& q) {
  q.emit(std::string{"read"});
  return q.get<Flag>();
}

int either(Query& q) { return q.get<either>() != 0 ? 1 : q.get<flag>(); }

TEST_CASE("a fixed point rests on what only its first round read, but has no diagnostics of it") {
  Engine engine;
  engine.set<Flag>(1);
  CHECK(engine.get<either>() == 1);
  CHECK(engine.diagnostics<std::string, either>().empty());
  engine.collect();
  engine.set<Flag>(0);
  CHECK(engine.get<either>() == 0);
  CHECK(engine.diagnostics<std::string, either>().size() == 1);
}

int guarded(Query& q, int key) {
  if (key == 0) {
    return q.get<flag>() != 0 ? q.get<guarded>(1) : 0;
  }
  return std::max(q.get<own>(0), q.get<guarded>(0));
}

TEST_CASE("a cycle is re-checked in order from its entry, so a branch not taken never runs") {
  Engine engine;
  engine.set<Flag>(1);
  engine.set<Own>(0, 3);
  CHECK(engine.get<guarded>(GENERATE(0, 1)) == 3);
  engine.set<Own>(0, 4);
  engine.set<Flag>(0);
  Log log{engine};
  CHECK(engine.get<guarded>(0) == 0);
  CHECK(log.take() == Calls{"flag()", "guarded(0)"});
}

// Counts the runs that the whole graph takes, with no check of invariants, which is quadratic.
std::uint64_t runs_to_settle(Engine& engine, int size, bool is_plain, int expected) {
  const std::uint64_t runs =
      work(engine, [&] { CHECK(visit(engine, 0, is_plain) == expected); }).runs;
  return runs - static_cast<std::uint64_t>(size);  // those of `own`
}

TEST_CASE("large cycles cost a few runs a member") {
  constexpr int size = deep / 20;
  Engine engine;
  make_ring(engine, size);
  engine.set<Own>(0, 7);
  bool is_plain = false;
  SECTION("a ring") {}
  SECTION("a ring with one iterating member, entered elsewhere") {
    is_plain = true;
    for (int vertex = 0; vertex != size - 1; ++vertex) {
      engine.set<IsPlain>(vertex, true);
    }
  }
  SECTION("a chain whose links go both ways, with ever smaller numbers") {
    for (int vertex = 1; vertex != size; ++vertex) {
      engine.set<Next>(vertex, {vertex - 1, std::min(vertex + 1, size - 1)});
      engine.set<Own>(vertex, std::max(7 - vertex, 0));
    }
  }
  SECTION("a plain hub with iterating spokes, which lead back through one long plain chain") {
    is_plain = true;
    Keys spokes(size / 2 - 1);
    std::iota(spokes.begin(), spokes.end(), 1);
    engine.set<IsPlain>(0, true);
    engine.set<Next>(0, spokes);
    for (int vertex = 1; vertex != size; ++vertex) {
      vertex < size / 2 ? engine.set<Next>(vertex, {size / 2}) : engine.set<IsPlain>(vertex, true);
    }
  }
  CHECK(runs_to_settle(engine, size, is_plain, 7) <= 3 * size);
}

TEST_CASE("nested loops cost in proportion to their number") {
  const int levels = GENERATE(10, 20, 40, 400);
  Engine engine;
  for (int level = 0; level != levels; ++level) {
    const int latch = 2 * levels - 1 - level;
    engine.set<Next>(level, {level + 1});
    engine.set<Next>(latch, level == 0 ? Keys{level} : Keys{level, latch + 1});
    engine.set<Own>(level, std::max(90 - level, 0));
  }
  CHECK(runs_to_settle(engine, 2 * levels, false, 90) <= 8U * static_cast<unsigned>(levels));
  CHECK(engine.get<largest>(levels) == 90);
}

TEST_CASE("edits that make and break a cycle add no cells") {
  Engine engine;
  make_ring(engine, 3);
  const auto cells_after = [&](int edits) {
    for (int edit = 0; edit != edits; ++edit) {
      engine.set<Next>(2, edit % 2 == 0 ? Keys{} : Keys{0});
      engine.get<largest>(edit % 3);
    }
    return count_cells(engine);
  };
  const std::size_t early = cells_after(12);
  CHECK(cells_after(600) == early);
  CHECK(engine.size() == 15);
  CHECK_THAT(graphviz(engine), !ContainsSubstring("cycle"));
}

struct Bound : Input<int()> {};

int counter(Query& q, int key) {
  const int next = q.get<counter>((key + 1) % 3);
  return key == 2 && q.get<counter>(3) > 0 ? 0 : key == 3 ? 0 : std::min(next + 1, q.get<Bound>());
}

int count_or_zero(Query& q) {
  try {
    return q.get<counter>(0);
  } catch (const CycleError&) {
    return 0;
  }
}

CycleError error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const CycleError& error) {
    return error;
  }
  throw std::logic_error{"there was no cycle"};
}

TEST_CASE(
    "a cycle that does not settle names what is still changing, and leaves the engine usable") {
  Engine engine;
  engine.set<Bound>(1000);
  const int entry = GENERATE(0, 1, 3);
  const CycleError error = error_of([&] { engine.get<counter>(entry); });
  CHECK(error.path() == Calls{"counter(0)", "counter(1)", "counter(2)"});
  CHECK_THAT(error.what(),
             ContainsSubstring("not settled in 20 rounds") && ContainsSubstring("widen"));
  CHECK(*error.calls().at(2).keys<counter>() == std::tuple{2});
  CHECK(engine.get<count_or_zero>() == 0);
  const std::size_t cells = count_cells(engine);
  for (int retry = 0; retry != 5; ++retry) {
    CHECK(work(engine, [&] { CHECK_THROWS_AS(engine.get<counter>(entry), CycleError); }).runs > 20);
  }
  CHECK(count_cells(engine) <= cells + 1);
  engine.set<Bound>(50);
  CHECK(engine.get<count_or_zero>() == 50);
  check_invariants(engine);
}

int widened(Query& q) { return std::min(q.get<widened>() + 1, 1'000'000); }
int stubborn(Query& q) { return q.get<stubborn>() + 1; }
Opaque opaque(Query& q) { return q.get<opaque>(); }

TEST_CASE("widening ends a long climb, and a fallback one that has no end") {
  Engine engine;
  CHECK(work(engine, [&] { CHECK(engine.get<widened>() == 1'000'000); }).runs == 4);
  CHECK(engine.get<stubborn>() == -1);
  CHECK(engine.audit().empty());
}

TEST_CASE("a value without equality cannot be iterated") {
  Engine engine;
  CHECK_THROWS_WITH(engine.get<opaque>(), ContainsSubstring("opaque cannot settle"));
  check_invariants(engine);
}

TEST_CASE("a loop of plain queries is an error even beside one that iterates") {
  const int entry = GENERATE(0, 1, 2);
  Engine engine;
  engine.set<IsPlain>(1, true);
  engine.set<IsPlain>(2, true);
  engine.set<Next>(0, {1});
  engine.set<Next>(1, {0, 2});
  engine.set<Next>(2, {0, 1});
  CHECK(error_of([&] { visit(engine, entry, entry != 0); }).path() ==
        Calls{"relayed(1)", "relayed(2)"});
  check_invariants(engine);
}

// The two read each other only once the driver has left its initial value.
int late(Query& q, int key) {
  return q.get<driver>() == 0 ? 1 : std::min(q.get<late>(1 - key) + 1, q.get<Bound>());
}

int driver(Query& q) { return std::min(q.get<late>(0) + q.get<late>(1), 1); }

TEST_CASE("so is one that closes in a later round, whether or not it would settle") {
  Engine engine;
  engine.set<Bound>(GENERATE(5, INT_MAX));
  const int entry = GENERATE(0, 1, 2);
  CHECK(error_of([&] { entry == 2 ? engine.get<driver>() : engine.get<late>(entry); }).path() ==
        Calls{"late(0)", "late(1)"});
  check_invariants(engine);
}

// Only while `passenger` has its initial value is this on a loop.
int passing(Query& q) { return q.get<passenger>() == 0 ? q.get<passing>() : 7; }

int passenger(Query& q) {
  try {
    q.get<passing>();
  } catch (const CycleError&) {
  }
  return 1;
}

TEST_CASE("a loop that only an early value led to is forgotten") {
  Engine engine;
  CHECK(engine.get<passenger>() == 1);
  CHECK(work(engine, [&] { CHECK(engine.get<passing>() == 7); }).runs == 0);
}

struct Target : Input<std::string(std::string)> {};

std::string spelled(Query& q, const std::string& name) { return q.get<alias>(name); }

std::string alias(Query& q, const std::string& name) {
  q.emit("in " + name);
  const std::string* const target = q.find<Target>(name);
  return target != nullptr ? q.get<spelled>(*target) : name;
}

TEST_CASE("each query on a cycle takes its fallback, and the others fail, whoever is asked first") {
  Engine engine;
  engine.set<Target>("a", "b");
  engine.set<Target>("b", "a");
  const std::string entry = GENERATE("a", "b");
  if (GENERATE(false, true)) {
    CHECK_THROWS_AS(engine.get<spelled>(entry), CycleError);
  }
  CHECK(engine.get<alias>(entry) == "error");
  const Counters spent = work(engine, [&] {
    CHECK(engine.diagnostics<std::string, alias>("a") == Calls{"b is recursive", "a is recursive"});
    CHECK(engine.get<alias>("b") == "error");
    CHECK(error_of([&] { engine.get<spelled>("a"); }).path().size() == 4);
  });
  CHECK(spent.runs == 0);
  CHECK(engine.audit().empty());

  engine.set<Target>("b", "int");
  CHECK(engine.get<spelled>("a") == "int");
  check_invariants(engine);
}

struct Label {
  std::string name;
};
PLEACH_FIELDS(Label, name);

int endless(Query& q, const Ref<Label>& label, int turn) { return q.get<endless>(label, 1 - turn); }

TEST_CASE("a cycle's error has the keys of its members, even after the engine has ended") {
  const CycleError error = error_of([] {
    Engine engine;
    engine.get<endless>(engine.factory().make<Label>("x"), 1);
  });
  const std::vector<QueryCall> calls = error.calls();
  REQUIRE(calls.size() == 2);
  CHECK(calls[0].text() == error.path()[0]);
  CHECK(calls[0].keys<counter>() == nullptr);
  CHECK(std::get<0>(*calls[1].keys<endless>())->name == "x");
  CHECK(std::get<1>(*calls[1].keys<endless>()) == 1);
  CHECK(CycleError{{"by hand"}}.calls().empty());
}

// Pairs of keys form cycles, and each pair reads the next.
Heavy pair_in_chain(Query& q, int key) {
  const int below = key >= 60 ? 1 : key % 2 != 0 ? q.get<pair_in_chain>(key + 1).value : 0;
  return {std::min(q.get<pair_in_chain>(key ^ 1).value + below, 5)};
}

TEST_CASE("a cycle keeps what it reads until it settles, and then the budget may drop it all") {
  Engine engine;
  engine.set_budget(0);
  for (int get = 0; get != 2; ++get) {
    CHECK(work(engine, [&] { CHECK(engine.get<pair_in_chain>(0).value == 5); }).runs < 300);
    CHECK(engine.bytes_held() == 0);
  }
  engine.set_budget(1000);
  engine.get<pair_in_chain>(0);
  CHECK(engine.bytes_held() == 620);
  check_invariants(engine);
}

TEST_CASE("the cause of a member's run leads back to the write") {
  Engine engine;
  make_ring(engine, 3);
  const Causes causes{engine};
  engine.get<outside>(0);
  engine.set<Own>(1, 50);
  engine.get<outside>(0);
  for (const int vertex : {0, 1, 2}) {
    CHECK(causes.why<largest>(vertex) ==
          std::vector<Cause>{{Cause::Kind::written, "Own(1)"},
                             {Cause::Kind::stale, "own(1)"},
                             {Cause::Kind::stale, "largest(" + std::to_string(vertex) + ")"}});
  }
}

TEST_CASE("a cycle that is cancelled keeps its old values for the cutoff") {
  Engine engine;
  make_ring(engine, 5);
  engine.set<Own>(0, 30);
  engine.get<outside>(0);
  engine.set<Own>(3, 20);
  std::stop_source stop;
  engine.observe([&, left = GENERATE(3, 6, 8)](const QueryCall&) mutable {
    --left == 0 ? void(stop.request_stop()) : void();
  });
  CHECK_THROWS_AS(engine.get<outside>(stop.get_token(), 0), Cancelled);
  check_invariants(engine);
  Log log{engine};
  CHECK(engine.get<outside>(0) == 3);
  const Calls ran = log.take();
  CHECK(std::count(ran.begin(), ran.end(), "outside(0)") == 0);
}

TEST_CASE("subscribers to a cycle that fails are told of it once") {
  Engine engine;
  engine.set<Bound>(1000);
  Keys told;
  const auto tell = [&](int now) { told.push_back(now); };
  const Subscription first = subscribe<counter>(engine, tell, 0);
  const Subscription second = subscribe<counter>(engine, tell, 1);
  CHECK_THROWS_AS(notify(engine), CycleError);
  CHECK(work(engine, [&] { notify(engine); }).runs == 0);
  engine.set<Bound>(9);
  notify(engine);
  CHECK(told == Keys{9, 9});
}

int impure(Query& q, int key) {
  return std::max({q.get<impure>(key), q.get<impure>(1 - key), key * q.service<int>()});
}

TEST_CASE("an audit names the member that reads behind the engine's back") {
  Engine engine;
  int hidden = 1;
  engine.provide(hidden);
  engine.get<impure>(0);
  CHECK(engine.audit().empty());
  hidden = 2;
  CHECK(engine.audit() == Calls{"impure(1)"});
  CHECK(engine.get<impure>(0) == 1);
}

}  // namespace
}  // namespace pleach::test
