// Rules in an e-graph: what they match, what that proves, and how they are stopped.
#include "language.hpp"

#include <unordered_set>

namespace ring {
namespace {

using Catch::Matchers::ContainsSubstring;
using pleach::Ref;
using Limit = pleach::Saturation::Limit;
using namespace pleach::patterns;

unsigned compute(char sign, unsigned lhs, unsigned rhs) {
  return sign == '+' ? lhs + rhs : sign == '-' ? lhs - rhs : lhs * rhs;
}

unsigned evaluate(const Expr& term, unsigned seed) {
  return pleach::match(
      term, [](const Num& n) { return n.value; },
      [&](const Var& v) { return (seed + v.name[0]) * (seed ^ v.name[0] * 2654435761U); },
      [&](const Bin& n) { return compute(n.op, evaluate(n.lhs, seed), evaluate(n.rhs, seed)); },
      [](const Expr&) -> unsigned { throw std::logic_error{"it has no value"}; });
}

constexpr Capture<"sign", char> sign;

// None makes a term larger, so a term has finitely many forms.
std::vector<pleach::Rule> shrinking() {
  return {commute('+'),
          commute('*'),
          associate('+'),
          associate('*'),
          unit('+', 0),
          unit('*', 1),
          cancel(),
          {"factor", op('+', op('*', a, b), op('*', a, c)), op('*', a, op('+', b, c))},
          {"undo", when(op('-', op('+', a, b), c), [](const auto& m) { return m[b] == m[c]; }), a},
          {"fold", node<Bin>(sign, number(i), number(j)),
           [](const auto& m) { return m.factory().make(Num{compute(m[sign], m[i], m[j])}); }}};
}

// All that one rule makes of a term in one step, anywhere.
void add_neighbours(const Expr& term, const pleach::Rule& rule, std::vector<Expr>& found) {
  found.push_back(pleach::cast<Expr>(rule(term)));
  if (const auto n = pleach::as<Bin>(term)) {
    std::vector<Expr> left, right;
    add_neighbours(n->lhs, rule, left);
    add_neighbours(n->rhs, rule, right);
    for (const Expr& lhs : left) found.push_back(bin(n->op, lhs, n->rhs));
    for (const Expr& rhs : right) found.push_back(bin(n->op, n->lhs, rhs));
  }
}

std::unordered_set<Expr> forms_of(const Expr& term, const std::vector<pleach::Rule>& rules) {
  std::unordered_set<Expr> forms;
  for (std::vector<Expr> waiting{term}; !waiting.empty();) {
    const Expr next = waiting.back();
    waiting.pop_back();
    if (forms.insert(next).second) {
      for (const pleach::Rule& rule : rules) add_neighbours(next, rule, waiting);
    }
  }
  return forms;
}

void replay(const std::vector<pleach::ProofStep>& steps, const std::vector<pleach::Rule>& rules) {
  for (std::size_t k = 1; k != steps.size(); ++k) {
    const pleach::ProofStep& step = steps[k];
    const Ref<> from = step.is_backwards ? step.term : steps[k - 1].term;
    const Ref<> to = step.is_backwards ? steps[k - 1].term : step.term;
    REQUIRE(from != to);
    REQUIRE(std::any_of(rules.begin(), rules.end(), [&](const pleach::Rule& rule) {
      return rule.name() == step.rule &&
             pleach::replace_at(from, step.at, rule(pleach::at(from, step.at))) == to;
    }));
  }
}

TEST_CASE_METHOD(World, "a saturated class has every form that a search finds, and explains each") {
  const std::vector<pleach::Rule> rules = shrinking();
  int saturated = 0;
  const int trials = pleach::test::scaled(150);
  for (int trial = 0; trial != trials; ++trial) {
    const Expr term = random_term(3 + trial % 3);
    CAPTURE(trial, term);
    pleach::EGraph quick{nodes}, proved{nodes, {.explanations = true}};
    const pleach::EClass root = quick.add(term);
    proved.add(term);
    const pleach::Saturation end =
        quick.saturate(pleach::Rules{rules}, {.max_rounds = 8, .max_nodes = 2000});
    const Expr best = quick.extract<Expr>(root);
    REQUIRE(evaluate(best, trial) == evaluate(term, trial));
    if (!end.saturated) continue;
    ++saturated;

    // That one tries every match in every round, on real terms.
    REQUIRE(proved.saturate(pleach::Rules{rules}).saturated);
    REQUIRE(proved.node_count() == quick.node_count());
    REQUIRE(proved.class_count() == quick.class_count());
    for (const Expr& form : forms_of(term, rules)) {
      REQUIRE(quick.equal(form, root));
      REQUIRE(tree_size(best) <= tree_size(form));
      const std::vector<pleach::ProofStep> steps = proved.explain(term, form);
      REQUIRE(steps.front().term == term);
      REQUIRE(steps.back().term == form);
      replay(steps, rules);
    }
  }
  CHECK(saturated > trials / 2);
}

TEST_CASE_METHOD(World, "what is extracted from a graph that never saturates has the same value") {
  const pleach::Rules rules =
      pleach::Rules{shrinking()} +
      pleach::Rule{"spread", op('*', a, op('+', b, c)), op('+', op('*', a, b), op('*', a, c))};
  for (int trial = 0; trial != pleach::test::scaled(60); ++trial) {
    const Expr term = random_term(12);
    const auto fickle = [trial](const Ref<>& node, std::span<const double> children) {
      const auto n = pleach::as<Bin>(node);
      return std::accumulate(children.begin(), children.end(), n ? (n->op + trial) % 4 : 1.0);
    };
    std::array<Expr, 2> found;
    for (Expr& best : found) {
      pleach::EGraph grown{nodes};
      grown.add(term);
      grown.saturate(rules, {.max_nodes = 600});
      best = grown.extract<Expr>(term, fickle);
      REQUIRE(evaluate(best, trial) == evaluate(term, trial));
      REQUIRE(evaluate(grown.extract_shared<Expr>({term}, fickle)[0], trial) ==
              evaluate(term, trial));
      nodes.collect();
    }
    REQUIRE(found[0] == found[1]);
  }
}

TEST_CASE_METHOD(World, "a sum of n names has every grouping and order") {
  std::size_t twos = 1, threes = 1;
  for (int n = 1; n <= (pleach::test::is_sanitized ? 7 : 10); ++n) {
    pleach::EGraph sums{nodes};
    sums.add(sum_of(n));
    twos *= 2;
    threes *= 3;
    CAPTURE(n);
    REQUIRE(sums.saturate({commute('+'), associate('+')}).saturated);
    CHECK(sums.class_count() == twos - 1);
    CHECK(sums.node_count() - n == threes + 1 - 2 * twos);
  }
}

TEST_CASE_METHOD(World, "a match is applied once, and not again in each round") {
  Expr chain = x;
  for (unsigned k = 0; k != 50; ++k) chain = call("f", {chain});
  graph.add(y * z - call("g", {chain}));
  const auto of = [](const char* name, auto argument) { return node<Call>(name, list(argument)); };
  const pleach::Saturation end = graph.saturate(
      {commute('*'), {"sink", of("g", of("f", a)), of("f", of("g", a))}}, {.max_rounds = 60});
  CHECK(end.saturated);
  CHECK(end.rounds == 51);
  CHECK(end.rules[0].matches == 2);
  CHECK(end.rules[1].matches == 50);
  CHECK(end.rules[1].nodes_added == 100);
}

TEST_CASE_METHOD(World, "each kind of pattern looks through classes") {
  const auto proves = [&](const pleach::Rule& rule, const Expr& from, const Expr& to) {
    graph.add(from);
    REQUIRE_FALSE(graph.equal(from, to));
    REQUIRE(graph.saturate({rule}).saturated);
    return graph.equal(from, to);
  };
  graph.merge(x, num(7));
  graph.merge(y, z * z);

  SECTION("either order, both of which apply") {
    CHECK(
        proves({"", either_order(op('+', a, b)), node<Call>("f", list(a))}, x + z, call("f", {x})));
    CHECK(graph.equal(x + z, call("f", {z})));
  }
  SECTION("a capture of a narrow type, which a later merge lets match") {
    constexpr Capture<"n", Ref<Num>> n;
    constexpr Capture<"anything"> anything;
    const pleach::Rule rule{"", op('-', anything, n), node<Call>("less", list(anything, n))};
    CHECK(proves(rule, z - x, call("less", {z, num(7)})));
    graph.add(z - (z + num(0)));
    graph.add(z - z);
    graph.saturate({rule, unit('+', 0), {"", op('+', a, number(0U)), number(3U)}});
    CHECK(graph.equal(z - z, call("less", {z, num(3)})));
  }
  SECTION("a function sees the smallest term, or the one that a pattern has matched") {
    std::vector<Expr> seen;
    const auto look = [&](const auto& m) {
      return seen = {m[a], m[b], pleach::cast<Expr>(m.root())}, Expr{};
    };
    CHECK_FALSE(proves({"", op('-', a, b(op('*', any, any))), look}, z * z - y, z));
    CHECK(seen == std::vector{y, z * z, y - z * z});
    CHECK_FALSE(proves({"", op('-', a, b(a(op('*', any, any)))), look}, y - y, z));
    CHECK(seen == std::vector{z * z, z * z, z * z - z * z});
  }
  SECTION("a handle as a plain value") {
    CHECK(proves({"", op('+', a, z * z), op('*', a, x + x)}, x + y, x * (x + x)));
    CHECK_FALSE(proves({"", op('-', a, z * z), a}, z - x, z));
  }
  SECTION("a bag with a rest, in a vector and in a Seq") {
    constexpr Capture<"others", std::vector<Expr>> others;
    CHECK(proves({"", node<Call>("max", bag(op('*', a, a), a, rest(others))),
                  node<Call>("max", list(a, rest(others)))},
                 call("max", {z, x, y}), call("max", {z, x})));
    const auto many = [&](const std::vector<Expr>& items) {
      return nodes.make<Many>(pleach::Seq<Expr>{nodes, items});
    };
    CHECK(proves({"", node<Many>(bag(number(7U), a, rest(any))), node<Many>(list(a))}, many({z, x}),
                 many({z})));
    std::vector<Expr> items(200, x);
    graph.add(many(items));
    items[150] = num(7);
    CHECK(graph.equal(many(items), many(std::vector(200, x))));
  }
  SECTION("a whole vector, twice") {
    constexpr Capture<"all", std::vector<Expr>> all;
    const pleach::Rule rule{"", op('-', node<Call>("f", all), node<Call>("g", all)), number(0U)};
    CHECK(proves(rule, call("f", {x, y}) - call("g", {num(7), z * z}), num(0)));
    CHECK_FALSE(proves(rule, call("f", {x, y}) - call("g", {y, x}), num(0)));
  }
  SECTION("a rule by hand, which is shown each node over the smallest terms") {
    const auto square = [](const Ref<Bin>& n) {
      return n->op == '*' && n->lhs == n->rhs ? n->lhs - n->lhs : n;
    };
    CHECK(proves({"", square}, y * (z * z), y - y));
  }
}

TEST_CASE_METHOD(World, "a guard reads an analysis, and is asked again when that changes") {
  const pleach::Analysis<bool> is_even{[](const Ref<>& node, std::span<const bool> of) {
                                         const auto n = pleach::as<Bin>(node);
                                         return !n ? pleach::is<Num>(node) &&
                                                         pleach::cast<Num>(node)->value % 2 == 0
                                                : n->op == '*' ? of[0] || of[1]
                                                               : of[0] && of[1];
                                       },
                                       std::logical_or{}};
  const pleach::Rule rule{"parity",
                          when(node<Call>("odd", list(a)),
                               [&](const auto& m) { return m.graph().value(is_even, m[a]); }),
                          number(0U)};
  const Expr known = call("odd", {(x + x) * y}), unknown = call("odd", {x + y});
  graph.add(known + unknown);
  graph.track(is_even);
  CHECK(graph.saturate({rule, {"double", op('+', a, a), op('*', a, number(2U))}}).saturated);
  CHECK(graph.equal(known, num(0)));
  CHECK_FALSE(graph.equal(unknown, num(0)));
  CHECK_THROWS_WITH(rule(known), ContainsSubstring("needs an e-graph"));
}

TEST_CASE_METHOD(World, "a rule that explodes is backed off, so that a slow one gets through") {
  const Expr countdown = call("count", {num(20)});
  graph.add(sum_of(30) * countdown);
  const pleach::Rule step{
      "step", when(node<Call>("count", list(number(i))), [](const auto& m) { return m[i] != 0; }),
      [&](const auto& m) { return call("count", {num(m[i] - 1)}); }};
  const pleach::Saturation end = graph.saturate({commute('+'), associate('+'), step},
                                                {.max_rounds = 100, .max_nodes = 10'000});
  CHECK(graph.equal(countdown, call("count", {num(0)})));
  CHECK(end.limit == Limit::nodes);
  CHECK(end.rules[1].times_backed_off > 0);
  CHECK(end.rules[2].times_backed_off == 0);
}

TEST_CASE_METHOD(World, "each limit stops it, is named, and leaves a graph that works") {
  const Expr term = sum_of(30) - (y + num(0));
  graph.add(term);
  int calls = 0;
  std::stop_source source;
  pleach::SaturationLimits limits{
      .max_rounds = SIZE_MAX, .max_nodes = SIZE_MAX, .stop = source.get_token()};
  pleach::Rules rules{unit('+', 0), commute('+'), associate('+')};
  const auto stops_by = [&](Limit limit, const char* name) {
    const pleach::Saturation end = graph.saturate(rules, limits);
    CHECK((end.limit == limit && !end.saturated));
    CHECK_THAT(to_string(end), ContainsSubstring(name));
    return end;
  };
  SECTION("rounds") {
    limits.max_rounds = 3;
    CHECK_THAT(to_string(stops_by(Limit::rounds, "max_rounds after 3 rounds")),
               ContainsSubstring("greediest rules: \"associate\" ("));
  }
  SECTION("nodes") {
    limits.max_nodes = 5000;
    stops_by(Limit::nodes, "max_nodes");
    CHECK((graph.node_count() > 5000 && graph.node_count() <= 5002));
  }
  SECTION("time") {
    graph.saturate(rules, {.max_rounds = 1});
    limits.max_time = std::chrono::milliseconds{5};
    stops_by(Limit::time, "max_time");
  }
  SECTION("a token") {
    rules += pleach::Rule{
        "", [&](const Ref<>& node) { return ++calls == 500 && source.request_stop(), node; }};
    stops_by(Limit::stop, "token");
    CHECK(calls == 500);
  }
  SECTION("an exception") {
    rules += pleach::Rule{
        "", [&](const Ref<>& node) { return ++calls == 500 ? graph.add(node).term() : node; }};
    CHECK_THROWS_WITH(graph.saturate(rules, limits), ContainsSubstring("cannot change"));
  }
  CHECK(tree_size(graph.extract(term)) == tree_size(term) - 2);
  CHECK(graph.saturate({commute('-')}, {.max_nodes = SIZE_MAX}).saturated);
  CHECK(graph.equal(term, y - sum_of(30)));
}

struct Known : pleach::Input<unsigned(std::string)> {};

Expr put_in_known(pleach::Query& q, const Ref<Var>& v) {
  const unsigned* const value = q.find<Known>(v->name);
  return value != nullptr ? Expr{q.make<Num>(*value)} : v;
}

const pleach::Rules& specialising() {
  static const pleach::Rules rules =
      pleach::Rules{shrinking()} + pleach::Rule{"known", put_in_known};
  return rules;
}

double dislikes_variables(const Ref<>& node, std::span<const double> children) {
  return std::accumulate(children.begin(), children.end(), pleach::is<Var>(node) ? 2.0 : 1.0);
}

TEST_CASE_METHOD(World, "as a pass it runs again only when what its rules read has changed") {
  pleach::Engine engine{nodes};
  engine.set<pleach::PassRegistry>(pleach::Passes{
      {.name = "Saturate", .run = pleach::saturating<specialising, dislikes_variables>}});
  const pleach::Pipeline pipeline{.passes = {"Saturate"}};
  const Expr term = (x + y) * z - x * z;
  engine.set<Known>("z", 1);
  CHECK(pipeline.run(engine, term) == y);

  const auto runs = [&] { return engine.counters().runs; };
  const auto before = runs();
  engine.set<Known>("w", 5);
  CHECK(pipeline.run(engine, term) == y);
  CHECK(runs() == before);
  engine.set<Known>("y", 5);
  CHECK(pipeline.run(engine, term) == num(5));
  CHECK(engine.get<pleach::saturating<specialising>>(x + num(0)) == x);
}

Ref<> saturate_for_ever(pleach::Query& q, const Expr& term) {
  pleach::EGraph endless{q.factory()};
  endless.add(term);
  const auto cancel_soon = [&](const Ref<>& node) {
    return q.service<std::stop_source>().request_stop(), node;
  };
  endless.saturate(q, {commute('+'), associate('+'), {"", cancel_soon}}, {.max_rounds = 3});
  return term;
}

TEST_CASE_METHOD(World, "it stops when its query is cancelled") {
  pleach::Engine engine{nodes};
  std::stop_source source;
  engine.provide(source);
  CHECK_THROWS_AS(engine.get<saturate_for_ever>(source.get_token(), sum_of(30)), pleach::Cancelled);
}

}  // namespace
}  // namespace ring
