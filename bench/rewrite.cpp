// Rewriting a balanced graph of a million nodes that use twenty operators evenly, and
// reassociating long sums.
#include <pleach/rewrite.hpp>

#include "harness.hpp"

#include <random>

namespace rewriting {

using pleach::Ref;

using Expr = Ref<struct Num, struct Op>;
// clang-format off
struct Num { int value; };
struct Op { int code; Expr lhs, rhs; };
// clang-format on
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Op, code, lhs, rhs);

constexpr int operators = 20;
constexpr std::size_t leaves = 1 << 19;

// Numbered as a heap. One leaf in 64 is zero.
class Graph {
 public:
  Graph() {
    for (std::size_t at = terms_.size(); --at != 0;) {
      at >= leaves ? set_leaf(at, at % 64 == 1 ? 0 : static_cast<int>(at)) : join(at);
    }
  }

  void edit() {
    std::size_t at = leaves + random_() % leaves;
    for (set_leaf(at, --next_value_); (at /= 2) != 0;) {
      join(at);
    }
  }

  const Expr& root() const { return terms_[1]; }

  pleach::Factory nodes;

 private:
  void set_leaf(std::size_t at, int value) { terms_[at] = nodes.make<Num>(value); }
  void join(std::size_t at) {
    terms_[at] =
        nodes.make<Op>(static_cast<int>(at % operators), terms_[2 * at], terms_[2 * at + 1]);
  }

  std::vector<Expr> terms_ = std::vector<Expr>(2 * leaves);
  std::mt19937 random_{1};
  int next_value_ = 0;
};

// Drops a zero on the right of operator 0.
Ref<> by_hand(const Ref<>& node) {
  return pleach::match(
      node,
      [&](const Op& op) -> Ref<> {
        const auto number = op.code == 0 ? pleach::as<Num>(op.rhs) : nullptr;
        return number && number->value == 0 ? Ref<>{op.lhs} : node;
      },
      [](const Ref<>& other) { return other; });
}

Ref<> as_query(pleach::Query&, const Ref<>& node) { return by_hand(node); }

// Only the one for operator 0 and the number 0 ever matches.
pleach::Rule drops(int code, int number) {
  using namespace pleach::patterns;
  constexpr Capture<"x", Expr> x;
  return {"drop", node<Op>(code, x, node<Num>(number)), x};
}

template <class Rule>
void apply(bench::Trial& trial, const Rule& rule) {
  const Graph graph;
  Expr result;
  trial.time(1, [&] { result = rewrite(graph.root(), rule); });
  bench::require(result != graph.root() && result == rewrite(graph.root(), by_hand),
                 "the rules agree");
}

void hundred_rules(bench::Trial& trial) {
  std::vector<pleach::Rule> rules;
  for (int i = 5 * operators; --i != 0;) {
    rules.push_back(drops(i % operators, -i));
  }
  rules.push_back(drops(0, 0));
  apply(trial, pleach::Rules{std::move(rules)});
}

void walk(bench::Trial& trial) {
  const Graph graph;
  trial.time(1, [&] { benchmark::DoNotOptimize(post_order(graph.root()).size()); });
}

void change_nothing(bench::Trial& trial) {
  const Graph graph;
  const std::size_t size = graph.nodes.size();
  trial.time(1, [&] { rewrite(graph.root(), [](const Ref<>& node) { return node; }); });
  bench::require(graph.nodes.size() == size, "no node is made");
}

void after_an_edit(bench::Trial& trial) {
  constexpr std::size_t edits = 2000;
  Graph graph;
  pleach::Engine engine{graph.nodes};
  Expr result = pleach::rewrite<as_query>(engine, graph.root());
  trial.time(edits, [&] {
    for (std::size_t i = 0; i != edits; ++i) {
      graph.edit();
      result = pleach::rewrite<as_query>(engine, graph.root());
    }
  });
  bench::require(result == rewrite(graph.root(), by_hand), "both forms agree");
}

Expr plus(const Expr& a, const Expr& b) { return a.factory().make<Op>(0, a, b); }

// It makes only the nodes of the result, where the rule makes each step on the way too.
Expr lean_right_by_hand(const Expr& sum) {
  Ref<Op> left = pleach::cast<Op>(sum);
  Expr result = left->rhs;
  for (; pleach::is<Op>(left->lhs); result = plus(left->rhs, result)) {
    left = pleach::cast<Op>(left->lhs);
  }
  return plus(left->lhs, result);
}

Expr lean_right_top_down(const Expr& sum) {
  using namespace pleach::patterns;
  constexpr Capture<"a", Expr> a;
  constexpr Capture<"b", Expr> b;
  constexpr Capture<"c", Expr> c;
  const auto add = [](auto l, auto r) { return node<Op>(0, l, r); };
  return rewrite_top_down(sum, pleach::Rule{"rotate", add(add(a, b), c), add(a, add(b, c))});
}

// Shorter sums are repeated, so that each size handles about as many terms.
void reassociate(bench::Trial& trial, int terms, Expr (*lean_right)(const Expr&)) {
  pleach::Factory nodes;
  std::vector<Expr> sums(static_cast<std::size_t>(std::max(300'000 / terms, 1)));
  int value = 0;
  for (Expr& sum : sums) {
    sum = nodes.make<Num>(value++);
    while (value % terms != 0) {
      sum = plus(sum, nodes.make<Num>(value++));
    }
  }
  Expr result;
  const bench::PeakMemory peak;
  trial.time(static_cast<std::size_t>(value), [&] {
    for (const Expr& sum : sums) {
      result = lean_right(sum);
    }
  });
  trial.weigh(peak.bytes(), static_cast<std::size_t>(value));
  bench::require(result == lean_right_by_hand(sums.back()), "the sum leans to the right");
}

const bench::Suite suite{[] {
  bench::add("rewrite/post_order", walk);
  bench::add("rewrite/nothing", change_nothing);
  bench::add("rewrite/by_hand", [](bench::Trial& trial) { apply(trial, by_hand); });
  bench::add("rewrite/pattern", [](bench::Trial& trial) { apply(trial, drops(0, 0)); });
  bench::add("rewrite/hundred_rules", hundred_rules);
  bench::add("rewrite/after_an_edit", after_an_edit);

  bench::report("rewrite, no change: times the cost of post_order", "ns", "rewrite/nothing",
                "rewrite/post_order", {.at_most = 3});
  bench::report("rewrite, a pattern: times the cost of match and as", "ns", "rewrite/pattern",
                "rewrite/by_hand", {.at_most = 1.5});
  bench::report("rewrite, 100 rules: times the cost of the one that matches", "ns",
                "rewrite/hundred_rules", "rewrite/pattern", {.at_most = 3});
  bench::report("rewrite, after an edit: times as fast as from scratch", "ns", "rewrite/by_hand",
                "rewrite/after_an_edit", {.at_least = 500});

  for (const int terms : {3'000, 30'000, 300'000, 3'000'000}) {
    const std::string size = std::to_string(terms);
    const std::string by_rule = "rewrite/top_down/" + size, by_loop = "rewrite/loop/" + size;
    bench::add(by_rule,
               [=](bench::Trial& trial) { reassociate(trial, terms, lean_right_top_down); });
    bench::add(by_loop,
               [=](bench::Trial& trial) { reassociate(trial, terms, lean_right_by_hand); });
    const std::string label = "reassociate " + size + " terms top-down: times the ";
    bench::report(label + "cost of a loop", "ns", by_rule, by_loop);
    bench::report(label + "peak memory of a loop", "bytes", by_rule, by_loop);
  }
}};

}  // namespace rewriting
