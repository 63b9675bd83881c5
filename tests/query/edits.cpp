// What runs, and what does not, as inputs change.
#include "support.hpp"

#include <random>

namespace {

using Catch::Matchers::ContainsSubstring;
using pleach::Counters;
using pleach::Engine;
using pleach::Query;
using pleach::test::Calls;
using pleach::test::Log;
using pleach::test::work;

using Expr = pleach::Ref<struct Num, struct Var, struct Add>;
struct Num {
  double value;
};
struct Var {
  std::string name;
};
struct Add {
  Expr lhs, rhs;
};
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Add, lhs, rhs);

struct ValueOf : pleach::Input<double(std::string)> {};
struct Flag : pleach::Input<bool()> {};
struct Item : pleach::Input<int(int)> {};

double eval(Query& q, const Expr& e) {
  return pleach::match(
      e, [](const Num& n) { return n.value; }, [&](const Var& v) { return q.get<ValueOf>(v.name); },
      [&](const Add& a) { return q.get<eval>(a.lhs) + q.get<eval>(a.rhs); });
}

int item(Query& q, int index) { return q.get<Item>(index); }
int item_or_zero(Query& q, int index) {
  const int* const found = q.find<Item>(index);
  return found != nullptr ? *found : 0;
}
bool is_odd(Query& q) { return q.get<Item>(0) % 2 != 0; }
std::string parity(Query& q) { return q.get<is_odd>() ? "odd" : "even"; }
bool flag(Query& q) { return q.get<Flag>(); }
int choice(Query& q) { return q.get<flag>() ? q.get<item>(1) : q.get<item>(2); }
int plus(Query& q, int amount) { return q.get<item>(0) + amount; }

// Position 1 is the root of a tree whose leaves are the items 0 to `leaves` - 1.
int tree_sum(Query& q, int leaves, int position) {
  const int left = 2 * position;
  return left >= leaves ? q.get<Item>(left - leaves) + q.get<Item>(left + 1 - leaves)
                        : q.get<tree_sum>(leaves, left) + q.get<tree_sum>(leaves, left + 1);
}

TEST_CASE("an edit recomputes only the part of an expression that it reaches") {
  pleach::Factory nodes;
  const Expr x = nodes.make<Var>("x"), y = nodes.make<Var>("y");
  const Expr e = nodes.make<Add>(nodes.make<Add>(x, x), y);
  Engine engine{nodes};
  engine.set<ValueOf>("x", 3.0);
  engine.set<ValueOf>("y", 1.0);
  CHECK(engine.get<eval>(e) == 7);
  CHECK(engine.counters() == Counters{.hits = 1, .runs = 4});

  std::vector<Expr> ran;
  engine.observe(
      [&](const pleach::QueryCall& call) { ran.push_back(std::get<0>(*call.keys<eval>())); });
  engine.set<ValueOf>("y", 2.0);
  CHECK(work(engine, [&] { CHECK(engine.get<eval>(e) == 8); }) ==
        Counters{.hits = 2, .runs = 2, .rechecks = 1, .marks = 2});
  CHECK(ran == std::vector{y, e});
  CHECK(work(engine, [&] { CHECK(engine.get<eval>(e) == 8); }) == Counters{.hits = 1});
}

TEST_CASE("setting an equal value, or erasing what is not set, does nothing") {
  Engine engine;
  engine.set<Item>(0, 5);
  engine.get<plus>(1);
  engine.get<item_or_zero>(1);
  const std::size_t size = engine.size();

  engine.set<Item>(0, 5);
  engine.erase<Item>(1);
  engine.erase<Item>(2);
  CHECK(work(engine, [&] { CHECK(engine.get<plus>(1) + engine.get<item_or_zero>(1) == 6); }) ==
        Counters{.hits = 2});
  CHECK(engine.size() == size);
}

int over_input(Query& q, int index) { return q.get<Item>(0) + index; }
int over_cutoff(Query& q, int index) { return static_cast<int>(q.get<is_odd>()) + index; }

// Were each write to visit the stale readers, this would take 20,000,000,000 steps.
template <auto F>
void leave_readers_behind(pleach::World& world, int stride) {
  constexpr int readers = pleach::test::scaled(200'000);
  std::int64_t sum = 0;
  for (int index = 0; index != readers; ++index) {
    world.set<Item>(0, stride * index);
    sum += world.get<F>(index) - index;
  }
  const std::int64_t expected = stride == 2 ? 0 : std::int64_t{readers} * (readers - 1) / 2;
  CHECK(sum == expected);
  world.set<Item>(0, 1);
  CHECK(world.get<F>(readers / 2) == readers / 2 + 1);
}

TEST_CASE("a write costs no more for the readers that are already stale") {
  Engine engine;
  SECTION("of the input") { leave_readers_behind<over_input>(engine, 1); }
  SECTION("of a query that changes") { leave_readers_behind<plus>(engine, 1); }
  SECTION("of a query that stays equal, in a scenario") {
    pleach::Scenario scenario = engine.scenario();
    leave_readers_behind<over_cutoff>(scenario, 2);
  }
}

TEST_CASE("getting an input that is not set throws, and names it") {
  Engine engine;
  CHECK_THROWS_AS(engine.get<item>(4), pleach::MissingInput);
  CHECK_THROWS_WITH(engine.get<item>(4), ContainsSubstring("Item(4) is not set"));
  CHECK_THROWS_WITH(engine.get<plus>(1), ContainsSubstring("in the query item(0)"));
  CHECK_THROWS_WITH(engine.get<ValueOf>("x"), ContainsSubstring("ValueOf(\"x\") is not set"));
  engine.set<Item>(4, 1);
  CHECK(engine.get<item>(4) == 1);
  CHECK(engine.get<Item>(4) == 1);
  engine.erase<Item>(4);
  CHECK_THROWS_AS(engine.get<item>(4), pleach::MissingInput);
}

TEST_CASE("find tracks that an input is absent") {
  Engine engine;
  CHECK(engine.get<item_or_zero>(0) == 0);
  engine.set<Item>(0, 9);
  CHECK(engine.get<item_or_zero>(0) == 9);
  engine.erase<Item>(0);
  CHECK(engine.get<item_or_zero>(0) == 0);
  CHECK(engine.counters().runs == 3);
}

TEST_CASE("a query whose value comes out equal stops the change") {
  Engine engine;
  engine.set<Item>(0, 1);
  engine.get<parity>();
  Log log{engine};
  engine.set<Item>(0, 3);
  CHECK(engine.get<parity>() == "odd");
  CHECK(log.take() == Calls{"is_odd()"});
  engine.set<Item>(0, 4);
  CHECK(engine.get<parity>() == "even");
  CHECK(log.take() == Calls{"is_odd()", "parity()"});
}

struct Picks : pleach::Input<std::vector<int>(int)> {};

// An item that is picked by an odd number is read through a query with the same key.
int picked_sum(Query& q, int list) {
  int sum = 0;
  for (const int pick : q.get<Picks>(list)) {
    sum += pick % 2 == 0 ? q.get<Item>(pick / 2) : 2 * q.get<item>(pick / 2);
  }
  return sum;
}

TEST_CASE("long lists of reads that overlap, and change in place, run just when they should") {
  constexpr int items = 40;
  std::mt19937 random{5};
  const auto below = [&](int bound) { return static_cast<int>(random() % unsigned(bound)); };
  std::vector<int> values(items, 0);
  std::array<std::vector<int>, 3> lists;
  Engine engine;
  for (int index = 0; index != items; ++index) {
    engine.set<Item>(index, 0);
  }
  for (int list = 0; list != 3; ++list) {
    engine.set<Picks>(list, lists[list] = std::vector<int>(20, list));
  }
  for (int round = 1; round != 1000; ++round) {
    const int changed = below(3);
    lists[changed][below(20)] = below(2 * items);
    engine.set<Picks>(changed, lists[changed]);
    for (int list = 0; list != 3; ++list) {
      engine.get<picked_sum>(list);
    }
    {
      pleach::Scenario scenario = engine.scenario();
      scenario.set<Picks>(below(3), lists[changed]);
      scenario.get<picked_sum>(below(3));
    }
    const int index = below(items);
    engine.set<Item>(index, values[index] = round);
    for (int list = 0; list != 3; ++list) {
      int sum = 0;
      bool is_reached = false;
      for (const int pick : lists[list]) {
        sum += (1 + pick % 2) * values[pick / 2];
        is_reached = is_reached || pick / 2 == index;
      }
      const Counters done = work(engine, [&] { REQUIRE(engine.get<picked_sum>(list) == sum); });
      REQUIRE((done.runs != 0) == is_reached);
    }
  }
}

TEST_CASE("a branch that is no longer taken is neither run nor depended on") {
  Engine engine;
  engine.set<Flag>(true);
  engine.set<Item>(1, 10);
  engine.set<Item>(2, 20);
  CHECK(engine.get<choice>() == 10);

  Log log{engine};
  engine.erase<Item>(1);  // The old branch would now throw.
  engine.set<Flag>(false);
  CHECK(engine.get<choice>() == 20);
  CHECK(log.take() == Calls{"flag()", "choice()", "item(2)"});

  engine.set<Item>(1, 11);
  CHECK(engine.get<item>(1) == 11);
  engine.set<Item>(1, 12);
  CHECK(work(engine, [&] { CHECK(engine.get<choice>() == 20); }) ==
        Counters{.hits = 1, .marks = 1});
}

TEST_CASE("a write runs nothing until its result is asked for") {
  Engine engine;
  engine.set<Item>(0, 1);
  engine.get<plus>(1);
  engine.get<plus>(2);
  Log log{engine};
  CHECK(work(engine, [&] { engine.set<Item>(0, 2); }) == Counters{});
  CHECK(engine.get<plus>(2) == 4);
  CHECK(log.take() == Calls{"item(0)", "plus(2)"});
}

TEST_CASE("an input that goes 0, 1, 0 unread re-runs its readers and nothing beyond") {
  Engine engine;
  engine.set<Item>(0, 0);
  engine.get<plus>(1);
  Log log{engine};
  engine.set<Item>(0, 1);
  engine.set<Item>(0, 0);
  CHECK(engine.get<plus>(1) == 1);
  CHECK(log.take() == Calls{"item(0)"});
}

TEST_CASE("a value that is seen to go 0, 1, 0 leaves no reader stale, in either order") {
  const bool watcher_first = GENERATE(true, false);
  Engine engine;
  engine.set<Item>(0, 0);
  engine.get<plus>(10);
  engine.get<plus>(20);
  engine.set<Item>(0, 1);
  CHECK(engine.get<plus>(10) == 11);
  engine.set<Item>(0, 0);

  Log log{engine};
  for (const int amount : watcher_first ? std::array{10, 20} : std::array{20, 10}) {
    CHECK(engine.get<plus>(amount) == amount);
  }
  CHECK(log.take() == (watcher_first ? Calls{"item(0)", "plus(10)", "plus(20)"}
                                     : Calls{"plus(20)", "item(0)", "plus(10)"}));
}

TEST_CASE("a doubling graph 64 deep runs each node once") {
  Engine engine;
  Expr e = engine.factory().make<Var>("x");
  for (int level = 0; level != 64; ++level) {
    e = engine.factory().make<Add>(e, e);
  }
  for (const double x : {1.0, 2.0}) {
    engine.set<ValueOf>("x", x);
    CHECK(work(engine, [&] { CHECK(engine.get<eval>(e) == x * 0x1p64); }).runs == 65);
  }
}

TEST_CASE("one edit among a million inputs visits only the path to the root") {
  constexpr int levels = pleach::test::is_sanitized ? 17 : 20, leaves = 1 << levels;
  Engine engine;
  for (int i = 0; i != leaves; ++i) {
    engine.set<Item>(i, 1);
  }
  CHECK(engine.get<tree_sum>(leaves, 1) == leaves);
  engine.set<Item>(123'456, 8);
  CHECK(
      work(engine, [&] { CHECK(engine.get<tree_sum>(leaves, 1) == leaves + 7); }) ==
      Counters{.hits = 2 * (levels - 1), .runs = levels, .rechecks = levels - 1, .marks = levels});
}

constexpr int many = 100'000;

int gated(Query& q, int index) { return q.get<Flag>() ? q.get<Item>(0) : index % 2; }
int all_gated(Query& q) {
  int sum = 0;
  for (int i = 0; i != many; ++i) {
    sum += q.get<gated>(i);
  }
  return sum;
}

TEST_CASE("an input with many readers and a query with many reads cost a visit for each") {
  Engine engine;
  engine.set<Flag>(true);
  engine.set<Item>(0, 1);
  CHECK(engine.get<all_gated>() == many);

  const Counters each_once{.hits = 1, .runs = many + 1, .rechecks = 1, .marks = many + 1};
  engine.set<Item>(0, 2);
  CHECK(work(engine, [&] { CHECK(engine.get<all_gated>() == 2 * many); }) == each_once);
  engine.set<Flag>(false);
  CHECK(work(engine, [&] { CHECK(engine.get<all_gated>() == many / 2); }) == each_once);
  engine.set<Item>(0, 3);
  CHECK(work(engine, [&] { engine.get<all_gated>(); }) == Counters{.hits = 1});
}

std::string label(Query&, int index) { return std::string(40, 'x') + std::to_string(index); }
bool references_last(Query& q) {
  const std::string& first = q.get<label>(0);
  const int& input = q.get<Item>(0);
  for (int i = 1; i != 5000; ++i) {
    q.get<label>(i);
    q.find<Item>(i);
  }
  return &first == &q.get<label>(0) && first.ends_with("x0") && &input == q.find<Item>(0);
}

TEST_CASE("a reference from q.get lasts while its caller runs") {
  Engine engine;
  engine.set<Item>(0, 1);
  CHECK(engine.get<references_last>());
  STATIC_REQUIRE(std::is_same_v<decltype(engine.get<label>(0)), std::string>);
}

struct Root : pleach::Input<Expr()> {};
Expr doubled(Query& q) {
  const Expr& root = q.get<Root>();
  return q.make(Add{.lhs = q.make<Add>(root, root), .rhs = q.factory().make<Num>(0.0)});
}

TEST_CASE("an engine keeps its keys and values alive, until it is destroyed") {
  pleach::Factory nodes;
  {
    Engine engine{nodes};
    engine.set<Root>(nodes.make<Num>(2.0));
    engine.get<doubled>();
    engine.get<eval>(nodes.make<Num>(5.0));
    nodes.collect();
    CHECK(nodes.size() == 5);
    CHECK(work(engine, [&] { CHECK(engine.get<eval>(nodes.make<Num>(5.0)) == 5); }).runs == 0);
    CHECK(engine.get<eval>(engine.get<doubled>()) == 4);
  }
  nodes.collect();
  CHECK(nodes.size() == 0);
}

TEST_CASE("a node that takes a freed node's place finds no old result") {
  pleach::Factory nodes;
  Engine engine{nodes};
  std::mt19937 random{1};
  for (int round = 0; round != 200; ++round) {
    const double x = static_cast<double>(random() % 10);
    engine.set<ValueOf>("x", x);
    Expr e = nodes.make<Var>("x");
    double expected = x;
    for (int step = 0; step != 8; ++step) {
      const double number = static_cast<double>(random() % 1000);
      e = nodes.make<Add>(e, nodes.make<Num>(number));
      expected += number;
      if (random() % 4 == 0) {
        REQUIRE(engine.get<eval>(e) == expected);
      }
    }
    nodes.collect();
  }
}

struct Logger {
  virtual ~Logger() = default;
  virtual void write(int line) = 0;
};
struct Lines : Logger {
  void write(int line) override { lines.push_back(line); }
  std::vector<int> lines;
};
int logged(Query& q, int index) {
  q.service<Logger>().write(index);
  return index;
}
std::size_t lines_so_far(Query& q) { return q.service<const Lines>().lines.size(); }
std::size_t lines_cleared(Query& q) { return std::exchange(q.service<Lines>().lines, {}).size(); }

TEST_CASE("a service is found by its type, and using or replacing it is not tracked") {
  Engine engine;
  CHECK_THROWS_WITH(engine.get<logged>(1),
                    ContainsSubstring("Logger") && ContainsSubstring("provide"));
  Lines first, second;
  engine.provide<Logger>(first);
  engine.get<logged>(1);
  engine.provide<Logger>(second);
  engine.get<logged>(1);
  engine.get<logged>(2);
  CHECK(first.lines == std::vector{1});
  CHECK(second.lines == std::vector{2});
}

TEST_CASE("a service provided as const can only be read") {
  Engine engine;
  const Lines lines;
  engine.provide(lines);
  CHECK(engine.get<lines_so_far>() == 0);
  CHECK_THROWS_WITH(engine.get<lines_cleared>(), ContainsSubstring("no mutable Lines"));
}

TEST_CASE("an observer sees the name and keys of each run, until it is removed") {
  Engine engine;
  int calls = 0;
  engine.observe([&](const pleach::QueryCall& call) {
    ++calls;
    CHECK(call.name() == "item_or_zero");
    CHECK(call.text() == "item_or_zero(7)");
    CHECK(call.text(8).size() <= 8);
    CHECK(*call.keys<item_or_zero>() == std::tuple{7});
    CHECK(call.keys<item>() == nullptr);
  });
  engine.get<item_or_zero>(7);
  engine.observe({});
  engine.get<item_or_zero>(8);
  CHECK(calls == 1);
}

}  // namespace

TEST_CASE("asking an engine for an input that is not set leaves nothing behind") {
  struct Weight : pleach::Input<double(std::string)> {};
  pleach::Engine engine;
  CHECK_THROWS_WITH(engine.get<Weight>("tare"),
                    Catch::Matchers::ContainsSubstring("Weight(\"tare\") is not set"));
  CHECK(engine.size() == 0);
}
