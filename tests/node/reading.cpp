// Handles, and the ways to read and rebuild the nodes behind them.

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/reverse.hpp>
#include <range/v3/view/transform.hpp>

#include <random>

#include "language.hpp"

using namespace calc;
using pleach::Cursor;
using pleach::Factory;
using pleach::Path;
using pleach::Ref;

namespace {

struct Case {
  int label;
  Expr body;
};
PLEACH_FIELDS(Case, label, body);

// Children in every kind of container.
struct Nest {
  std::optional<Expr> maybe{};
  std::variant<int, Expr> either{};
  std::tuple<int, Expr, std::array<Expr, 1>> tuple;
  std::vector<Case> cases{};
  std::shared_ptr<const Case> shared{};
  std::unordered_map<std::string, Expr> named{};
  std::map<int, Expr> numbered{};
  std::multimap<int, Expr> repeated{};
};
PLEACH_FIELDS(Nest, maybe, either, tuple, cases, shared, named, numbered, repeated);

Ref<Nest> make_nest(Factory& nodes, int first) {
  const auto num = [&](int offset) -> Expr { return nodes.make<Num>(first + offset); };
  return nodes.make(Nest{.maybe = num(0),
                         .either = num(1),
                         .tuple = {0, num(2), {num(3)}},
                         .cases = {{0, num(4)}},
                         .shared = std::make_shared<const Case>(Case{0, num(5)}),
                         .named = {{"b\"]", num(7)}, {"c", num(8)}, {"a", num(6)}},
                         .numbered = {{-5, num(9)}},
                         .repeated = {{7, num(10)}, {7, num(11)}}});
}

struct Statement {
  int line = 0;
};
struct Return : Statement {
  Expr value;
};
struct Break : Statement {};
struct Block {
  std::vector<Ref<Return, Break>> statements;
};
struct Function {
  Ref<Block> body;
};
PLEACH_FIELDS(Return, value, ignore(line));
PLEACH_FIELDS(Break, ignore(line));
PLEACH_FIELDS(Block, scope(statements));
PLEACH_FIELDS(Function, body);

std::string name_of(const Var& var) { return var.name; }
std::string anything(const Ref<>&) noexcept { return "?"; }

// Used while one of its types is only declared.
using Early = Ref<Num, struct Later>;
double value_or_zero(const Early& node) {
  return match(
      node, [](const Num& num) { return num.value; }, [](const Ref<>&) { return 0.0; });
}
Early reset(const Early& node) { return with(node, &Num::value, 0); }
struct Later {};
PLEACH_FIELDS(Later);

struct Sample {
  Factory nodes;
  Ref<Var> x = nodes.make<Var>("x");
  Ref<Num> one = nodes.make<Num>(1);
  Ref<Add> sum = nodes.make<Add>(x, one);
  Expr root = nodes.make<Add>(sum, sum);
};

}  // namespace

TEST_CASE("a handle is one pointer wide, and widens but never narrows") {
  STATIC_REQUIRE(sizeof(Expr) == sizeof(void*));
  STATIC_REQUIRE(std::is_nothrow_move_constructible_v<Expr>);
  STATIC_REQUIRE(std::is_convertible_v<Ref<Num>, Expr>);
  STATIC_REQUIRE(std::is_convertible_v<Ref<Num, Add>, Ref<Add, Num>>);
  STATIC_REQUIRE(std::is_convertible_v<Expr, Ref<>>);
  STATIC_REQUIRE_FALSE(std::is_constructible_v<Ref<Num>, Expr>);
  STATIC_REQUIRE_FALSE(std::is_constructible_v<Expr, Ref<>>);
  STATIC_REQUIRE(std::is_same_v<decltype(*Ref<Num>{}), const Num&>);
}

TEST_CASE("a default handle is null, and reading it throws") {
  const Ref<Num> null;
  CHECK_FALSE(null);
  CHECK(null == nullptr);
  CHECK(null == Expr{});
  CHECK(pleach::to_text(null) == "null");
  CHECK_FALSE(is<Num>(null));
  CHECK_FALSE(as<Ref<>>(null));
  CHECK_THROWS_AS(cast<Num>(null), pleach::Error);
  CHECK_THROWS_AS(null->value, pleach::Error);
  CHECK_THROWS_AS(null.factory(), pleach::Error);
  CHECK_THROWS_AS(match(null, anything), pleach::Error);
  CHECK_THROWS_AS(children(null), pleach::Error);
  CHECK_THROWS_AS(post_order(null), pleach::Error);
  CHECK_THROWS_AS(Cursor{null}, pleach::Error);
}

TEST_CASE_METHOD(Sample, "a handle knows its factory and its type, and prints its node") {
  CHECK(&root.factory() == &nodes);
  CHECK(root.type_name() == "calc::Add");
  CHECK(nodes.make<Break>().type_name() == "Break");
  std::ostringstream out;
  out << one;
  CHECK(out.str() == "Num{value: 1.0}");
}

TEST_CASE_METHOD(Sample, "is, as and cast take a node type or a handle type") {
  const Ref<> any = one;
  CHECK(is<Num>(any));
  CHECK(is<Expr>(any));
  CHECK_FALSE(is<Ref<Var, Add>>(any));
  CHECK(as<Num>(any)->value == 1);
  CHECK(as<Expr>(any) == one);
  CHECK_FALSE(as<Var>(any));
  CHECK(cast<Ref<Num>>(any) == one);
  CHECK_THROWS_WITH((cast<Ref<Var, Add>>(any)),
                    ContainsSubstring("expected Var or Add but found Num{value: 1.0}"));
}

TEST_CASE_METHOD(Sample, "handles are keys, alone or inside a value") {
  std::unordered_map<Expr, int> counts{{x, 1}};
  ++counts[nodes.make<Var>("x")];
  CHECK(counts.at(x) == 2);

  const std::unordered_set<Case, pleach::Hash, pleach::Equal> cases{{1, x}, {1, sum}, {1, x}};
  CHECK(cases.size() == 2);
  CHECK(pleach::Equal{}(x, sum->lhs));
  CHECK_FALSE(pleach::Equal{}(x, one));
  CHECK(pleach::Hash{}(x) == pleach::Hash{}(sum->lhs));
}

TEST_CASE_METHOD(Sample, "the hash of a node does not depend on its factory or its age") {
  Factory others;
  const Expr other_one = others.make<Num>(1);
  const Expr other_sum = others.make<Add>(others.make<Var>("x"), other_one);
  CHECK(std::hash<Expr>{}(other_sum) == std::hash<Expr>{}(sum));
}

TEST_CASE_METHOD(Sample, "match calls the handler that takes the node's type") {
  const auto kind = [](const Ref<Num, Var, Add>& node) {
    return match(
        node, [](const Add&) { return "add"; }, name_of,
        [](Num num) noexcept { return std::to_string(static_cast<int>(num.value)); });
  };
  CHECK(kind(sum) == "add");
  CHECK(kind(x) == "x");
  CHECK(kind(one) == "1");
}

TEST_CASE_METHOD(Sample, "a last handler gets the rest") {
  CHECK(match(Ref<>{x}, name_of, anything) == "x");
  CHECK(match(Ref<>{one}, &name_of, &anything) == "?");
  CHECK(match(root, name_of, anything) == "?");
  CHECK(match(
            Ref<>{one}, [](const Expr&) { return 1; }, [](const auto&) { return 2; }) == 1);
}

TEST_CASE_METHOD(Sample, "match and with may come before the types that they do not name") {
  CHECK(value_or_zero(one) == 1);
  CHECK(value_or_zero(reset(one)) == 0);
  CHECK(value_or_zero(nodes.make<Later>()) == 0);
}

TEST_CASE_METHOD(Sample, "a generic handler is compiled only for the types left to it") {
  const auto value = [](const Ref<Num, Add>& node) {
    return match(
        node, [](const auto& num) { return num.value; }, [](const Add&) { return -1; });
  };
  CHECK(value(one) == 1);
  CHECK(value(sum) == -1);
}

TEST_CASE_METHOD(Sample, "a handler may have state, or several overloads") {
  struct Counter {
    int nums = 0, vars = 0;
    void operator()(const Num&) { ++nums; }
    void operator()(const Var&) { ++vars; }
  } counter;
  match(Ref<Num, Var>{x}, counter);
  CHECK(counter.vars == 1);
  CHECK(counter.nums == 0);
  CHECK(match(one, [calls = 0](const Num&) mutable { return ++calls; }) == 1);
}

TEST_CASE_METHOD(Sample, "a handler of a base class takes the nodes that derive from it") {
  const auto line = [](const Ref<Return, Break, Num>& node) {
    return match(
        node, [](const Statement& statement) { return statement.line; },
        [](const Break&) { return -1; }, [](const Ref<>&) { return 0; });
  };
  CHECK(line(nodes.make<Return>(Statement{7}, x)) == 7);
  CHECK(line(nodes.make<Break>()) == -1);
  CHECK(line(one) == 0);
}

TEST_CASE_METHOD(Sample, "match returns a type that holds every handler's result") {
  const Expr result = match(
      root, [&](const Num&) { return one; }, [&](const Var&) { return x; },
      [](const Add& add) { return add.lhs; }, [&](const auto&) { return sum; });
  CHECK(result == sum);
  CHECK(&match(x, [](const Var& var) -> const std::string& { return var.name; }) == &x->name);
}

TEST_CASE_METHOD(Sample, "children repeats a shared node, and post_order does not") {
  CHECK(listed(children(root)) == Nodes{sum, sum});
  CHECK(children(x).empty());
  CHECK(listed(post_order(root)) == Nodes{x, one, sum, root});
}

TEST_CASE_METHOD(Sample, "post_order from several roots enters only what it is told to") {
  Nodes asked;
  const auto all_but_x = [&](const pleach::Ref<>& node) { return asked.emplace_back(node) != x; };
  CHECK(pleach::post_order({one, root, sum}, all_but_x) == Nodes{one, sum, root});
  CHECK(asked == Nodes{one, root, sum, x});
  CHECK(pleach::post_order({root}, [&](const pleach::Ref<>& node) { return node != sum; }) ==
        Nodes{root});
}

TEST_CASE_METHOD(Sample, "the views compose with range-v3") {
  STATIC_REQUIRE(ranges::view_<pleach::NodeView>);
  STATIC_REQUIRE(ranges::random_access_range<pleach::NodeView>);
  const auto leaves = post_order(root) | ranges::views::reverse |
                      ranges::views::filter([](const Ref<>& node) { return !is<Add>(node); }) |
                      ranges::views::transform([](const Ref<>& node) { return node.type_name(); }) |
                      ranges::to_vector;
  CHECK(leaves == std::vector<std::string_view>{"calc::Num", "calc::Var"});
  CHECK((children(sum) | ranges::to<Nodes>) == Nodes{x, one});
  CHECK(children(sum)[1] == one);
  CHECK(post_order(root).back() == root);
}

TEST_CASE_METHOD(Sample, "the views work with the standard ranges") {
  STATIC_REQUIRE(std::ranges::contiguous_range<pleach::NodeView>);
  STATIC_REQUIRE(std::ranges::enable_view<pleach::NodeView>);
  CHECK(std::ranges::count(children(root), Ref<>{sum}) == 2);
  CHECK(std::ranges::equal(children(sum), std::vector<Expr>{x, one}));
  CHECK(std::ranges::distance(post_order(root)) == 4);
}

TEST_CASE("a view keeps its nodes alive") {
  Factory nodes;
  const auto view = post_order(nodes.make<Add>(nodes.make<Num>(1), nodes.make<Num>(2)));
  nodes.collect();
  CHECK(nodes.size() == 3);
  CHECK(cast<Num>(view.front())->value == 1);
}

TEST_CASE("children are found in every container, each with its path") {
  Factory nodes;
  const Ref<Nest> nest = make_nest(nodes, 0);
  const std::vector<std::string> paths{"maybe",         "either",           "tuple[1]",
                                       "tuple[2][0]",   "cases[0].body",    "shared.body",
                                       R"(named["a"])", R"(named["b\"]"])", R"(named["c"])",
                                       "numbered[-5]",  "repeated[0]",      "repeated[1]"};
  REQUIRE(children(nest).size() == paths.size());
  Cursor cursor{nest};
  for (std::size_t i = 0; i != paths.size(); ++i) {
    REQUIRE(cursor.next());
    CHECK(cursor.path().text() == paths[i]);
    CHECK(cursor.node() == nodes.make<Num>(i));
    CHECK(children(nest).begin()[i] == cursor.node());
    CHECK(at(nest, cursor.path()) == cursor.node());
  }
  CHECK(at(nest, Path{}.field("named").key("b\"]")) == nodes.make<Num>(7));
}

TEST_CASE("map_children reaches into every container, and leaves the original alone") {
  Factory nodes;
  const Ref<Nest> nest = make_nest(nodes, 0);
  const std::string before = pleach::to_text(nest, 1000);
  const Ref<Nest> mapped = map_children(
      nest, [&](const Ref<>& child) { return nodes.make<Num>(cast<Num>(child)->value + 100); });
  CHECK(mapped == make_nest(nodes, 100));
  CHECK(pleach::to_text(nest, 1000) == before);
  CHECK(map_children(nest, [](auto child) { return child; }) == nest);
}

TEST_CASE_METHOD(Sample, "map_children narrows each child to the handle that the function takes") {
  const Expr let = nodes.make<Let>(x, one, x);
  CHECK(map_children(let, [](const Expr& child) { return child; }) == let);
  CHECK_THROWS_WITH(map_children(let, [](const Ref<Var>& child) { return child; }),
                    ContainsSubstring("expected Var but found Num"));
}

TEST_CASE_METHOD(Sample, "map_children keeps ignored fields") {
  const auto call = nodes.make(Call{"f", {x}, x});
  CHECK(map_children(call, [&](const Ref<>&) { return one; }) == nodes.make(Call{"f", {one}, x}));
}

TEST_CASE_METHOD(Sample, "map_children throws, naming the field, if a result does not fit") {
  Factory others;
  const Expr let = nodes.make<Let>(x, one, x);
  const auto fill = [&](const Ref<>& result) {
    return map_children(let, [&](const Ref<>&) { return result; });
  };
  CHECK_THROWS_WITH(fill(one), ContainsSubstring("Let.var takes Var, not Num{value: 1.0}"));
  CHECK_THROWS_WITH(fill(nullptr), ContainsSubstring("Let.value is null"));
  CHECK_THROWS_WITH(fill(others.make<Var>("x")), ContainsSubstring("another factory"));
}

TEST_CASE_METHOD(Sample, "with sets one member") {
  CHECK(with(sum, &Add::lhs, one) == nodes.make<Add>(one, one));
  CHECK(with(root, &Add::rhs, x)->rhs == x);
  CHECK(with(Ref<>{one}, &Num::value, 2)->value == 2);
  CHECK(with(nodes.make<Call>("f"), &Call::arguments, {x, one})->arguments.size() == 2);
  CHECK(with(x, &Var::name, "x") == x);
  CHECK_THROWS_WITH(with(root, &Num::value, 2), ContainsSubstring("expected Num"));
}

TEST_CASE_METHOD(Sample, "with sets an inherited member") {
  const Ref<Return> result = nodes.make<Return>(Statement{1}, x);
  const Ref<Return> moved = nodes.make<Return>(Statement{2}, x);
  CHECK(with(result, &Return::line, 2) == moved);
  CHECK(with(Ref<Break, Return, Num>{result}, &Return::line, 2) == moved);
  CHECK_THROWS_WITH(with(Ref<Break, Return, Num>{one}, &Return::line, 2),
                    ContainsSubstring("expected Break or Return"));
}

TEST_CASE_METHOD(Sample, "a path prints as fields and indices, and at follows it") {
  const auto stop = nodes.make<Break>();
  const auto block = nodes.make(Block{{stop, stop, nodes.make<Return>(Statement{}, sum)}});
  const auto function = nodes.make<Function>(block);
  const Path path = Path{}.field("body").field("statements").index(2).field("value");
  CHECK(pleach::to_text(path) == "body.statements[2].value");
  CHECK(at(function, path) == sum);
  CHECK(at(function, path / Path{"rhs"}) == one);
  CHECK(at(function, Path{}) == function);
}

TEST_CASE_METHOD(Sample, "a path that ends at a plain field leads to the node that holds it") {
  CHECK(at(root, Path{"lhs.rhs.value"}) == one);
  CHECK(at(root, Path{"rhs.lhs.span.line"}) == x);
}

TEST_CASE_METHOD(Sample, "a path that leads nowhere throws") {
  const auto call = nodes.make(Call{"f", {sum}});
  for (const char* text :
       {"argument", "argumentss", "arguments[1]", "arguments[-1]", "arguments[", "arguments[00]",
        "arguments[99999999999999999999]", "arguments.lhs", "arguments[0]lhs", "arguments[0].",
        "arguments[0]..lhs", "arguments[0][0]", "function.size", "origin.value", ".function"}) {
    CAPTURE(text);
    CHECK_THROWS_WITH(at(call, Path{text}), ContainsSubstring("leads nowhere"));
  }
}

TEST_CASE_METHOD(Sample,
                 "replace_at edits one place of a shared node, and makes only the way there") {
  const std::size_t before = nodes.size();
  const Expr edited = replace_at(root, Path{"rhs.lhs"}, one);
  CHECK(nodes.size() == before + 2);
  CHECK(edited == nodes.make<Add>(sum, nodes.make<Add>(one, one)));
  CHECK(replace_at(root, Path{"rhs.lhs"}, x) == root);
  CHECK(replace_at(root, Path{}, x) == x);
  CHECK(replace_at(nodes.make(Call{"f", {x, x}, sum}), Path{"arguments[1]"}, one) ==
        nodes.make(Call{"f", {x, one}, sum}));
}

TEST_CASE_METHOD(Sample, "replace_at reaches into every container") {
  const Ref<Nest> nest = make_nest(nodes, 0);
  for (Cursor cursor{nest}; cursor.next();) {
    const auto only_there = [&](const Ref<>& child) { return child == cursor.node() ? x : child; };
    CHECK(replace_at(nest, cursor.path(), x) == map_children(nest, only_there));
  }
}

TEST_CASE_METHOD(Sample, "replace_at at a random place gives what plain recursion gives") {
  std::mt19937 random{1};
  for (int round = 0; round != 200; ++round) {
    std::vector<Expr> pool{x, one};
    const auto any = [&] { return pool[pool.size() - 1 - random() % 2]; };
    for (int i = 0; i != 6; ++i) {
      pool.push_back(random() % 2 == 0 ? Expr{nodes.make(Add{any(), any()})}
                                       : nodes.make(Call{"f", {any(), any(), any()}, x}));
    }
    Cursor cursor{pool.back()};
    const std::function<Ref<>(const Ref<>&)> descend = [&](const Ref<>& node) -> Ref<> {
      std::size_t chosen = random() % std::max<std::size_t>(children(node).size(), 1);
      if (random() % 8 == 0 || !cursor.down(chosen)) {
        return root;
      }
      return map_children(
          node, [&](const Ref<>& child) { return chosen-- == 0 ? descend(child) : child; });
    };
    const Ref<> expected = descend(pool.back());
    REQUIRE(replace_at(pool.back(), cursor.path(), root) == expected);
  }
}

TEST_CASE_METHOD(Sample, "replace_at says what is wrong with a path or a node") {
  Factory others;
  const Expr call = nodes.make(Call{"f", {nodes.make<Let>(x, one, x)}, sum});
  const auto put = [&](const char* path, const Ref<>& node) {
    return replace_at(call, Path{path}, node);
  };
  CHECK_THROWS_WITH(put("arguments[1]", one), ContainsSubstring("leads nowhere"));
  CHECK_THROWS_WITH(put("arguments", one), ContainsSubstring("Call.arguments holds no node"));
  CHECK_THROWS_WITH(put("arguments[0].value.value", one),
                    ContainsSubstring("Num.value holds no node"));
  CHECK_THROWS_WITH(put("origin.lhs", one), ContainsSubstring("Call.origin is ignored"));
  CHECK_THROWS_WITH(put("arguments[0].var", one), ContainsSubstring("Let.var takes Var"));
  CHECK_THROWS_WITH(put("arguments[0]", nullptr), ContainsSubstring("null"));
  CHECK_THROWS_WITH(put("", others.make<Num>(1)), ContainsSubstring("another factory"));
  CHECK_THROWS_WITH(replace_at(x, Path{}, one), ContainsSubstring("expected Var but found Num"));
}

namespace {

Expr named(Factory& nodes, const std::string& function, const Expr& a, const Expr& b) {
  return nodes.make(Call{function, {a, b}});
}

PLEACH_BINARY_OPERATOR(operator+, Expr, double, Num, Add);
PLEACH_BINARY_OPERATOR(join, Expr, std::string, Var, named, "join");

template <class A, class B>
concept Adds = requires(A a, B b) {
  a + b;
};

}  // namespace

TEST_CASE_METHOD(Sample,
                 "one line defines an operator for nodes, and for a constant on either side") {
  CHECK(x + one == sum);
  CHECK(x + 1 == sum);
  CHECK(0 + x == nodes.make<Add>(nodes.make<Num>(0), x));
  CHECK(join(one, "x") == nodes.make(Call{"join", {one, x}}));
  CHECK(join("x", one) == nodes.make(Call{"join", {x, one}}));
  CHECK_THROWS_WITH(Expr{} + 1, ContainsSubstring("null"));
  CHECK_THROWS_WITH(x + Factory{}.make<Num>(1), ContainsSubstring("another factory"));
  STATIC_REQUIRE((Adds<Expr, int> && !Adds<Expr, bool> && !Adds<bool, Ref<Var>>));
}

TEST_CASE("a path is a field type") {
  using Paths = std::vector<Path>;
  CHECK(pleach::Equal{}(Paths{Path{"a[1]"}}, Paths{Path{}.field("a").index(1)}));
  CHECK(pleach::Hash{}(Path{"a"}) != pleach::Hash{}(Path{"b"}));
  CHECK(std::unordered_set{Path{"a"}, Path{"a"}}.size() == 1);
}

TEST_CASE_METHOD(Sample, "a cursor moves node and path together, or stays put") {
  Cursor cursor{root};
  CHECK_FALSE(cursor.up());
  CHECK_FALSE(cursor.down(2));
  REQUIRE(cursor.down());
  REQUIRE(cursor.skip());
  REQUIRE(cursor.down(1));
  CHECK_FALSE(cursor.next());
  CHECK(cursor.node() == one);
  CHECK(cursor.path() == Path{"rhs.rhs"});
  CHECK(cursor.depth() == 2);
  REQUIRE(cursor.up());
  CHECK(cursor.node() == sum);
}

TEST_CASE_METHOD(Sample, "the result of a match owns what any of its handlers made") {
  const auto label = [](const Expr& e) -> decltype(auto) {
    return pleach::match(
        e,
        [](const Num& n) { return "the number " + pleach::to_text(n.value) + ", spelt at length"; },
        [](const pleach::Ref<>& other) { return other.type_name(); });
  };
  STATIC_REQUIRE(std::is_same_v<decltype(label(one)), std::string>);
  CHECK(label(one) == "the number 1.0, spelt at length");
  CHECK(label(sum) == "calc::Add");

  const auto left_or_self = [](const Expr& e) -> decltype(auto) {
    return pleach::match(
        e, [](const Add& n) -> const Expr& { return n.lhs; },
        [](const Expr& other) -> const Expr& { return other; });
  };
  STATIC_REQUIRE(std::is_same_v<decltype(left_or_self(one)), Expr>);
  CHECK(left_or_self(one) == one);
  CHECK(map_children(sum, [](const Expr& child) -> const Expr& { return child; }) == sum);

  const auto paired = pleach::match(
      one,
      [](const Num&) {
        return std::pair{std::string(40, 'n'), 1};
      },
      [](const pleach::Ref<>& other) {
        return std::pair{other.type_name(), 0};
      });
  STATIC_REQUIRE(std::is_same_v<decltype(paired.first), std::string>);
  CHECK(paired.first == std::string(40, 'n'));

  // What outlives the call is still passed on as it is.
  int counter = 0;
  ++pleach::match(one, [&](const Expr&) -> int& { return counter; });
  CHECK(counter == 1);
  const auto same = [&](const Expr& e) -> const Expr& { return ++counter, e; };
  const Expr leaf = one;
  CHECK(&pleach::match(leaf, same) == &leaf);
}
