#include "sample.hpp"
#include "support/catch.hpp"
#include "support/small_stack.hpp"

#include <chrono>
#include <filesystem>
#include <fstream>
#include <random>

using namespace sample;
using Catch::Matchers::ContainsSubstring;
using pleach::Factory, pleach::load, pleach::Ref, pleach::save;

namespace {

// clang-format off
struct Point { std::int64_t x, y; };
struct Narrower { std::int8_t x, y; };
struct Retyped { std::int64_t x; double y; };
struct Reordered { std::int64_t y, x; };
struct Grown { std::int64_t x, y, z; };
struct Nameless { int x; };
struct Opaque { std::list<int> items; };
struct Plus {};
struct Minus {};
template <class... Tags> struct Signed { std::variant<Tags...> sign; };
// clang-format on
PLEACH_FIELDS(Point, x, y);
PLEACH_FIELDS(Narrower, x, y);
PLEACH_FIELDS(Retyped, x, y);
PLEACH_FIELDS(Reordered, y, x);
PLEACH_FIELDS(Grown, x, y, z);
PLEACH_FIELDS(Nameless, x);
PLEACH_FIELDS(Opaque, items);
PLEACH_NAME(Point, "Point");
PLEACH_NAME(Narrower, "Point");
PLEACH_NAME(Retyped, "Point");
PLEACH_NAME(Reordered, "Point");
PLEACH_NAME(Grown, "Point");
PLEACH_NAME(Opaque, "Opaque");
using PlusFirst = Signed<Plus, Minus>;
using MinusFirst = Signed<Minus, Plus>;
PLEACH_FIELDS(Plus);
PLEACH_FIELDS(Minus);
PLEACH_FIELDS(PlusFirst, sign);
PLEACH_FIELDS(MinusFirst, sign);
PLEACH_NAME(Plus, "Plus");
PLEACH_NAME(Minus, "Minus");
PLEACH_NAME(PlusFirst, "Signed");
PLEACH_NAME(MinusFirst, "Signed");

std::string stored_sample() {
  std::ifstream file{"stored/sample-1.pleach", std::ios::binary};
  return {std::istreambuf_iterator<char>{file}, {}};
}

}  // namespace

TEST_CASE("a file of format 1 keeps opening, and its graph keeps its bytes and its digest") {
  Factory nodes;
  CHECK(load<Expr>(nodes, stored_sample()) == graph(nodes));
  CHECK(save(graph(nodes)) == stored_sample());
  CHECK(pleach::digest(graph(nodes)).hex() ==
        "e11cdac34b8ca1434b3238a7837415d2a4900d03a3731900217c4cb9b81fde5e");
  CHECK(pleach::digest(graph(nodes), {true, false}).hex() ==
        "603c163e4bda09348d00cdb9fd9b8fc54a2aa8db02d90daafe477c92c297e967");
}

TEST_CASE("a fresh identity and a node of another factory in an ignored field come back") {
  Factory nodes;
  Factory other;
  const Expr data = nodes.make(Data{.id = nodes.fresh()});
  const std::string bytes = save(nodes.make(Fn{{}, data, other.make<Var>("far")}));
  CHECK(load<Fn>(nodes, bytes) == nodes.make(Fn{{}, data, nodes.make<Var>("far")}));
}

TEST_CASE("load knows the types that its root reaches and those that it is given") {
  Factory nodes;
  const auto root = nodes.make(Fn{{}, nodes.make<Var>("x"), nodes.make<Point>(1, 2)});
  CHECK(load<Expr, Point>(nodes, save(root)) == root);
  CHECK(load<Ref<>, Fn, Point>(nodes, save(root)) == root);
  CHECK_THROWS_WITH(load<Expr>(nodes, save(root)),
                    ContainsSubstring("unknown node type \"Point\""));
  CHECK_THROWS_WITH((load<Point, Expr>(nodes, save(root))),
                    ContainsSubstring("its root is a sample::Fn"));
}

TEST_CASE("a struct that has changed is named with its field, never misread") {
  Factory nodes;
  const std::string bytes = save(nodes.make<Point>(-128, 128));
  CHECK_THROWS_WITH(load<Retyped>(nodes, bytes),
                    ContainsSubstring("Point.y (integer) where the struct has Point.y (float53)"));
  CHECK_THROWS_WITH(load<Reordered>(nodes, bytes),
                    ContainsSubstring("Point.x (integer) where the struct has Point.y"));
  CHECK_THROWS_WITH(load<Grown>(nodes, bytes),
                    ContainsSubstring("no more fields where the struct has Point.z"));
  CHECK_THROWS_WITH(load<MinusFirst>(nodes, save(nodes.make<PlusFirst>(Plus{}))),
                    ContainsSubstring("Signed.sign/0 (named Plus) where"));
  CHECK_THROWS_WITH(load<Narrower>(nodes, bytes),
                    ContainsSubstring("in Point.y, an integer does not fit"));
  CHECK(load<Narrower>(nodes, save(nodes.make<Point>(-128, 127))) ==
        nodes.make<Narrower>(-128, 127));
}

TEST_CASE("what cannot be stored is named") {
  Factory nodes;
  const auto both = nodes.make(Fn{{},
                                  nodes.make(Fn{{}, nodes.make<Var>("x"), nodes.make<Point>(1, 2)}),
                                  nodes.make<Grown>(1, 2, 3)});
  CHECK_THROWS_WITH(save(both), ContainsSubstring("two node types are stored as \"Point\""));
  CHECK_THROWS_WITH(save(nodes.make<Nameless>(1)),
                    ContainsSubstring("Nameless") && ContainsSubstring("PLEACH_NAME"));
  CHECK_THROWS_WITH(pleach::digest(nodes.make<Opaque>()),
                    ContainsSubstring("list<int") && ContainsSubstring("to_bytes"));
  Tree deep;
  for (int level = 0; level != 1000; ++level) {
    Tree outer;
    outer.branches.push_back(std::move(deep));
    deep = std::move(outer);
  }
  CHECK_THROWS_AS(save(nodes.make(Data{.tree = std::make_shared<const Tree>(std::move(deep))})),
                  pleach::LimitError);
}

TEST_CASE("every truncation and every changed byte is refused before a node is made") {
  Factory nodes;
  const std::string bytes = stored_sample();
  for (std::size_t at = 0; at != bytes.size(); ++at) {
    std::string changed = bytes;
    changed[at] ^= 1;
    REQUIRE_THROWS_AS(load<Expr>(nodes, changed), pleach::Error);
    REQUIRE_THROWS_WITH(load<Expr>(nodes, bytes.substr(0, at)), ContainsSubstring("truncated"));
  }
  CHECK(nodes.size() == 0);
  CHECK_THROWS_WITH(load<Expr>(nodes, "pleach text 1"), ContainsSubstring("load_text"));
  CHECK_THROWS_WITH(load<Expr>(nodes, "plain text"), ContainsSubstring("not a saved graph"));
  CHECK_THROWS_WITH(load<Expr>(nodes, "\x89PLEACH\n\x02"), ContainsSubstring("format version 2"));
}

TEST_CASE("damage under a correct checksum gives an error or a sound graph") {
  std::mt19937 random{1};
  const std::string bytes = stored_sample();
  int loaded = 0;
  for (int round = 0; round != 3000; ++round) {
    std::string damaged = bytes;
    // Mostly among the nodes, which come last.
    const std::size_t at =
        bytes.size() - 33 - random() % (round % 4 == 0 ? bytes.size() - 32 : 150);
    const std::string noise(random() % 3 == 0 ? random() % 11 : 1, static_cast<char>(random()));
    loaded += try_to_load(damaged.replace(at, 1, noise)) ? 1 : 0;
  }
  CHECK(loaded > 100);
  CHECK(loaded < 2000);
}

TEST_CASE("a length is checked against the file before anything is allocated") {
  Factory nodes;
  std::string bytes = save(nodes.make<Var>("name"));
  bytes.replace(bytes.rfind("\x04name"), 1, "\xff\xff\xff\xff\xff\xff\xff\x7f");
  CHECK_THROWS_WITH(load<Var>(nodes, resealed(bytes)),
                    ContainsSubstring("more than the bytes that are left"));
}

TEST_CASE("sharing is kept, and depth is no obstacle") {
  pleach::test::on_small_stack([] {
    Factory nodes;
    Factory other;
    Expr doubling = nodes.make<Var>("x");
    for (int level = 0; level != 50'000; ++level) {
      doubling = nodes.make(Fn{{}, doubling, doubling});
    }
    const std::string bytes = save(doubling);
    CHECK(bytes.size() < 5 * 50'000);
    CHECK(save(load<Expr>(other, bytes)) == bytes);
    CHECK(pleach::digest(load<Expr>(other, bytes)) == pleach::digest(doubling));
  });
}

namespace {

__extension__ using Huge = __int128;
__extension__ using HugeBits = unsigned __int128;

template <class T>
struct Box {
  T value;
};
template <class T>
constexpr auto pleach_fields(std::type_identity<Box<T>>) {
  return pleach::describe(pleach::field("value", &Box<T>::value));
}
template <class T>
constexpr std::string_view pleach_name(std::type_identity<Box<T>>) {
  return "Box";
}

template <class To, class From>
To reloaded(const From& value) {
  Factory nodes;
  return load<Box<To>>(nodes, save(nodes.make(Box<From>{value})))->value;
}

struct Animal {
  virtual ~Animal() = default;
  int legs = 4;
};
PLEACH_FIELDS(Animal, legs);
struct Dog : Animal {};

}  // namespace

TEST_CASE("times, wide integers, paths and all strings come back") {
  using namespace std::chrono_literals;
  const std::tuple values{-90s,
                          1.5ms,
                          std::chrono::sys_seconds{7s},
                          static_cast<Huge>(HugeBits{1} << 127U),
                          ~HugeBits{},
                          std::filesystem::path{"a//b"},
                          std::u8string{u8"é"},
                          std::u16string{u"é"}};
  CHECK(pleach::Equal{}(reloaded<std::remove_const_t<decltype(values)>>(values), values));
  CHECK(reloaded<int>(Huge{-5}) == -5);
  CHECK_THROWS_WITH(reloaded<std::int64_t>(Huge{1} << 100), ContainsSubstring("more than 64 bits"));
  CHECK_THROWS_WITH(reloaded<std::chrono::seconds>(5ms), ContainsSubstring("no time in s"));
}

TEST_CASE("an object of which only a base is described is neither merged nor cut down") {
  Factory nodes;
  using Held = Box<std::shared_ptr<const Animal>>;
  const auto dog = nodes.make(Held{std::make_shared<Dog>()});
  const auto other = nodes.make(Held{std::make_shared<Dog>()});
  CHECK(dog != other);
  CHECK(pleach::first_difference(dog, other).value().path == pleach::Path{"value"});
  CHECK_THROWS_WITH(save(dog), ContainsSubstring("Dog cannot be saved or digested"));
  CHECK_THROWS_AS(pleach::digest(dog), pleach::Error);
}
