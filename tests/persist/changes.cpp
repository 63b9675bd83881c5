#include <pleach/persist/results.hpp>
#include <pleach/syntax.hpp>

#include "later_sample.hpp"
#include "support/catch.hpp"

using Catch::Matchers::ContainsSubstring;
using pleach::Factory, pleach::load, pleach::load_text, pleach::save, pleach::save_text;

namespace {

// clang-format off
enum class Numbered { add, mul };
enum class Named { add, mul };
enum class Inserted : std::uint8_t { sub, add, times, mul = times };
enum class Shortened { add };
PLEACH_ENUM(Named, add, mul);
PLEACH_ENUM(Inserted, sub, add, times, mul);
PLEACH_ENUM(Shortened, add);
// clang-format on

template <class Enum>
struct Ops {
  std::vector<Enum> ops;
};
template <class Enum>
constexpr auto pleach_fields(std::type_identity<Ops<Enum>>) {
  return pleach::describe(pleach::field("ops", &Ops<Enum>::ops));
}
template <class Enum>
constexpr std::string_view pleach_name(std::type_identity<Ops<Enum>>) {
  return "Ops";
}

template <class Enum>
pleach::Ref<Ops<Enum>> ops(Factory& nodes, std::initializer_list<Enum> list) {
  return nodes.make(Ops<Enum>{list});
}

// clang-format off
struct First { int x, y; };
struct Second { int left, top; };
struct Third { int column, row; };
struct Swapped { int y, x, z; };
// clang-format on
PLEACH_FIELDS(First, x, y);
PLEACH_FIELDS(Second, left, top);
PLEACH_FIELDS(Third, column, row);
PLEACH_FIELDS(Swapped, y, x, z);
PLEACH_NAME(First, "Point");
PLEACH_NAME(Second, "Point");
PLEACH_NAME(Third, "Point");
PLEACH_NAME(Swapped, "Point");
PLEACH_RENAMED(Second, left, "x");
PLEACH_RENAMED(Third, column, "x");
PLEACH_RENAMED(Third, column, "left");
PLEACH_RENAMED(Third, row, "y");
PLEACH_RENAMED(Third, row, "top");
PLEACH_ADDED(Swapped, z);

template <class Enum>
Enum same(pleach::Query&, Enum value) {
  return value;
}

// What one start gets for `add`, and how many results it restores.
template <class Enum>
std::pair<Enum, std::uint64_t> start(const std::shared_ptr<pleach::CacheStore>& store) {
  pleach::Engine engine;
  pleach::StoredResults stored{engine, {store}, "1"};
  stored.query<same<Enum>>("same");
  const Enum result = engine.get<same<Enum>>(Enum::add);
  stored.flush();
  return {result, stored.counters().restored};
}

}  // namespace

TEST_CASE("an enum with names keeps its meaning when an enumerator is inserted") {
  Factory nodes;
  const auto before = ops(nodes, {Named::add, Named{9}});
  const auto after = ops(nodes, {Inserted::add, Inserted{9}});
  CHECK(pleach::to_text(after) == "Ops<Inserted>{ops: [add, Inserted(9)]}");
  CHECK(save(before) == save(after));
  CHECK(load<Ops<Inserted>>(nodes, save(before)) == after);
  CHECK(load_text<Ops<Inserted>>(nodes, save_text(before)) == after);
  for (const int version : {1, 2}) {
    const auto digest = [&](const auto& root) { return pleach::digest(root, {}, {version}); };
    CHECK(digest(before) == digest(after));
    CHECK(digest(before) != digest(ops(nodes, {Inserted::sub, Inserted{9}})));
  }
  CHECK(pleach::CacheKey{{.graph = before}} == pleach::CacheKey{{.graph = after}});
}

TEST_CASE("a stored result goes by the names of its enumerators") {
  const std::shared_ptr<pleach::CacheStore> store = pleach::memory_store();
  CHECK(start<Named>(store).second == 0);
  CHECK(start<Inserted>(store) == std::pair{Inserted::add, std::uint64_t{1}});
}

TEST_CASE("numbers and former names still load, and a name that is gone is refused") {
  Factory nodes;
  const auto numbered = ops(nodes, {Numbered::mul, Numbered::add});
  CHECK(load<Ops<Named>>(nodes, save(numbered)) == ops(nodes, {Named::mul, Named::add}));
  CHECK(load_text<Ops<Named>>(nodes, save_text(numbered)) == ops(nodes, {Named::mul, Named::add}));

  const auto named = ops(nodes, {Named::mul});
  CHECK(load<Ops<Inserted>>(nodes, save(named)) == ops(nodes, {Inserted::times}));
  CHECK(load_text<Ops<Inserted>>(nodes, save_text(named)) == ops(nodes, {Inserted::times}));
  CHECK_THROWS_WITH(load<Ops<Shortened>>(nodes, save(named)),
                    ContainsSubstring("in Ops.ops, Shortened has no enumerator \"mul\""));
  CHECK_THROWS_WITH(load<Ops<Numbered>>(nodes, save(named)),
                    ContainsSubstring("Ops.ops/0 (enum) where the struct has Ops.ops/0 (integer)"));
}

TEST_CASE("fields that were added take their defaults, and all else is kept") {
  Factory nodes;
  const sample::Expr old = sample::graph(nodes);
  const auto loaded = load<grown::Fn>(nodes, save(old));
  CHECK(load_text<grown::Fn>(nodes, save_text(old)) == loaded);
  CHECK(loaded->note == "new");

  const auto inner = pleach::cast<grown::Fn>(loaded->body);
  const grown::Data& now = *pleach::cast<grown::Data>(inner->body);
  const sample::Data& then =
      *pleach::cast<sample::Data>(pleach::at(old, pleach::Path{"body.body"}));
  const auto kept = [](const auto& data) {
    return std::tuple{data.floats,  data.choices, data.sequences, data.numbers,
                      data.empties, data.id,      data.path,      data.leaf};
  };
  CHECK(pleach::Equal{}(kept(now), kept(then)));
  CHECK(now.children.at("b") == inner->origin);
  CHECK(std::get<grown::Colour>(now.integers) == grown::Colour::red);
  CHECK(pleach::Equal{}(*now.tree, grown::Tree{5, {{}, {5, {{}}}}}));
}

TEST_CASE("fields that were removed are passed over, with the node types that only they lead to") {
  using namespace shrunk;
  Factory nodes;
  const Expr expected = nodes.make<Fn>(nodes.make<Fn>(nodes.make(Data{{-40}})));
  CHECK(load<Expr>(nodes, save(sample::graph(nodes))) == expected);
  CHECK(load_text<Expr>(nodes, save_text(sample::graph(nodes))) == expected);

  const auto x = nodes.make<sample::Var>("x");
  const auto needs_variable = nodes.make(sample::Fn{{x}, x});
  CHECK_THROWS_WITH(load<Expr>(nodes, save(needs_variable)),
                    ContainsSubstring("in sample.Function.body, it has an unknown node type"));
  CHECK_THROWS_WITH(load_text<Expr>(nodes, save_text(needs_variable)),
                    ContainsSubstring("unknown type \"sample::Var\""));
}

TEST_CASE("a field may have had several names, and a change that is not told is refused") {
  Factory nodes;
  for (const pleach::Ref<>& old :
       std::initializer_list<pleach::Ref<>>{nodes.make<First>(1, 2), nodes.make<Second>(1, 2)}) {
    CHECK(load<Third>(nodes, save(old)) == nodes.make<Third>(1, 2));
    CHECK(load_text<Third>(nodes, save_text(old)) == nodes.make<Third>(1, 2));
  }
  const std::string bytes = save(nodes.make<First>(1, 2));
  CHECK_THROWS_WITH(
      load<Second>(nodes, bytes),
      ContainsSubstring("Point.y (integer) where the struct has Point.top (integer); "
                        "say how with PLEACH_ADDED, PLEACH_RENAMED or PLEACH_REMOVED"));
  CHECK_THROWS_WITH(load<Swapped>(nodes, bytes),
                    ContainsSubstring("Point.x (integer) where the struct has Point.y"));
}
