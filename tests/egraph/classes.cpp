// An e-graph under merges alone: congruence, extraction, analyses, explanations and pictures.
#include "language.hpp"
#include "support/small_stack.hpp"

namespace ring {
namespace {

using Catch::Matchers::ContainsSubstring;
using pleach::Ref;
using Costs = std::span<const double>;

// Congruence closure by its definition, over a set of terms that is closed under parts.
class NaiveClosure {
 public:
  NaiveClosure(const std::vector<Ref<>>& roots, const std::vector<std::pair<Expr, Expr>>& merges)
      : terms{pleach::post_order(roots, [](const Ref<>&) { return true; })} {
    for (const Ref<>& term : terms) label.emplace(term, label.size());
    for (const auto& [one, other] : merges) join(one, other);
    for (bool changed = true; changed;) {
      changed = false;
      for (const Ref<>& one : terms) {
        for (const Ref<>& other : terms) changed |= are_alike(one, other) && join(one, other);
      }
    }
  }

  bool are_alike(const Ref<>& one, const Ref<>& other) {
    const auto p = pleach::as<Bin>(one), q = pleach::as<Bin>(other);
    return p && q && p->op == q->op && label[p->lhs] == label[q->lhs] &&
           label[p->rhs] == label[q->rhs];
  }

  // By relaxing until nothing changes.
  double least_size(const Ref<>& root) {
    std::vector<double> least(terms.size(), 1e9);
    for (std::size_t round = 0; round != terms.size(); ++round) {
      for (const Ref<>& term : terms) {
        double size = 1;
        for (const Ref<>& child : pleach::children(term)) size += least[label[child]];
        least[label[term]] = std::min(least[label[term]], size);
      }
    }
    return least[label[root]];
  }

  std::vector<Ref<>> terms;
  std::unordered_map<Ref<>, std::size_t> label;

 private:
  bool join(const Ref<>& one, const Ref<>& other) {
    const std::size_t from = label[one], to = label[other];
    for (auto& entry : label) entry.second = entry.second == from ? to : entry.second;
    return from != to;
  }
};

const pleach::Analysis<double> least_size{
    [](const Ref<>&, Costs children) {
      return std::accumulate(children.begin(), children.end(), 1.0);
    },
    [](double one, double other) { return std::min(one, other); }};

double dislikes_constants(const Ref<>& node, Costs children) {
  return std::accumulate(children.begin(), children.end(), pleach::is<Num>(node) ? 100.0 : 1.0);
}

TEST_CASE_METHOD(World, "classes, smallest terms and analyses are those of a naive closure") {
  for (int trial = 0; trial != pleach::test::scaled(150); ++trial) {
    pleach::EGraph closed{nodes, {.explanations = trial % 2 == 0}};
    closed.track(least_size);
    std::vector<Ref<>> added;
    std::vector<std::pair<Expr, Expr>> merges;
    for (int step = 0; step != 9; ++step) {
      const Expr term = random_term(1 + step % 3 * 2);
      added.emplace_back(closed.add(term).term());
      if (step % 3 != 2 && random() % 2 == 0) {
        merges.emplace_back(term, random_term(1 + step % 2));
        added.emplace_back(merges.back().second);
        closed.merge(term, merges.back().second);
        REQUIRE(closed.value(least_size, term) <= tree_size(merges.back().second));
      }
    }

    NaiveClosure inside{added, merges};
    std::set<std::size_t> classes;
    std::size_t distinct = 0;
    for (auto term = inside.terms.begin(); term != inside.terms.end(); ++term) {
      classes.insert(inside.label[*term]);
      distinct += std::none_of(inside.terms.begin(), term,
                               [&](auto& t) { return inside.are_alike(t, *term); });
    }
    for (const Ref<>& root : added) {
      const Ref<> best = closed.extract(root);
      REQUIRE(closed.equal(best, root));
      REQUIRE(tree_size(best) == inside.least_size(root));
      REQUIRE(closed.value(least_size, root) == tree_size(best));
    }

    for (int stranger = 0; stranger != 5; ++stranger) added.emplace_back(random_term(3));
    NaiveClosure all{added, merges};
    std::size_t wrong = 0;
    for (const Ref<>& one : all.terms) {
      for (const Ref<>& other : all.terms)
        wrong += closed.equal(one, other) != (all.label[one] == all.label[other]);
    }
    REQUIRE(wrong == 0);
    REQUIRE(closed.class_count() == classes.size());
    REQUIRE(closed.node_count() == distinct);
  }
}

TEST_CASE_METHOD(World, "ignored fields do not keep terms apart, and identities do") {
  const Expr first = nodes.make<Bin>('+', x, y * num(1), 12),
             second = nodes.make<Bin>('+', x, y * num(1), 40);
  graph.add(first);
  graph.add(second);
  CHECK(graph.equal(first, second));
  CHECK(graph.node_count() == 5);
  graph.merge(y * num(1), y);
  CHECK(graph.extract<Expr>(second) == nodes.make<Bin>('+', x, y, 12));

  const auto draw = [&](const char* key) {
    return nodes.make<Draw>(pleach::Identity{key}, nodes.make<Num>(3U));
  };
  CHECK_FALSE(graph.equal(graph.add(draw("one")), graph.add(draw("other"))));
  CHECK(graph.equal(draw("one"), draw("one")));
}

TEST_CASE_METHOD(World, "extraction copes with cyclic classes at no cost, and fits each field") {
  graph.merge(x * num(1), x);
  graph.merge(num(1), num(1) * num(1));
  CHECK(graph.extract<Expr>(x * num(1), [](const Ref<>&, Costs) { return 0.0; }) == x);
  CHECK(graph.extract<Bin>(x) == x * num(1));
  CHECK(graph.extract<Expr>(
            x, [](const Ref<>& n, Costs) { return pleach::is<Bin>(n) ? -1.0 : HUGE_VAL; }) == x);
  CHECK_THROWS_WITH(graph.extract<Call>(x), ContainsSubstring("fits the handle type"));
  CHECK_THROWS_WITH(graph.extract(x, [](const Ref<>&, Costs) { return NAN; }),
                    ContainsSubstring("NaN"));

  const Expr draw = nodes.make<Draw>(pleach::Identity{}, nodes.make<Num>(8U));
  graph.merge(num(8), z);
  CHECK(graph.extract<Expr>(graph.add(draw + num(8)), dislikes_constants) == draw + z);
}

TEST_CASE_METHOD(World, "extraction keeps each variable in its scope") {
  const auto zero = [&](const Expr& v) { return v - v; };
  const auto best = [&](const Expr& term) {
    const pleach::EClass root = graph.add(term);
    graph.saturate({cancel(), unit('*', 1)});
    return graph.extract<Expr>(root, dislikes_constants);
  };
  graph.add(zero(y));

  SECTION("under a binder") {
    CHECK(best(fn(x, zero(x) * num(1))) == fn(x, zero(x)));
    CHECK(best(fn(x, zero(x)) + fn(z, num(0))) == fn(x, zero(x)) + fn(z, num(0)));
    CHECK(best(num(0)) == num(0));
    CHECK(best(y + fn(x, num(0))) == y + fn(x, zero(y)));
  }
  SECTION("after a declaration, and not before it or outside its block") {
    const auto block = [&](const Expr& before, const Expr& after) -> Expr {
      return nodes.make<Block>(
          std::vector<Expr>{nodes.make<Local>(before, pleach::cast<Var>(x)), after});
    };
    CHECK(best(block(num(0), zero(x) * num(1)) + num(0)) == block(num(0), zero(x)) + num(0));
  }
  SECTION("a merge brings in a variable, unless it is bound somewhere") {
    graph.merge(x + num(5), z);
    CHECK(best(x + num(5)) == z);
    graph.add(fn(z, z));
    CHECK(best(x + num(5)) == x + num(5));
  }
  SECTION("one root does not lend another a variable that is bound somewhere") {
    best(fn(x, zero(x)));
    CHECK(graph.extract_shared<Expr>({zero(x), num(0)}, dislikes_constants) ==
          std::vector{zero(x), num(0)});
  }
  SECTION("for random terms") {
    for (int trial = 0; trial != pleach::test::scaled(100); ++trial) {
      const Expr inner = fn(z, random_term(3) + zero(z)) * random_term(2);
      const Expr term = fn(x, fn(y, inner + zero(y))) - num(0);
      const Expr found = best(term);
      REQUIRE(graph.equal(found, term));
      for (const Ref<>& variable : pleach::free_variables(found))
        REQUIRE(pleach::occurs_free(term, variable));
    }
  }
}

TEST_CASE_METHOD(World, "shared extraction counts each part once") {
  const Expr heavy = call("f", {x * y, y * z}), other = call("g", {x, z});
  graph.merge(other, heavy + x);
  CHECK(graph.extract<Expr>(heavy + x) == other);
  const auto dear_calls = [](const Ref<>& node, Costs) {
    return pleach::is<Call>(node) ? 10.0 : 1.0;
  };
  CHECK(graph.extract_shared<Expr>({heavy, other}, dear_calls) == std::vector{heavy, heavy + x});
  CHECK(graph.extract_shared<Expr>({other}, dear_calls) == std::vector{other});

  for (int trial = 0; trial != pleach::test::scaled(200); ++trial) {
    pleach::EGraph tangled{nodes};
    const std::vector<Ref<>> roots{random_term(6), random_term(6), random_term(4)};
    for (const Ref<>& root : roots) tangled.add(root);
    for (int merge = 0; merge != 4; ++merge) tangled.merge(random_term(2), random_term(3));
    const std::vector<Ref<>> found = tangled.extract_shared({roots.begin(), roots.end()});
    const auto all = [](const Ref<>&) { return true; };
    REQUIRE(pleach::post_order(found, all).size() <= pleach::post_order(roots, all).size());
    for (std::size_t k = 0; k != roots.size(); ++k) REQUIRE(tangled.equal(found[k], roots[k]));
  }
}

TEST_CASE_METHOD(World,
                 "an analysis that always changes is made once for each node of two towers") {
  int made = 0, joined = 0;
  const pleach::Analysis<int> restless{[&](const Ref<>&, std::span<const int>) { return ++made; },
                                       [&](int, int) { return -++joined; }};
  graph.track(restless);
  std::array<Expr, 2> tops{x, y};
  for (Expr& top : tops) {
    for (int level = 0; level != 200; ++level, top = top + top) graph.merge(top + top, top * top);
  }
  graph.value(restless, x);
  made = 0;
  graph.merge(x, y);
  CHECK(graph.equal(tops[0], tops[1]));
  graph.value(restless, tops[0]);
  CHECK(made == 400);

  graph.merge(x, x - z);
  CHECK_THROWS_AS(graph.value(restless, x), pleach::LimitError);
  CHECK(graph.extract<Expr>(y) == x);
}

TEST_CASE_METHOD(World, "depth and width cost no stack, and no more than their size") {
  pleach::test::on_small_stack([&] {
    pleach::EGraph deep{nodes, {.explanations = true}};
    deep.track(least_size);
    const int size = pleach::test::scaled(30'000);
    Expr one = x, other = y;
    std::vector<Expr> items, zeros(size, num(0));
    for (int level = 0; level != size; ++level) {
      one = one + num(1);
      other = other + num(1);
      items.push_back(num(level + 2));
    }
    deep.add(one);
    deep.add(other);
    deep.merge(x, y, "the bases");
    CHECK(deep.extract<Expr>(other) == one);
    CHECK(deep.extract_shared<Expr>({other})[0] == one);
    CHECK(deep.value(least_size, other) == 2 * size + 1);
    CHECK(deep.explain(one, other).size() == 2);

    graph.add(call("wide", items));
    for (const Expr& item : items) graph.merge(num(0), item);
    CHECK(graph.equal(call("wide", items), call("wide", zeros)));
  });
}

TEST_CASE_METHOD(World, "an explanation of exponential length is refused") {
  pleach::EGraph proved{nodes, {.explanations = true}};
  proved.merge(x, y);
  const auto doubled = [&](Expr term, int times) {
    for (; times != 0; --times) term = term + term;
    return term;
  };
  CHECK(proved.explain(doubled(x, 3), doubled(y, 3)).size() == 9);
  if (!pleach::test::is_sanitized) {
    CHECK_THROWS_AS(proved.explain(doubled(x, 60), doubled(y, 60)), pleach::LimitError);
  }
  CHECK_THROWS_WITH(proved.explain(x, z), ContainsSubstring("not known"));
  CHECK_THROWS_WITH(graph.explain(x, x), ContainsSubstring(".explanations = true"));
}

TEST_CASE_METHOD(World, "misuse of an e-graph names its cause") {
  World elsewhere;
  CHECK_THROWS_WITH(graph.add(elsewhere.x), ContainsSubstring("another factory"));
  CHECK_THROWS_WITH(graph.equal(x, elsewhere.x), ContainsSubstring("another factory"));
  CHECK_THROWS_AS(graph.add(nullptr), pleach::Error);
  CHECK_THROWS_WITH(graph.extract(x), ContainsSubstring("add it first"));
  CHECK_THROWS_WITH(graph.value(least_size, graph.add(x)), ContainsSubstring("track"));
  CHECK_THROWS_WITH(graph.extract(x, [&](const Ref<>&, Costs) { return graph.add(y), 1.0; }),
                    ContainsSubstring("cannot change"));
  const pleach::EGraph moved = std::move(graph);
  CHECK(moved.node_count() == 1);
}

TEST_CASE_METHOD(World, "a picture has a frame for each class, and users' text stays text") {
  graph.merge(call("<b>\"&", {x}), x);
  graph.add(x + y);
  const std::string dot = pleach::graphviz(graph);
  const auto count = [&](std::string_view part) {
    std::size_t found = 0;
    for (std::size_t at = 0; (at = dot.find(part, at + 1)) != std::string::npos;) ++found;
    return found;
  };
  CHECK(count("subgraph cluster_") == 3);
  CHECK(count(" -> ") == 3);
  CHECK(count("lhead=") == 2);
  CHECK(count("&lt;b&gt;") == 1);
  CHECK(count("Hole") == 0);
}

}  // namespace
}  // namespace ring
