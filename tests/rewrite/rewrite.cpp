// `rewrite` in both its forms, `replace`, `normalize` and `rewrite_top_down`.
#include "language.hpp"
#include "support/catch.hpp"
#include "support/small_stack.hpp"

#include <pleach/query/parallel.hpp>

#include <latch>
#include <random>
#include <unordered_set>

using namespace arithmetic;
using Catch::Matchers::ContainsSubstring;
using pleach::Ref;
using pleach::Rules;

namespace {

struct Known : pleach::Input<std::int64_t(std::string)> {};

Ref<> fold(const Ref<>& node) {
  const auto op = pleach::as<Binary>(node);
  if (!op || op->op != '+' || !pleach::is<Num>(op->lhs) || !pleach::is<Num>(op->rhs)) {
    return node;
  }
  return node.factory().make<Num>(
      (pleach::as<Num>(op->lhs)->value + pleach::as<Num>(op->rhs)->value) % 5);
}

// Puts in the variables that are known, times `scale`, and folds sums.
Ref<> inline_known(pleach::Query& q, const Ref<>& node, int scale) {
  const auto var = pleach::as<Var>(node);
  const std::int64_t* const known = var ? q.find<Known>(var->name) : nullptr;
  return known != nullptr ? q.make<Num>(*known * scale) : fold(node);
}

const Rules& algebra() {
  using namespace pattern;
  static const Rules rules{
      {"x + 0", either_order(add(x, num(0))), x},
      {"x * 1", either_order(mul(x, num(1))), x},
      {"x - x", sub(x, x), num(0)},
      {"distribute", mul(num(a), add(x, y)), add(mul(num(a), x), mul(num(a), y))},
      {"fold", fold}};
  return rules;
}

const Rules& looping(bool growing) {
  using namespace pattern;
  static const Rules undoing = algebra() + Rules{{"double", add(x, x), mul(x, num(2))},
                                                 {"undouble", mul(x, num(2)), add(x, x)}};
  static const Rules counting = [] {
    Rules endless{
        {"count", num(a), [](const auto& m) { return m.factory().template make<Num>(m[a] + 1); }}};
    endless.step_limit = 1000;
    return endless;
  }();
  return growing ? counting : undoing;
}

struct Body : pleach::Input<Expr()> {};

Ref<> expand(pleach::Query& q, const Ref<Call>& site) { return q.get<Body>() - site->arguments[0]; }

const Rules& inlining() {
  static const Rules rules = algebra() + pleach::Rule{"inline", expand};
  return rules;
}

// The first and last of forty variables wait for each other.
Ref<> inline_at_once(pleach::Query& q, const Ref<>& node) {
  if (const auto var = pleach::as<Var>(node); var && (var->name == "0" || var->name == "39")) {
    q.service<std::latch>().arrive_and_wait();
  }
  return inline_known(q, node, 1);
}

// The oracles: plain recursion over trees.
template <class Rule>
Ref<> naive_rewrite(const Ref<>& node, const Rule& rule) {
  return rule(map_children(node, [&](const Ref<>& child) { return naive_rewrite(child, rule); }));
}
Ref<> naive_normalize(const Ref<>& node) {
  return naive_rewrite(node, [](const Ref<>& given) {
    const Ref<> result = algebra()(given);
    return result == given ? given : naive_normalize(result);
  });
}

template <class Rule>
Ref<> naive_top_down(const Ref<>& node, const Rule& rule) {
  const Ref<> result = rule(node);
  return result != node
             ? naive_top_down(result, rule)
             : map_children(node, [&](const Ref<>& child) { return naive_top_down(child, rule); });
}

const pleach::Rule& rotation() {
  using namespace pattern;
  static const pleach::Rule rule{"rotate", add(add(x, y), z), add(x, add(y, z))};
  return rule;
}

Expr random_expr(Writer& w, std::mt19937& random) {
  std::vector<Expr> pool{w.u, w.v, w.w, w.num(0), w.num(1), w.num(2)};
  const auto any = [&] { return pool[random() % pool.size()]; };
  for (int i = 0; i != 10; ++i) {
    pool.emplace_back(w.nodes.make(Binary{"++*-"[random() % 4], any(), any()}));
  }
  return w.call("f", {pool.begin() + 10, pool.end()});
}

}  // namespace

TEST_CASE_METHOD(Writer, "a rule sees each distinct node once, after its children") {
  const Expr shared = num(1) + num(2);
  std::vector<Ref<>> seen;
  const Expr result = rewrite(shared * shared, [&](const Ref<>& node) {
    seen.push_back(node);
    return fold(node);
  });
  CHECK(result == num(3) * num(3));
  CHECK(seen == std::vector<Ref<>>{num(1), num(2), shared, result});
}

TEST_CASE_METHOD(Writer,
                 "a rewrite leaves its input as it was, and makes no node if nothing changes") {
  const Expr e = (u + num(1)) * (num(1) + num(2));
  const std::string text = pleach::to_text(e, 1000);
  const Expr folded = rewrite(e, fold);
  const std::size_t size = nodes.size();
  CHECK(rewrite(folded, fold) == folded);
  CHECK(nodes.size() == size);
  CHECK(pleach::to_text(e, 1000) == text);
}

TEST_CASE_METHOD(Writer, "a rule that takes a narrow handle sees only those nodes") {
  const auto next = [&](const Ref<Num>& n) { return num(n->value + 1); };
  CHECK(rewrite(u + num(1) * num(2), next) == u + num(2) * num(3));
}

TEST_CASE_METHOD(Writer, "replace goes by the identity of the original nodes") {
  CHECK(replace((u + v) * (u + v), u + v, w) == w * w);
  CHECK(replace(u + v, u, u * u) == u * u + v);
  CHECK(replace((u + v) + v, u + v, u) == u + v);
}

TEST_CASE_METHOD(Writer, "a binder keeps its variable unless the result is a variable too") {
  const Expr let = nodes.make<Let>(u, v, u + u);
  CHECK(replace(let, u, w) == nodes.make<Let>(w, v, w + w));
  CHECK(replace(let, u, num(1)) == nodes.make<Let>(u, v, num(1) + num(1)));

  // What it keeps has its own fields rewritten.
  const auto bounded = [&](const Expr& bound) { return nodes.make(Var{"u", bound}); };
  const Expr before = nodes.make<Let>(bounded(num(1) + num(1)), v, bounded(num(1) + num(1)));
  const Expr after = nodes.make<Let>(bounded(num(2)), v, num(7));
  const auto seven = [&](const Ref<>& node) {
    return node == bounded(num(2)) ? Ref<>{num(7)} : fold(node);
  };
  engine.set<Known>("u", 7);
  CHECK(rewrite(before, seven) == after);
  CHECK(pleach::rewrite<inline_known>(engine, before, 1) == after);
  CHECK(normalize(before, Rules{{"seven", seven}}) == after);

  const auto seven_first = [&](const Ref<>& node) {
    return node == bounded(num(1) + num(1)) ? Ref<>{num(7)} : fold(node);
  };
  CHECK(rewrite_top_down(before, seven_first) == after);
  CHECK(rewrite_top_down(let, [&](const Ref<Var>& var) { return var == u ? w : var; }) ==
        nodes.make<Let>(w, v, w + w));
}

TEST_CASE_METHOD(Writer, "a result that cannot stand in its place is an error that says where") {
  pleach::Factory other;
  const auto label = nodes.make<Label>(pleach::cast<Num>(num(1)));
  CHECK_THROWS_WITH(replace(label, num(1), u), ContainsSubstring("Label.number takes Num"));
  CHECK_THROWS_WITH(replace(u, u, num(1)), ContainsSubstring("its handle takes Var"));
  CHECK_THROWS_WITH(replace(u + v, u, nullptr), ContainsSubstring("null handle"));
  CHECK_THROWS_WITH(replace(u, u, other.make<Var>("u")), ContainsSubstring("another factory"));
}

TEST_CASE_METHOD(Writer, "two random draws stay two, and one stays one") {
  const auto draw = [&](const char* key, const Expr& limit) -> Expr {
    return nodes.make<Draw>(pleach::Identity{key}, limit);
  };
  const Expr limit = num(1) + num(2);
  CHECK(normalize(draw("1", limit) - draw("2", limit), algebra()) ==
        draw("1", num(3)) - draw("2", num(3)));
  CHECK(rewrite(draw("1", limit) * draw("1", limit), fold) ==
        draw("1", num(3)) * draw("1", num(3)));
}

TEST_CASE_METHOD(Writer, "random graphs under random edits rewrite as plain recursion does") {
  std::mt19937 random{1};
  std::map<std::string, std::int64_t> known;
  for (int round = 0; round != 400; ++round) {
    const std::string name(1, "uvw"[random() % 3]);
    if (random() % 2 == 0) {
      engine.set<Known>(name, known[name] = static_cast<std::int64_t>(random() % 3));
    } else {
      engine.erase<Known>(name);
      known.erase(name);
    }
    const int scale = 1 + round % 2;
    const auto plain = [&](const Ref<>& node) -> Ref<> {
      const auto var = pleach::as<Var>(node);
      return var && known.contains(var->name) ? Ref<>{num(known[var->name] * scale)} : fold(node);
    };
    const Expr e = random_expr(*this, random);
    REQUIRE(rewrite(e, plain) == naive_rewrite(e, plain));
    REQUIRE(pleach::rewrite<inline_known>(engine, e, scale) == naive_rewrite(e, plain));
    REQUIRE(normalize(e, algebra()) == naive_normalize(e));
    REQUIRE(pleach::normalize<algebra>(engine, e) == naive_normalize(e));
  }
}

TEST_CASE_METHOD(Writer, "after an edit the incremental forms work only along it") {
  const auto tree = [&](int edited) {
    return sum(0, 1024, [&](int i) {
      return call("f", {nodes.make<Var>(std::to_string(i == edited ? -1 : i))}) * num(1);
    });
  };
  // A leaf is three nodes, under ten sums.
  CHECK(runs_of([&] { pleach::rewrite<inline_known>(engine, tree(-1), 1); }) == 4096);
  CHECK(runs_of([&] { pleach::rewrite<inline_known>(engine, tree(700), 1); }) == 13);
  engine.set<Known>("5", 3);
  CHECK(runs_of([&] { pleach::rewrite<inline_known>(engine, tree(700), 1); }) == 13);

  pleach::normalize<algebra>(engine, tree(-1));
  CHECK(runs_of([&] { pleach::normalize<algebra>(engine, tree(700)); }) == 16);
}

TEST_CASE_METHOD(Writer, "threads share the children of a wide node") {
  const pleach::Threads threads{engine, 2};
  std::latch both{2};
  engine.provide(both);
  std::vector<Expr> arguments;
  for (int i = 0; i != 40; ++i) {
    arguments.emplace_back(nodes.make<Var>(std::to_string(i)));
  }
  const Expr wide = call("f", arguments);
  CHECK(pleach::rewrite<inline_at_once>(engine, wide) == wide);
  engine.set<Known>("7", 3);
  arguments[7] = num(3);
  CHECK(runs_of([&] {
          CHECK(pleach::rewrite<inline_at_once>(engine, wide) == call("f", arguments));
        }) == 2);
}

TEST_CASE_METHOD(Writer, "a body that many replacements share is normalized once") {
  constexpr int count = 500;
  engine.set<Body>(sum(0, count, [&](int i) {
    return nodes.make<Var>(std::to_string(i)) * Expr{nodes.make<Num>(1)};
  }));
  const Expr program = sum(0, count, [&](int i) { return call("f", {num(i)}); });
  CHECK(runs_of([&] { pleach::normalize<inlining>(engine, program); }) < 20 * count);
}

TEST_CASE_METHOD(Writer, "rules that loop are named, with or without an engine") {
  const Expr e = call("f", {(u + u) * num(1)});
  const auto names_both = ContainsSubstring(R"(the rules {"double", "undouble"} loop)");
  CHECK_THROWS_WITH(normalize(e, looping(false)), names_both);
  CHECK_THROWS_WITH(pleach::normalize<looping>(engine, e, false), names_both);
  CHECK_THROWS_AS(normalize(e, looping(true)), pleach::LimitError);
  CHECK_THROWS_WITH(pleach::normalize<looping>(engine, e, true),
                    ContainsSubstring(R"({"count"} loop)"));
  CHECK_THROWS_WITH(normalize(u, Rules{{"wrap", pattern::x, pattern::add(pattern::x, pattern::x)}}),
                    ContainsSubstring(R"({"wrap"} loop)"));
}

TEST_CASE_METHOD(Writer, "deep chains and doubling graphs are ordinary inputs") {
  pleach::test::on_small_stack([&] {
    Expr chain = u;
    for (int i = 0; i != 30'000; ++i) {
      chain = chain * num(1);
    }
    CHECK(normalize(chain, algebra()) == u);
    CHECK(pleach::normalize<algebra>(engine, chain) == u);
    CHECK(replace(replace(chain, u, v), v, u) == chain);
  });
  Expr doubling = u;
  for (int level = 0; level != 64; ++level) {
    doubling = doubling + doubling;
  }
  engine.set<Known>("u", 1);
  CHECK(pleach::rewrite<inline_known>(engine, doubling, 1) == num(1));
  CHECK(normalize(replace(doubling, u, num(1)), algebra()) == num(1));
}

TEST_CASE("a sum of rules keeps the step limit that was set") {
  const auto limited = [](std::size_t limit) {
    Rules rules;
    rules.step_limit = limit;
    return rules;
  };
  Rules rules = limited(10);
  rules += pleach::Rule{"inline", expand};
  rules += algebra();
  CHECK(rules.step_limit == 10);
  CHECK((algebra() + rules).step_limit == 10);
  CHECK((rules + limited(20)).step_limit == 20);
  CHECK((limited(5'000'000) + rules).step_limit == 5'000'000);
}

TEST_CASE_METHOD(Writer, "top-down, a rule sees each distinct node once, before its children") {
  const Expr shared = num(1) + num(2);
  std::vector<Ref<>> seen;
  const Expr result = rewrite_top_down((shared + u) * shared, [&](const Ref<>& node) {
    seen.push_back(node);
    return fold(node);
  });
  CHECK(result == (num(3) + u) * num(3));
  CHECK(seen == std::vector<Ref<>>{(shared + u) * shared, shared + u, shared, num(3), u});

  // A node is not looked at again once its children have changed.
  CHECK(rewrite_top_down(shared + num(1), fold) == num(3) + num(1));
  const auto down_to_zero = [&](const Ref<Num>& n) { return num(n->value / 2); };
  CHECK(rewrite_top_down(u + num(100), down_to_zero) == u + num(0));
}

TEST_CASE_METHOD(Writer, "random graphs are rewritten top-down as by plain recursion") {
  std::mt19937 random{2};
  const Rules rules = algebra() + rotation();
  int changed = 0;
  for (unsigned round = 0; round != pleach::test::scaled(400); ++round) {
    const Expr e = random_expr(*this, random);
    std::unordered_set<Ref<>> wanted;
    const Ref<> expected =
        naive_top_down(e, [&](const Ref<>& node) { return wanted.insert(node), rules(node); });
    std::size_t calls = 0;
    REQUIRE(rewrite_top_down(e, [&](const Ref<>& node) { return ++calls, rules(node); }) ==
            expected);
    REQUIRE(calls == wanted.size());
    REQUIRE(rewrite_top_down(e, rules) == expected);
    changed += expected != e && expected != rewrite(e, rules) ? 1 : 0;
  }
  CHECK(changed > 10);
}

TEST_CASE_METHOD(Writer, "a sum is reassociated top-down with two new nodes a term") {
  // The longer one takes more steps at its root than the usual limit.
  for (const std::int64_t terms : {3000U, pleach::test::scaled(1'000'100)}) {
    Expr left = num(terms) * u;
    for (std::int64_t i = 1; i != terms; ++i) {
      left = left + num(terms + i);
    }
    const std::size_t before = nodes.size();
    Expr result;
    pleach::test::on_small_stack([&] { result = rewrite_top_down(left, rotation()); });
    CHECK(nodes.size() - before == static_cast<std::size_t>(2 * (terms - 2)));

    Expr right = num(2 * terms - 1);
    for (std::int64_t i = terms - 1; --i != 0;) {
      right = num(terms + i) + right;
    }
    CHECK(result == num(terms) * u + right);
  }
}

TEST_CASE_METHOD(Writer, "a doubling graph is rewritten top-down with one call a node") {
  Expr sums = u;
  Expr products = u;
  for (int level = 0; level != 64; ++level) {
    sums = sums + sums;
    products = products * products;
  }
  int calls = 0;
  CHECK(rewrite_top_down(sums, [&](const Ref<Binary>& op) { return ++calls, op->lhs * op->rhs; }) ==
        products);
  CHECK(calls == 128);
}

TEST_CASE_METHOD(Writer, "top-down, rules that loop or only grow are an error that names them") {
  CHECK_THROWS_WITH(rewrite_top_down(call("f", {u + u}), looping(false)),
                    ContainsSubstring(R"(the rules {"double", "undouble"} loop)"));
  CHECK_THROWS_MATCHES(
      rewrite_top_down(u + num(1), looping(true)), pleach::LimitError,
      Catch::Matchers::Message(R"(the rules {"count"} loop: after 1012 steps they still change )"
                               "Num{line: 0, value: 1013}; give one a guard, or raise step_limit"));
  CHECK_THROWS_WITH(rewrite_top_down(u + v, [](const Ref<Var>& var) { return var * var; }),
                    ContainsSubstring(R"(the rules loop: they lead from Var{name: "u")"));

  // Each replacement is left alone, and holds the next node to replace.
  Rules deepening{{"deepen", [&](const Ref<Num>& n) { return num(n->value + 1) * u; }}};
  deepening.step_limit = 100;
  CHECK_THROWS_AS(rewrite_top_down(num(0), deepening), pleach::LimitError);
}

TEST_CASE_METHOD(Writer, "top-down, a result that cannot stand in its place is an error") {
  pleach::Factory other;
  const auto numbers_to = [](const Ref<>& root, const Ref<>& result) {
    return rewrite_top_down(root, [&](const Ref<Num>&) { return result; });
  };
  const auto one = pleach::cast<Num>(num(1));
  CHECK_THROWS_WITH(numbers_to(nodes.make<Label>(one), u),
                    ContainsSubstring("Label.number takes Num"));
  CHECK_THROWS_WITH(numbers_to(one, nullptr), ContainsSubstring("null handle"));
  CHECK_THROWS_WITH(numbers_to(one, other.make<Var>("u")), ContainsSubstring("another factory"));
  CHECK_THROWS_WITH(rewrite_top_down(one, [&](const Ref<>&) { return u; }),
                    ContainsSubstring("its handle takes Num"));
}
