// Patterns, rules, and sets of rules.
#include "language.hpp"
#include "support/catch.hpp"

#include <random>

using namespace arithmetic;
using namespace arithmetic::pattern;
using pleach::Ref;
using pleach::Rule;
using pleach::Rules;

TEST_CASE_METHOD(Writer, "a result is built from captures, and ignored fields play no part") {
  const Rule rule{"x * 2", mul(x, pattern::num(2)), add(x, x)};
  CHECK(rule.name() == "x * 2");
  CHECK(rule(u * nodes.make<Num>(2, 99)) == u + u);
  CHECK(rule(u * num(3)) == u * num(3));
  CHECK(rule(u + num(2)) == u + num(2));
  CHECK(rule(u) == u);
}

TEST_CASE_METHOD(Writer, "a capture that is used twice must match the same both times") {
  const Rule nodes_twice{"x - x", sub(x, x), pattern::num(0)};
  CHECK(nodes_twice((u + v) - (u + v)) == num(0));
  CHECK(nodes_twice(u - v) == u - v);

  const Rule fields_twice{"a - a", sub(pattern::num(a), pattern::num(a)), pattern::num(0)};
  CHECK(fields_twice(num(4) - nodes.make<Num>(4, 99)) == num(0));
  CHECK(fields_twice(num(4) - num(5)) == num(4) - num(5));
}

TEST_CASE_METHOD(Writer, "a capture takes only nodes of its type, and may name a pattern") {
  constexpr Capture<"name", Ref<Var>> name;
  const Rule rule{"name", add(name, x(mul(any, any))), [=](const auto& m) {
                    return m.factory().make(Call{m[name]->name, {m[x]}});
                  }};
  CHECK(rule(u + v * w) == call("u", {v * w}));
  CHECK(rule(num(1) + v * w) == num(1) + v * w);
  CHECK(rule(u + v) == u + v);
}

TEST_CASE_METHOD(Writer, "operands match in either order, whatever an earlier choice was") {
  const Rule factor{"factor", add(either_order(mul(x, y)), either_order(mul(x, z))),
                    mul(x, add(y, z))};
  for (const Expr& left : {u * v, v * u}) {
    for (const Expr& right : {u * w, w * u}) {
      CHECK(factor(left + right) == u * (v + w));
    }
  }
  CHECK(factor(u * u + v * w) == u * u + v * w);
}

TEST_CASE_METHOD(Writer, "a guard or a result that declines makes the match try its other order") {
  const auto pair = either_order(add(pattern::num(a), pattern::num(b)));
  const Rule guarded{"larger", when(pair, [](auto& m) { return m[a] > m[b]; }), pattern::num(a)};
  const Rule declining{"larger", pair,
                       [&](const auto& m) { return m[a] > m[b] ? num(m[a]) : nullptr; }};
  for (const Rule& rule : {guarded, declining}) {
    CHECK(rule(num(1) + num(2)) == num(2));
    CHECK(rule(num(2) + num(1)) == num(2));
    CHECK(rule(num(2) + num(2)) == num(2) + num(2));
  }
}

TEST_CASE_METHOD(Writer, "a list matches a vector of just that length") {
  const Rule rule{"max", node<Call>("max", either_order(list(x, pattern::num(0)))),
                  node<Call>("relu", list(x))};
  CHECK(rule(call("max", {u, num(0)})) == call("relu", {u}));
  CHECK(rule(call("max", {num(0), u})) == call("relu", {u}));
  CHECK(rule(call("max", {u, num(0), v})) == call("max", {u, num(0), v}));
  CHECK(rule(call("min", {u, num(0)})) == call("min", {u, num(0)}));
}

namespace {

struct IsZero : pleach::Input<bool(Expr)> {};

Ref<> zero_if_known(pleach::Query& q, const Ref<Var>& var) {
  return q.find<IsZero>(var) != nullptr ? Ref<>{q.make<Num>(0)} : var;
}

const Rules& informed_by_hand() {
  static const Rules rules = Rules{} + Rule{"zero", zero_if_known};
  return rules;
}

const Rules& informed() {
  const auto zero = [](const auto& m) { return m.query().template find<IsZero>(m[y]) != nullptr; };
  static const Rules rules{{"x + zero", when(add(x, y), zero), x}};
  return rules;
}

}  // namespace

TEST_CASE_METHOD(Writer, "a guard may read the engine, and then depends on what it read") {
  CHECK(pleach::normalize<informed>(engine, (u + v) * w) == (u + v) * w);
  engine.set<IsZero>(v, true);
  CHECK(pleach::normalize<informed>(engine, (u + v) * w) == u * w);
  CHECK(pleach::normalize<informed_by_hand>(engine, u + v) == u + num(0));
  CHECK_THROWS_WITH(informed()(u + v), Catch::Matchers::ContainsSubstring("needs an engine"));
}

TEST_CASE_METHOD(Writer, "a set tries only the rules for a node's type and operator") {
  int tried = 0;
  const auto counted = when(x, [&](const auto&) { return ++tried, false; });
  Rules rules{{"keyed on an operand", node<Binary>(num(9), any, x), x}};
  for (const char op : {'+', '-', '*'}) {
    rules += Rules{{"binary", node<Binary>(counted, op, any), x}};
  }
  rules += Rules{{"by hand", [&](const Ref<Call>& node) { return ++tried, node; }}};
  CHECK(rules.size() == 5);
  rules(u * v);
  CHECK(tried == 1);
  rules(binary(u, '/', v));
  rules(u);
  CHECK(tried == 1);
}

TEST_CASE_METHOD(Writer, "a random set gives what its first rule that applies would give") {
  std::mt19937 random{1};
  const auto op = [&] { return "+-*"[random() % 3]; };
  const auto leaf = [&] { return std::array<Expr, 3>{u, v, num(1)}[random() % 3]; };
  for (int round = 0; round != 300; ++round) {
    std::vector<Rule> list;
    Rules set;
    for (std::int64_t i = 100; i != 106; ++i) {
      const auto mark = pattern::num(i);
      const std::array<Rule, 6> kinds{
          Rule{"operator", node<Binary>(any, op(), any), mark},
          Rule{"operand", node<Binary>(leaf(), any, any), mark},
          Rule{"either", either_order(node<Binary>(leaf(), op(), any)), mark},
          Rule{"same", node<Binary>(x, any, x), mark},
          Rule{"variable", node<Var>("u", any), mark},
          Rule{"anything", when(x, [wanted = leaf()](const auto& m) { return m[x] == wanted; }),
               mark}};
      list.push_back(kinds[random() % kinds.size()]);
      set += Rules{list.back()};
    }
    for (int i = 0; i != 10; ++i) {
      const Expr e = i < 2 ? leaf() : Expr{nodes.make(Binary{op(), leaf(), leaf()})};
      const auto first =
          std::find_if(list.begin(), list.end(), [&](const Rule& rule) { return rule(e) != e; });
      REQUIRE(set(e) == (first != list.end() ? (*first)(e) : Ref<>{e}));
    }
  }
}

TEST_CASE("a number that its field cannot hold is refused, not cut down to another") {
  CHECK_THROWS_WITH(node<Binary>(any, 300, any), Catch::Matchers::ContainsSubstring("300"));
}

TEST_CASE_METHOD(Writer, "rest captures the end of a list, and a result splices it back") {
  const Rule drop{"drop", node<Call>("f", either_order(list(x, pattern::num(0), rest(others)))),
                  node<Call>("g", list(x, x, rest(others)))};
  CHECK(drop(call("f", {u, num(0), v, w})) == call("g", {u, u, v, w}));
  CHECK(drop(call("f", {num(0), u})) == call("g", {u, u}));
  CHECK(drop(call("f", {u, v, num(0)})) == call("f", {u, v, num(0)}));
  CHECK(drop(call("f", {num(0)})) == call("f", {num(0)}));

  const Rule first{"first", node<Call>(any, list(x, rest(any))), x};
  CHECK(first(call("f", {v, u, w})) == v);
  CHECK(first(call("f", {})) == call("f", {}));
}

TEST_CASE_METHOD(Writer, "a bag backs up when a later part fails, and its rest keeps its order") {
  const Rule cancel{"cancel", node<Call>("sum", bag(x, sub(any, x), rest(others))),
                    node<Call>("sum", bag(rest(others)))};
  CHECK(cancel(call("sum", {w, u - v, num(1), v, u})) == call("sum", {w, num(1), u}));
  CHECK(cancel(call("sum", {w, u - v, u})) == call("sum", {w, u - v, u}));

  // The second call has just what is left of the first.
  const Rule extra{
      "extra", sub(node<Call>(any, bag(x, rest(others))), node<Call>(any, list(rest(others)))), x};
  CHECK(extra(call("f", {u, v, w}) - call("f", {u, w})) == v);
  CHECK(extra(call("f", {u, v, w}) - call("f", {w, u})) ==
        call("f", {u, v, w}) - call("f", {w, u}));

  const Rule whole{"whole", node<Call>(any, bag(pattern::num(a), x, x)), x};
  CHECK(whole(call("f", {u, num(1), u})) == u);
  CHECK(whole(call("f", {u, num(1), v})) == call("f", {u, num(1), v}));
  CHECK(whole(call("f", {u, num(1), u, u})) == call("f", {u, num(1), u, u}));
}

TEST_CASE_METHOD(Writer, "a random bag is tried in each way that loops would try, in their order") {
  using Tries = std::vector<std::vector<Expr>>;
  Tries tried;
  std::size_t accepted = 0;
  const auto log = [&](const auto& m) {
    tried.push_back({m[x], num(m[a]), m[y]});
    tried.back().insert(tried.back().end(), m[others].begin(), m[others].end());
    return tried.size() == accepted;
  };
  const Rule rule{"log", when(node<Call>("f", bag(x, pattern::num(a), y, rest(others))), log),
                  node<Call>("g", list(x, pattern::num(a), y, rest(others)))};
  std::mt19937 random{3};
  for (unsigned round = 0; round != pleach::test::scaled(300); ++round) {
    std::vector<Expr> elements(random() % 8);
    for (Expr& element : elements) {
      element = std::array<Expr, 6>{u, v, w, num(0), num(1), num(2)}[random() % 6];
    }
    Tries expected;
    const std::size_t size = elements.size();
    for (std::size_t way = 0; way != size * size * size; ++way) {
      const std::size_t i = way / size / size, j = way / size % size, k = way % size;
      if (i != j && j != k && i != k && pleach::is<Num>(elements[j])) {
        expected.push_back({elements[i], elements[j], elements[k]});
        for (std::size_t at = 0; at != size; ++at) {
          at != i&& at != j&& at != k ? expected.back().push_back(elements[at]) : void();
        }
      }
    }
    accepted = 1 + random() % (2 * expected.size() + 1);
    const bool matches = accepted <= expected.size();
    expected.resize(std::min(accepted, expected.size()));
    tried.clear();
    REQUIRE(rule(call("f", elements)) ==
            (matches ? call("g", expected.back()) : call("f", elements)));
    REQUIRE(tried == expected);
  }
}

namespace {

std::size_t copies = 0;

struct Counted {
  int value = 0;

  Counted(int number) : value{number} {}
  Counted(const Counted& other) : value{other.value} { ++copies; }
  Counted& operator=(const Counted& other) { return ++copies, value = other.value, *this; }
};
PLEACH_FIELDS(Counted, value);

struct Row {
  std::vector<Counted> cells;
  std::array<int, 3> sizes;
};
PLEACH_FIELDS(Row, cells, sizes);

}  // namespace

TEST_CASE_METHOD(Writer,
                 "bags take plain values and arrays, and do not copy the rest for each try") {
  constexpr Capture<"cells", std::vector<Counted>> cells;
  constexpr Capture<"sizes", std::vector<int>> sizes;
  constexpr std::size_t count = 100;
  const Ref<> row = nodes.make(Row{std::vector<Counted>(count, 7), {4, 1, 5}});
  std::size_t tries = 0;
  const Rule rule{"never", node<Row>(bag(any, any, rest(cells)), bag(1, rest(sizes))),
                  [&](const auto& m) {
                    tries += m[cells].size() == count - 2 && m[sizes] == std::vector{4, 5} ? 1 : 0;
                    return Ref<>{};
                  }};
  copies = 0;
  CHECK(rule(row) == row);
  CHECK(tries == count * (count - 1));
  CHECK(copies < 4 * tries);
}
