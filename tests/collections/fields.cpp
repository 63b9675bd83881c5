// One language twice over, with standard containers and with collections: all that reads or
// rewrites a graph must say the same of both.
#include <pleach/collections.hpp>
#include <pleach/inspect.hpp>
#include <pleach/persist.hpp>
#include <pleach/rewrite.hpp>
#include <pleach/rewrite/scoped.hpp>
#include <pleach/syntax.hpp>

#include "results/process.hpp"
#include "support/catch.hpp"

#include <random>

using pleach::Factory;
using pleach::Ref;

namespace twins {

// clang-format off
struct Num { int value; int line = 0; };
struct Var { std::string name; };
struct Assign { Ref<Var> var; Ref<> value; };
// clang-format on
PLEACH_FIELDS(Num, value, ignore(line));
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Assign, value, def(var));

namespace standard {
struct Block {
  std::vector<Ref<Var>> params;
  std::vector<Ref<>> statements;
  std::map<std::string, Ref<>> exports;
  std::vector<std::uint8_t> bytes;
  std::vector<double> weights;
};
PLEACH_FIELDS(Block, bind(params), statements, exports, bytes, weights);
PLEACH_NAME(Block, "Block");
}  // namespace standard

namespace chunked {
struct Block {
  pleach::Seq<Ref<Var>> params;
  pleach::Seq<Ref<>> statements;
  pleach::Map<std::string, Ref<>> exports;
  pleach::Seq<std::uint8_t> bytes;
  pleach::Seq<double> weights;
};
PLEACH_FIELDS(Block, bind(params), statements, exports, bytes, weights);
PLEACH_NAME(Block, "Block");
}  // namespace chunked

namespace {

// Other `names` give the same shape with a few names changed. Braces fix the order of the draws.
Ref<standard::Block> random_block(Factory& nodes, unsigned seed, unsigned names, int depth = 2) {
  std::mt19937 random{seed};
  const auto var = [&] {
    const auto usual = random() % 4;
    return nodes.make<Var>(
        std::string(1, static_cast<char>('a' + (usual < 2 ? usual + 4 * names : usual))));
  };
  const auto term = [&]() -> Ref<> {
    const auto kind = random() % 40;
    return kind == 0 && depth != 0
               ? Ref<>{random_block(nodes, static_cast<unsigned>(random()), names, depth - 1)}
           : kind < 20
               ? Ref<>{var()}
               : nodes.make(Num{static_cast<int>(random() % 3), static_cast<int>(random() % 2)});
  };
  standard::Block block{{var(), var(), var()}, {}, {}, {}, {}};
  for (auto size = random() % (depth == 2 ? 150 : 6); size != 0; --size) {
    block.statements.push_back(random() % 2 == 0 ? nodes.make(Assign{var(), term()}) : term());
    const std::string key = "k" + std::to_string(random() % 100);
    block.exports[key] = term();
    block.bytes.push_back(static_cast<std::uint8_t>(random()));
    block.weights.push_back(random() % 2 == 0 ? 0.0 : -0.0);
  }
  return nodes.make(block);
}

Ref<chunked::Block> as_chunked(Factory& nodes, const Ref<>& root) {
  return pleach::load<chunked::Block, Num, Assign>(nodes, save(root));
}

// All that the layers say of two graphs.
std::vector<std::string> report(const Ref<>& root, const Ref<>& other) {
  Factory& nodes = root.factory();
  const auto text = [](const Ref<>& graph) { return pleach::save_text(graph); };
  const auto difference = first_difference(root, other);
  const auto c = nodes.make<Var>("c");
  const auto a = nodes.make<Var>("a");
  std::vector<std::string> lines{
      save(root),
      text(root),
      graph_text(root),
      digest(root).hex(),
      digest(root, {}, {.version = 2}).hex(),
      difference ? pleach::to_text(*difference, 999) : "",
      pleach::to_text(
          std::tuple{structural_equal(root, other), structural_hash(root) == structural_hash(other),
                     content_order(root, other) < 0, children(root).size(), post_order(root).size(),
                     pleach::Verifier{}(root).size(), free_variables(root)},
          999),
      text(strip(root)),
      text(canonical_names(root)),
      text(substitute(root, c, a)),
      text(rewrite(root, [&](const Ref<Num>& n) { return nodes.make<Num>(n->value / 2); })),
      text(rewrite_scoped(root, [&](const Ref<Var>& use, const pleach::Scope& scope) -> Ref<> {
        const pleach::Binding* const binding = scope.find(use);
        return binding != nullptr && pleach::is<Assign>(binding->binder())
                   ? binding->rewritten(&Assign::value)
                   : use;
      }))};
  for (const pleach::Path& path : pleach::Uses{root}.paths(nodes.make(Num{1, 0}), 3)) {
    lines.push_back(path.text() + pleach::to_text(at(root, path)) +
                    text(replace_at(root, path, c)));
  }
  return lines;
}

struct Table {
  pleach::Map<pleach::Seq<int>, Ref<>> rows;
};
PLEACH_FIELDS(Table, rows);

struct Source : pleach::Input<pleach::Seq<int>()> {};

pleach::Map<int, pleach::Seq<int>> prefixes(pleach::Query& q, const pleach::Seq<int>& ends) {
  pleach::Map<int, pleach::Seq<int>> all{q.factory()};
  for (const int end : ends)
    all = all.set(end, q.get<Source>().slice(0, static_cast<std::size_t>(end)));
  return all;
}

}  // namespace

TEST_CASE("every layer says the same of collections as of vectors and maps") {
  std::array<unsigned, 2> verdicts{};
  for (unsigned seed = 0; seed != (pleach::test::is_sanitized ? 8 : 60); ++seed) {
    Factory plain;
    Factory nodes;
    const Ref<> root = random_block(plain, seed, 0);
    const Ref<> other = random_block(plain, seed, 1);
    const auto twin = as_chunked(nodes, root);
    CAPTURE(seed);
    const auto expected = report(root, other);
    const auto found = report(twin, as_chunked(nodes, other));
    REQUIRE(found.size() == expected.size());
    for (std::size_t line = 0; line != found.size(); ++line) {
      CAPTURE(line);
      REQUIRE(found[line] == expected[line]);
    }
    REQUIRE(pleach::load_text<chunked::Block, Num, Assign>(nodes, pleach::save_text(root)) == twin);
    Factory elsewhere;
    REQUIRE(structural_equal(twin, as_chunked(elsewhere, root)));
    REQUIRE(structural_hash(twin) == structural_hash(as_chunked(elsewhere, root)));
    ++verdicts[structural_equal(root, other) ? 1 : 0];
  }
  CHECK(std::min(verdicts[0], verdicts[1]) > 0);
}

TEST_CASE("keys that are collections compare by content across factories") {
  const auto table = [](Factory& nodes, int last) {
    return nodes.make(Table{{nodes, {{{nodes, {1, last}}, nodes.make<Num>(0)}}}});
  };
  Factory here;
  Factory there;
  CHECK(structural_equal(table(here, 2), table(there, 2), {.map_free_variables = true}));
  CHECK(!structural_equal(table(here, 2), table(there, 3), {.map_free_variables = true}));
}

TEST_CASE("patterns match a Seq, and build one") {
  using namespace pleach::patterns;
  using chunked::Block;
  Factory nodes;
  const auto block = [&](const std::vector<int>& values) {
    Block made{{}, {nodes}, {}, {}, {}};
    for (const int value : values)
      made.statements = made.statements.push_back(nodes.make<Num>(value));
    return nodes.make(made);
  };
  const auto with = [](auto statements) {
    return node<Block>(list(), statements, pleach::Map<std::string, Ref<>>{}, list(), list());
  };
  constexpr Capture<"x", Ref<>> x;
  constexpr Capture<"others", pleach::Seq<Ref<>>> others;
  constexpr Capture<"listed", std::vector<Ref<>>> listed;
  const pleach::Rule drop_first{"", with(list(node<Num>(0), rest(others))), with(others)};
  const pleach::Rule merge{"", with(bag(x, x, rest(others))), with(list(x, rest(others)))};
  const pleach::Rule zero{"", with(list(any, rest(listed))),
                          with(list(node<Num>(0), rest(listed)))};
  CHECK(rewrite(block({0, 1, 2}), drop_first) == block({1, 2}));
  CHECK(rewrite(block({1, 0}), drop_first) == block({1, 0}));
  CHECK(rewrite(block({1, 2, 3, 2}), merge) == block({2, 1, 3}));
  CHECK(rewrite(block({5, 6}), zero) == block({0, 6}));
}

TEST_CASE("stored results have collections as keys and values") {
  const auto store = pleach::memory_store();
  for (const std::size_t runs : {1U, 0U}) {
    pleach::test::Process process{{store}};
    process.stored.input<Source>("source");
    process.stored.query<prefixes>("prefixes");
    process.engine.set<Source>(pleach::Seq<int>{process.nodes, {7, 8, 9}});
    const auto all = process.engine.get<prefixes>(pleach::Seq<int>{process.nodes, {2, 0}});
    CHECK(pleach::to_text(all.set(1, all.at(0).push_back(5))) == "{0: [], 1: [5], 2: [7, 8]}");
    CHECK(process.runs().size() == runs);
  }
}

}  // namespace twins
