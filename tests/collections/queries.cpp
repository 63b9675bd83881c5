// Collections as the keys and values of queries, and `fold`.
#include <pleach/collections.hpp>
#include <pleach/query.hpp>

#include "support/catch.hpp"

#include <random>

using pleach::Map;
using pleach::Query;
using pleach::Seq;
using pleach::test::scaled;

namespace {

struct Weight : pleach::Input<int(int)> {};

// A function `x -> scale * x + shift`. To compose them is associative, and does not commute.
struct Affine {
  std::uint32_t scale = 1, shift = 0;

  friend bool operator==(const Affine&, const Affine&) = default;
};
PLEACH_FIELDS(Affine, scale, shift);

std::size_t compositions = 0;

Affine compose(const Affine& first, const Affine& next) {
  ++compositions;
  return {first.scale * next.scale, first.shift * next.scale + next.shift};
}

Affine affine_of(int element, int weight) {
  return {static_cast<std::uint32_t>(2 * element + 3),
          static_cast<std::uint32_t>(element * element + weight + 1)};
}

Affine affine(Query& q, int element) {
  const int* const weight = q.find<Weight>(element);
  return affine_of(element, weight != nullptr ? *weight : 0);
}

std::string entry_text(Query&, const std::string& key, int value) {
  return key + "=" + std::to_string(value) + " ";
}
std::string concatenate(const std::string& a, const std::string& b) { return a + b; }

using Names = Map<std::string, int>;
struct Globals : pleach::Input<Names()> {};

std::string listing(Query& q, const Names& names) {
  return pleach::fold<entry_text, concatenate>(q, names, "nothing");
}

// As for `let v0 = 0 in let v1 = v0 + 1 in ...`, each level has the environment of all before it.
int innermost(Query& q, int depth, const Names& around) {
  const auto level = static_cast<int>(around.size());
  const int value = level == 0 ? 0 : around.at("v" + std::to_string(level - 1)) + 1;
  return level == depth ? value
                        : q.get<innermost>(depth, around.set("v" + std::to_string(level), value));
}

}  // namespace

TEST_CASE("a fold agrees with a loop, and after an edit joins only a few results") {
  const unsigned values = GENERATE(1U, 2U, 30'000U);
  pleach::Factory nodes;
  pleach::Engine engine{nodes};
  std::mt19937 random{values};
  std::vector<int> plain(scaled(20'000));
  for (std::size_t i = 0; i != plain.size(); ++i) plain[i] = static_cast<int>(i % values);
  Seq<int> seq{nodes, plain};
  std::map<int, int> weights;
  pleach::fold<affine, compose>(engine, seq, {});
  for (int step = 0; step != 20; ++step) {
    const std::size_t at = random() % plain.size();
    if (step % 4 == 3 && values > 2) {
      engine.set<Weight>(plain[at], weights[plain[at]] = step);
    } else {
      seq = seq.insert(at, 40'000 + step);
      plain.insert(plain.begin() + static_cast<std::ptrdiff_t>(at), 40'000 + step);
    }
    Affine expected;
    for (const int element : plain) {
      expected =
          compose(expected, affine_of(element, weights.contains(element) ? weights[element] : 0));
    }
    compositions = 0;
    CAPTURE(values, step);
    REQUIRE(pleach::fold<affine, compose>(engine, seq, {}) == expected);
    REQUIRE(compositions < 400);
  }
}

TEST_CASE("a fold over a map gives its query each key and value, and no call shows a chunk") {
  pleach::Factory nodes;
  pleach::Engine engine{nodes};
  std::string calls;
  engine.observe([&](const pleach::QueryCall& call) { calls += call.text() + "; "; });
  CHECK(engine.get<listing>(Names{nodes}) == "nothing");
  CHECK(engine.get<listing>(Names{nodes}.set("b", 2).set("a", 1)) == "a=1 b=2 ");
  CHECK(engine.get<listing>(Names{nodes, {{"a", 1}, {"b", 2}}}) == "a=1 b=2 ");
  CHECK(calls == R"(listing({}); listing({"a": 1, "b": 2}); fold({"a": 1, "b": 2}); )"
                 R"(entry_text("a", 1); entry_text("b", 2); )");

  pleach::Factory other;
  CHECK_THROWS_WITH(engine.get<listing>(Names{other}.set("c", 3)),
                    Catch::Matchers::ContainsSubstring("another factory"));
}

TEST_CASE("an engine does not take one factory's collection for another's, or for one with none") {
  pleach::Factory nodes;
  pleach::Factory other;
  pleach::Engine engine{nodes};
  CHECK_THROWS_AS(engine.get<innermost>(1, Names{}), pleach::Error);
  CHECK(engine.get<innermost>(1, Names{nodes}) == 1);
  CHECK_THROWS_AS(engine.get<innermost>(1, Names{other}), pleach::Error);
  for (const Names& earlier : {Names{}, Names{other}}) {
    engine.set<Globals>(earlier);
    engine.set<Globals>(Names{nodes});
    CHECK(&engine.get<Globals>().factory() == &nodes);
  }
}

TEST_CASE("environments in nested queries share their nodes") {
  const auto depth = static_cast<int>(scaled(10'000));
  pleach::Factory nodes;
  pleach::Engine engine{nodes};
  CHECK(engine.get<innermost>(depth, Names{nodes}) == depth);
  CHECK(nodes.size() < 8 * static_cast<std::size_t>(depth));
}
