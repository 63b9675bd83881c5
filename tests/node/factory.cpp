// Making nodes, sharing them, and the end of their lives.

#include <boost/hana/define_struct.hpp>

#include "language.hpp"

using namespace calc;
using pleach::Factory;
using pleach::Identity;
using pleach::Ref;

namespace {

struct Mixed {
  double real;
  std::size_t count;
  std::string text;
  std::optional<float> weight;
  std::optional<Expr> child;
  std::variant<bool, std::int64_t, double, std::string> constant;
  std::complex<double> complex;
};
PLEACH_FIELDS(Mixed, real, count, text, weight, child, constant, complex);

struct Nil {};
struct Unit {};
PLEACH_FIELDS(Nil);
PLEACH_FIELDS(Unit);

struct Draw {
  Identity identity;
  Expr scale;
};
PLEACH_FIELDS(Draw, identity, scale);

template <class T>
struct Box {
  T value;
};
template <class T>
constexpr auto pleach_fields(std::type_identity<Box<T>>) {
  return pleach::describe(pleach::field("value", &Box<T>::value));
}

struct Negate {
  BOOST_HANA_DEFINE_STRUCT(Negate, (Expr, operand));
};

struct Scaled {
  Scaled(Expr child, int percent) : operand{std::move(child)}, factor{percent / 100.0} {}
  Expr operand;
  double factor;
};
PLEACH_FIELDS(Scaled, operand, factor);

struct alignas(256) Aligned {
  int value;
};
PLEACH_FIELDS(Aligned, value);

struct Colliding {
  int value;
  bool operator==(const Colliding&) const = default;
  friend std::size_t hash_value(const Colliding&) { return 0; }
};

// Takes any number, as the big integers of other libraries do.
struct Decimal {
  template <class Number>
  Decimal(const Number& number) : digits{std::to_string(number)} {}
  bool operator==(const Decimal&) const = default;
  friend std::size_t hash_value(const Decimal& decimal) { return decimal.digits.size(); }
  std::string digits;
};

struct Price {
  Decimal amount;
  double rate;
};
PLEACH_FIELDS(Price, amount, rate);

struct Owned {
  std::unique_ptr<int> value;
  bool operator==(const Owned& other) const { return *value == *other.value; }
  friend std::size_t hash_value(const Owned&) { return 0; }
};

// Constructs that bind variables.
struct Letrec {
  std::vector<Ref<Var>> vars;
  std::vector<Expr> values;
  Expr body;
};
struct Function {
  Ref<Var> name;
  std::vector<Ref<Var>> params;
  Expr body;
};
struct Loop {
  Expr stop;
  Ref<Var> index;
  std::vector<Ref<Var>> carried;
  Expr body;
  std::optional<Ref<Var>> result;
  int width;
};
PLEACH_FIELDS(Letrec, bind(vars), values, body);
PLEACH_FIELDS(Function, def(name), bind(params), body);
PLEACH_FIELDS(Loop, stop, scope(bind(index), bind(carried), body), def(result),
              compare_as(width, [](int bits) { return bits > 32; }));

struct Late {
  Ref<struct LateName> name;
};
struct LateName {
  int number;
};
Ref<Late> make_late(Factory& nodes) { return nodes.make<Late>(nodes.make<LateName>(1)); }
PLEACH_FIELDS(Late, bind(name));
PLEACH_FIELDS(LateName, variable(number));

}  // namespace

TEST_CASE("equal content is one node, however it is written") {
  Factory nodes;
  const Expr x = nodes.make<Var>("x");
  const Expr one = nodes.make<Num>(1);
  const Ref<Add> sum = nodes.make<Add>(x, one);
  const Add value{x, one};

  CHECK(sum == nodes.make<Add>(nodes.make<Var>(std::string{"x"}), nodes.make<Num>(1.0)));
  CHECK(sum == nodes.make(Add{.lhs = x, .rhs = one}));
  CHECK(sum == nodes.make<Add>({x, one}));
  CHECK(sum == nodes.make(value));
  CHECK(sum == nodes.make<Add>(*sum));
  CHECK(nodes.size() == 3);
  CHECK(sum != nodes.make<Add>(one, x));
}

TEST_CASE("arguments convert to the members, in the order declared") {
  Factory nodes;
  const Ref<Var> x = nodes.make<Var>("x");
  const int count = 2;
  const auto mixed = nodes.make<Mixed>(count, count, "text", 0.5, x, 7, 1);
  CHECK(mixed == nodes.make(Mixed{2.0, 2, "text", 0.5F, x, std::int64_t{7}, {1.0, 0.0}}));
  CHECK_FALSE(nodes.make<Mixed>(1.0F, 1U, "", std::nullopt, std::nullopt, "s", 0.0)->child);
  CHECK(nodes.make<Let>(x, nodes.make<Num>(1), x)->var == x);
  CHECK(nodes.make<Box<Decimal>>(12)->value.digits == "12");
  CHECK(nodes.make<Price>(12, count)->amount.digits == "12");
}

TEST_CASE("members left out at the end take their defaults") {
  Factory nodes;
  CHECK(nodes.make<Call>("f") == nodes.make<Call>("f", std::vector<Expr>{}, nullptr));
  CHECK(nodes.make<Num>()->value == 0);
}

TEST_CASE("a change to any one field makes another node") {
  Factory nodes;
  const auto base = nodes.make<Mixed>(0.0, 0, "", std::nullopt, std::nullopt, false, 0.0);
  const Nodes changed{base,
                      with(base, &Mixed::real, -0.0),
                      with(base, &Mixed::count, 1),
                      with(base, &Mixed::text, "a"),
                      with(base, &Mixed::weight, 0.0F),
                      with(base, &Mixed::child, nodes.make<Num>(0)),
                      with(base, &Mixed::constant, 0.0),
                      with(base, &Mixed::complex, {0.0, -0.0})};
  std::set<std::size_t> hashes;
  for (const Ref<>& node : changed) {
    CHECK(std::count(changed.begin(), changed.end(), node) == 1);
    hashes.insert(std::hash<Ref<>>{}(node));
  }
  CHECK(hashes.size() == changed.size());
}

TEST_CASE("constants that differ stay apart, and a NaN is found again") {
  Factory nodes;
  const double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK(nodes.make<Num>(nan) == nodes.make<Num>(nan));
  CHECK(nodes.make<Num>(0.0) != nodes.make<Num>(-0.0));

  using Constant = Box<std::variant<bool, int, double>>;
  CHECK(nodes.make<Constant>(true)->value.index() == 0);
  CHECK(nodes.make<Constant>(1)->value.index() == 1);
  CHECK(nodes.make<Constant>(1.0)->value.index() == 2);
}

TEST_CASE("nodes that differ only in an ignored field each keep theirs") {
  Factory nodes;
  const auto here = nodes.make<Var>("x", Span{1, 2});
  const auto there = nodes.make<Var>("x", Span{3, 4});
  CHECK(here != there);
  CHECK(here->span.line == 1);
  CHECK(there->span.line == 3);
  CHECK(nodes.make(Call{"f", {}, here}) != nodes.make(Call{"f", {}, there}));
}

TEST_CASE("types with the same content are different nodes") {
  Factory nodes;
  CHECK(nodes.make<Nil>() == nodes.make(Nil{}));
  CHECK(nodes.make<Nil>() != nodes.make<Unit>());
  CHECK(nodes.make<Box<double>>(1) != nodes.make<Num>(1));
}

TEST_CASE("a match of hashes is confirmed") {
  Factory nodes;
  const Expr child = nodes.make<Num>(1);
  for (int round = 0; round != 2; ++round) {
    for (int i = 0; i != 100; ++i) {
      CHECK(nodes.make<Box<Colliding>>(Colliding{i})->value.value == i);
      const auto parent = nodes.make<Box<std::pair<Expr, Colliding>>>({{child, {i}}});
      CHECK(parent->value.second.value == i);
    }
    CHECK(nodes.size() == 201);
  }
}

TEST_CASE("any described struct is a node type") {
  Factory nodes;
  const Expr x = nodes.make<Var>("x");
  CHECK(listed(children(nodes.make<Negate>(x))) == Nodes{x});
  CHECK(nodes.make<Scaled>(x, 50)->factor == 0.5);
  CHECK(make_late(nodes)->name->number == 1);
  CHECK(nodes.make<Box<std::vector<bool>>>({{true}}) ==
        nodes.make<Box<std::vector<bool>>>({{true}}));
  CHECK(nodes.make<Box<Owned>>(Owned{std::make_unique<int>(1)}) ==
        nodes.make<Box<Owned>>(Owned{std::make_unique<int>(1)}));
}

TEST_CASE("binding constructs list their children in visiting order") {
  Factory nodes;
  const auto f = nodes.make<Var>("f");
  const auto x = nodes.make<Var>("x");
  const Expr one = nodes.make<Num>(1);
  CHECK(listed(children(nodes.make<Let>(x, one, f))) == Nodes{one, x, f});
  CHECK(listed(children(nodes.make(Letrec{{f}, {one}, x}))) == Nodes{f, one, x});
  CHECK(listed(children(nodes.make(Function{f, {x}, one}))) == Nodes{f, x, one});
  CHECK(listed(children(nodes.make(Loop{one, x, {f}, x, f, 64}))) == Nodes{one, x, f, x, f});
}

TEST_CASE("a node may be over-aligned, or larger than a page of nodes") {
  using Large = Box<std::array<int, 50'000>>;
  Factory nodes;
  Large large{};
  for (int i = 0; i != 600; ++i) {
    const auto node = nodes.make<Aligned>(i % 300);
    CHECK(reinterpret_cast<std::uintptr_t>(&*node) % 256 == 0);
    CHECK(node->value == i % 300);
  }
  for (int i = 0; i != 6; ++i) {
    large.value.back() = i % 3;
    CHECK(nodes.make(large)->value.back() == i % 3);
  }
  CHECK(nodes.size() == 303);
}

TEST_CASE("a null child throws, naming the type and the field") {
  Factory nodes;
  const Expr x = nodes.make<Var>("x");
  CHECK_THROWS_AS(nodes.make<Add>(x, Expr{}), pleach::Error);
  CHECK_THROWS_WITH(nodes.make<Add>(x, nullptr), ContainsSubstring("Add.rhs is null"));
  CHECK_THROWS_WITH(nodes.make(Call{"f", {x, {}}}), ContainsSubstring("Call.arguments[1] is null"));
  CHECK(nodes.size() == 1);
}

TEST_CASE("a child from another factory throws, naming the type and the field") {
  Factory nodes;
  Factory others;
  const Expr ours = nodes.make<Num>(1);
  const Expr theirs = others.make<Num>(1);
  CHECK(ours != theirs);
  CHECK_THROWS_WITH(nodes.make<Add>(theirs, ours),
                    ContainsSubstring("Add.lhs is a node from another factory"));
}

TEST_CASE("a handle in an ignored field is kept alive, but is no child") {
  Factory nodes;
  Factory others;
  auto call = nodes.make(Call{"f", {}, nodes.make<Num>(1)});
  auto foreign = nodes.make(Call{"f", {}, others.make<Num>(2)});
  nodes.collect();
  others.collect();
  CHECK(children(call).empty());
  CHECK(pleach::cast<Num>(call->origin)->value == 1);
  CHECK(pleach::cast<Num>(foreign->origin)->value == 2);

  call = foreign = nullptr;
  nodes.collect();
  others.collect();
  CHECK(nodes.size() + others.size() == 0);
}

TEST_CASE("dropping a handle frees nothing, and collect frees all that none reaches") {
  Factory nodes;
  const auto payload = std::make_shared<const int>(1);
  const Expr kept = nodes.make<Add>(nodes.make<Num>(1), nodes.make<Num>(2));
  nodes.make<Add>(kept, nodes.make<Add>(kept, nodes.make<Num>(3)));
  nodes.make<Box<std::shared_ptr<const int>>>(payload);
  CHECK(nodes.size() == 7);
  CHECK(payload.use_count() == 2);

  nodes.collect();
  CHECK(nodes.size() == 3);
  CHECK(payload.use_count() == 1);
  CHECK(kept == nodes.make<Add>(nodes.make<Num>(1), nodes.make<Num>(2)));
}

TEST_CASE("a handle that outlives its factory can be read, but not built from") {
  const auto payload = std::make_shared<const int>(1);
  Ref<Add> sum;
  Ref<> box;
  {
    Factory nodes;
    sum = nodes.make<Add>(nodes.make<Num>(1), nodes.make<Num>(2));
    box = nodes.make<Box<std::shared_ptr<const int>>>(payload);
  }
  CHECK(pleach::to_text(sum) == "Add{lhs: Num{value: 1.0}, rhs: Num{value: 2.0}}");
  CHECK(sum.type_name() == "calc::Add");
  CHECK(post_order(sum).size() == 3);

  Factory others;
  CHECK_THROWS_WITH(sum.factory(), ContainsSubstring("has been destroyed"));
  CHECK_THROWS_AS(others.make<Add>(sum, sum), pleach::Error);
  CHECK_THROWS_AS(with(sum, &Add::lhs, sum->rhs), pleach::Error);
  CHECK_THROWS_AS(map_children(sum, [&](const Ref<>&) { return sum; }), pleach::Error);

  box = nullptr;
  CHECK(payload.use_count() == 1);
}

TEST_CASE("fresh identities keep nodes apart, in any factory") {
  Factory nodes;
  Factory others;
  std::unordered_set<Identity> seen{Identity{}};
  for (int i = 0; i != 1000; ++i) {
    seen.insert({nodes.fresh(), others.fresh()});
  }
  CHECK(seen.size() == 2001);

  const Expr one = nodes.make<Num>(1);
  CHECK(nodes.make<Draw>(nodes.fresh(), one) != nodes.make<Draw>(nodes.fresh(), one));
}

TEST_CASE("keyed and derived identities are repeatable") {
  const Identity key{"key"};
  CHECK(key == Identity{std::string{"key"}});
  CHECK(key.derive("a") == Identity{"key"}.derive("a"));
  const std::set<Identity> all{{},
                               Identity{""},
                               key,
                               Identity{}.derive("key"),
                               key.derive(""),
                               key.derive("ab"),
                               key.derive("a").derive("b"),
                               key.derive("b").derive("a")};
  CHECK(all.size() == 8);
}

TEST_CASE("an identity has the same bits in every build") {
  using Bits = std::array<std::uint64_t, 2>;
  constexpr Identity key{"key"};
  CHECK(std::bit_cast<Bits>(key) == Bits{0x2bca0466992a8331, 0x11e46c6f010c213a});
  CHECK(std::bit_cast<Bits>(key.derive("label")) == Bits{0xb27dc7afba5faf15, 0xc041b480c6a7f433});
  CHECK(pleach::to_text(key) == "#2bca0466");
}

TEST_CASE("rebuilding a node keeps its identity") {
  Factory nodes;
  const Expr two = nodes.make<Num>(2);
  const auto draw = nodes.make<Draw>(nodes.fresh(), nodes.make<Num>(1));
  CHECK(with(draw, &Draw::scale, two)->identity == draw->identity);
  CHECK(map_children(draw, [&](const Ref<>&) { return two; }) == with(draw, &Draw::scale, two));
}

namespace {

struct Located {
  Expr child;
  Span span;
  bool has_child = child != nullptr;
};
PLEACH_FIELDS(Located, child, span, has_child);

}  // namespace

TEST_CASE("a member left to its default sees the children before it") {
  Factory nodes;
  const Expr child = nodes.make<Num>(1);
  CHECK(nodes.make<Located>(child, Span{1, 2})->has_child);
  CHECK(nodes.make<Located>(child, 1, 2)->has_child);
}
