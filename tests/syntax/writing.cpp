#include "language.hpp"
#include "support/catch.hpp"
#include "support/small_stack.hpp"

#include <locale>
#include <random>
#include <sstream>

using namespace lang;
using Catch::Matchers::ContainsSubstring;
using pleach::Factory, pleach::Ref, pleach::save_text;

namespace {

Expr sample(Factory& nodes) {
  const auto x = nodes.make<Var>("x");
  const auto one = nodes.make<Num>(1);
  const Expr data = nodes.make(
      Data{{true, '\xe9', Level::high, std::numeric_limits<std::int64_t>::min(), ~std::uint64_t{0},
            Huge{-1} << 127},
           {-0.0F, {1.5, -2}, 0.25L, {std::bit_cast<double>(0x7ff0000000000123), 1e300, 5e-324}},
           {std::monostate{}, std::int8_t{1}, std::int64_t{1}, std::int64_t{1000}, 1.0F, 1.0,
            Colour::red, Colour::none, Colour{5}, Level::low, pleach::Path{"body"},
            std::string{"é\0\xff\"\n", 6}, Choice{std::in_place_index<9>, one},
            Choice{std::in_place_index<10>, one}, Num{2}, Choice{std::in_place_index<12>, 1U},
            std::set<int>{}, std::map<int, bool>{{1, false}}},
           std::optional<Colour>{Colour::none},
           {{true, false}, {std::byte{1}, std::byte{255}}},
           {{"b", x}, {"a", nodes.make<Var>("free")}},
           std::make_shared<const Tree>(Tree{{Tree{}, Tree{{Tree{}}}}}),
           {{}, {}},
           pleach::Identity{"draw"},
           std::chrono::seconds{90}});
  return nodes.make<Let>(Span{3, 4}, x, data, nodes.make<Op>('+', x, nodes.make<Block>()), one);
}

// Values of any type, with each float and integer drawn from all its bits or from the few that are
// most like another.
class Generator {
 public:
  Generator(Factory& nodes, unsigned seed) : nodes_{nodes}, random_{seed} {}

  Expr graph(int size) {
    made_ = {nodes_.make<Num>(0)};
    for (int i = 0; i != size; ++i) {
      const std::array makers{&Generator::node<Num>,   &Generator::node<Var>,
                              &Generator::node<Op>,    &Generator::node<Let>,
                              &Generator::node<Block>, &Generator::node<Data>};
      made_.push_back((this->*makers[below(makers.size())])());
    }
    return nodes_.make<Block>(std::vector<Expr>{made_.end() - 3, made_.end()});
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }

  template <class T>
  Expr node() {
    return nodes_.make(any<T>());
  }

  template <class T>
  T any() {
    T value{};
    fill(value);
    return value;
  }

  template <class T>
  void fill(T& value) {
    if constexpr (pleach::Reflected<T>) {
      boost::hana::for_each(pleach::fields<T>, [&](const auto& field) { fill(field.of(value)); });
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply([&](auto&... part) { (fill(part), ...); }, value);
    } else if constexpr (requires { typename T::mapped_type; }) {
      while (below(2) != 0) value[any<typename T::key_type>()] = any<typename T::mapped_type>();
    } else if constexpr (requires { value.end(); }) {
      while (below(std::is_same_v<T, std::vector<Tree>> ? 3 : 1) == 0 && below(5) != 0)
        value.insert(value.end(), any<typename T::value_type>());
    } else if (below(2) == 0 || !std::is_arithmetic_v<T>) {
      std::array<std::uint64_t, 2> bits{below(2) == 0 ? random_() : below(3), random_()};
      std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
    } else if constexpr (std::is_floating_point_v<T>) {
      using Limits = std::numeric_limits<T>;
      value = std::array<T, 6>{0,
                               1,
                               Limits::denorm_min(),
                               Limits::max(),
                               Limits::infinity(),
                               Limits::quiet_NaN()}[below(6)];
      value = below(2) == 0 ? value : -value;
    }
  }

  template <class T>
  void fill(std::optional<T>& value) {
    if (below(4) != 0) value.emplace(any<T>());
  }

  template <class... Ts>
  void fill(std::variant<Ts...>& value) {
    boost::mp11::mp_with_index<sizeof...(Ts)>(
        below(sizeof...(Ts)), [&](auto index) { fill(value.template emplace<index()>()); });
  }

  void fill(bool& value) { value = below(2) == 0; }
  void fill(Colour& value) { value = Colour{static_cast<std::int8_t>(99 + below(3))}; }
  void fill(std::monostate&) {}
  void fill(pleach::Path& path) { path = pleach::Path{any<std::string>()}; }
  void fill(std::complex<double>& value) { value = {any<double>(), any<double>()}; }
  void fill(std::shared_ptr<const Tree>& tree) { tree = std::make_shared<Tree>(any<Tree>()); }
  void fill(Expr& child) { child = made_[made_.size() - 1 - below(made_.size()) / 2]; }
  void fill(Ref<>& ignored) { ignored = below(2) == 0 ? any<Expr>() : nullptr; }
  void fill(Ref<Num>& child) { child = nodes_.make(any<Num>()); }
  void fill(Ref<Var>& child) { child = nodes_.make(any<Var>()); }

  void fill(std::string& text) {
    constexpr std::string_view awkward = "x_1 ,{}\"'\\/%\n";
    while (below(3) != 0) text += below(4) == 0 ? any<char>() : awkward[below(awkward.size())];
  }

  Factory& nodes_;
  std::mt19937_64 random_;
  std::vector<Expr> made_;
};

// The lines that only one of the two texts has.
std::size_t changed_lines(const Expr& before, const Expr& after) {
  std::map<std::string, int> balance;
  for (const auto& [root, side] : {std::pair{before, 1}, {after, -1}}) {
    std::istringstream text{save_text(root)};
    for (std::string line; std::getline(text, line);) balance[line] += side;
  }
  std::size_t changed = 0;
  for (const auto& [line, count] : balance) changed += static_cast<std::size_t>(std::abs(count));
  return changed;
}

Expr balanced(Factory& nodes, std::vector<Expr> level) {
  while (level.size() != 1) {
    for (std::size_t i = 0; i != level.size() / 2; ++i) {
      level[i] = nodes.make<Op>('+', level[2 * i], level[2 * i + 1]);
    }
    level.resize(level.size() / 2);
  }
  return level[0];
}

Expr chain(Factory& nodes, const std::vector<Expr>& links) {
  Expr rest = nodes.make<Var>("start");
  for (const Expr& link : links) rest = nodes.make<Op>('*', rest, link);
  return rest;
}

void check_depth(int depth) {
  pleach::test::on_small_stack([depth] {
    Factory nodes;
    const Expr x = nodes.make<Var>("x");
    const Expr deep = chain(nodes, std::vector<Expr>(static_cast<std::size_t>(depth), x));
    const std::string text = save_text(deep);
    CHECK(text.size() < 70U * static_cast<unsigned>(depth));
    CHECK((parse(nodes, text) == deep));

    std::string nest = "%x = Var{\"x\"} ";
    for (int i = 0; i != depth; ++i) nest += "Op{'*',";
    nest += "Var{\"start\"}";
    for (int i = 0; i != depth; ++i) nest += ",%x}";
    CHECK((parse(nodes, nest) == deep));
  });
}

// clang-format off
namespace first { struct Twin { int n; }; PLEACH_FIELDS(Twin, n); }
namespace second { struct Twin { int n; }; PLEACH_FIELDS(Twin, n); }
struct Both { Ref<first::Twin, second::Twin> one, other; };
struct Opaque { std::list<int> items; };
struct Namesake {};
// clang-format on
PLEACH_FIELDS(Both, one, other);
PLEACH_FIELDS(Opaque, items);
PLEACH_FIELDS(Namesake);
PLEACH_NAME(Namesake, "lang::Var");

}  // namespace

TEST_CASE("text of format 1 keeps loading, and its graph keeps its text") {
  Factory nodes;
  CHECK(parse(nodes, stored("sample-1.txt")) == sample(nodes));
  CHECK(save_text(sample(nodes)) == stored("sample-1.txt"));
}

TEST_CASE("any graph comes back, and its text depends on content alone") {
  Factory crowded;
  for (unsigned seed = 0; seed != pleach::test::scaled(400); ++seed) {
    Factory nodes;
    const Expr graph = Generator{nodes, seed}.graph(30);
    const std::string text = save_text(graph);
    INFO(text);
    REQUIRE(parse(nodes, text) == graph);
    REQUIRE(save_text(parse(crowded, text)) == text);
    std::istringstream lines{text};
    for (std::string line; std::getline(lines, line);) {
      if (pleach::printable(line) != line) FAIL("this line is not printable: " << line);
    }
  }
}

TEST_CASE("the locale changes nothing") {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  Factory nodes;
  const std::locale usual = std::locale::global({std::locale::classic(), new Comma});
  const std::string text = save_text(sample(nodes));
  const Expr loaded = parse(nodes, text);
  std::locale::global(usual);
  CHECK(text == stored("sample-1.txt"));
  CHECK(loaded == sample(nodes));
}

TEST_CASE("one edit changes few lines") {
  Factory nodes;
  std::mt19937 random{1};
  const std::size_t size = pleach::test::is_sanitized ? 256 : 1024;
  const auto number = [&](std::size_t value) { return nodes.make<Num>(value); };
  const auto block = [](Factory& in, const std::vector<Expr>& items) -> Expr {
    return in.make<Block>(items);
  };
  // Parts that are all different, parts that are shared, and only a few kinds of part.
  for (const std::size_t kinds : {std::size_t{0}, size / 4, std::size_t{4}}) {
    std::vector<Expr> parts;
    for (std::size_t i = 0; i != size; ++i) {
      parts.push_back(nodes.make<Op>('-', number(kinds != 0 ? random() % kinds : i), number(0)));
    }
    INFO(kinds << " kinds");
    CHECK(std::ranges::count(save_text(balanced(nodes, parts)), '\n') > std::ssize(parts) / 4);
    for (const std::size_t at : {std::size_t{0}, random() % size}) {
      std::vector<Expr> replaced = parts;
      std::vector<Expr> inserted = parts;
      replaced[at] = number(12345);
      inserted.insert(inserted.begin() + static_cast<std::ptrdiff_t>(at), 2, number(12345));
      CHECK(changed_lines(balanced(nodes, parts), balanced(nodes, replaced)) <= 40);
      CHECK(changed_lines(chain(nodes, parts), chain(nodes, inserted)) <= 40);
      CHECK(changed_lines(block(nodes, parts), block(nodes, inserted)) <= 3);
    }
  }
}

TEST_CASE("sharing is kept, and depth is no obstacle") {
  Factory nodes;
  Expr doubling = nodes.make<Var>("x");
  for (int level = 0; level != 64; ++level) doubling = nodes.make<Op>('+', doubling, doubling);
  CHECK(save_text(doubling).size() < 64 * 70);
  CHECK(parse(nodes, save_text(doubling)) == doubling);
  check_depth(static_cast<int>(pleach::test::scaled(50'000)));
}

TEST_CASE("a chain a million deep is saved and loaded", "[.long]") { check_depth(1'000'000); }

TEST_CASE("a node of another factory in an ignored field comes back") {
  Factory nodes;
  Factory other;
  const auto x = nodes.make<Var>("x");
  CHECK(parse(nodes, save_text(nodes.make<Let>(Span{}, x, x, x, other.make<Var>("far")))) ==
        nodes.make<Let>(Span{}, x, x, x, nodes.make<Var>("far")));
}

TEST_CASE("types with one short name are told apart") {
  Factory nodes;
  const auto a = nodes.make<first::Twin>(1);
  const auto b = nodes.make<second::Twin>(1);
  for (const auto& both :
       {nodes.make<Both>(a, b), nodes.make<Both>(b, b), nodes.make<Both>(a, a)}) {
    CHECK(pleach::load_text<Both>(nodes, save_text(both)) == both);
  }
  CHECK(pleach::load_text<Both>(nodes, "Both{second::Twin{1}, first::Twin{1}}") ==
        nodes.make<Both>(b, a));
  CHECK_THROWS_WITH(pleach::load_text<Both>(nodes, "Both{Twin{1}, Twin{1}}"),
                    ContainsSubstring("may be first::Twin or second::Twin"));
}

TEST_CASE("what cannot be saved as text is named") {
  Factory nodes;
  const auto x = nodes.make<Var>("x");
  CHECK_THROWS_AS(save_text(nullptr), pleach::Error);
  CHECK_THROWS_WITH(save_text(nodes.make<Opaque>()), ContainsSubstring("to_bytes"));
  CHECK_THROWS_WITH(save_text(nodes.make<Let>(Span{}, x, x, x, nodes.make<Namesake>())),
                    ContainsSubstring("two node types are stored as \"lang::Var\""));
  Tree deep;
  for (int level = 0; level != 1000; ++level) {
    Tree outer;
    outer.branches.push_back(std::move(deep));
    deep = std::move(outer);
  }
  CHECK_THROWS_AS(save_text(nodes.make(Data{.tree = std::make_shared<Tree>(std::move(deep))})),
                  pleach::LimitError);
}
