// Large collections, which the structural hash and incremental rewrites go through by chunks.
#include <pleach/collections.hpp>
#include <pleach/rewrite.hpp>
#include <pleach/structure.hpp>

#include "support/catch.hpp"

#include <random>

using pleach::Factory;
using pleach::Map;
using pleach::Query;
using pleach::Ref;
using pleach::Seq;
using pleach::test::scaled;

namespace {

using Term = Ref<struct Num, struct Var, struct Fn, struct List, struct Block, struct Module>;

std::size_t looks = 0;
int look_at(int value) { return ++looks, value; }

// clang-format off
struct Num { int value; int line = 0; };
struct Var { std::string name; };
struct Fn { Seq<Ref<Var>> params; Term body; };
struct List { Seq<Term> items; Ref<Num> last; };
struct Local { Ref<Var> var; Term value; };
struct Block { Seq<Local> locals; Term result; };
struct Module { Map<int, Term> terms; Map<int, Seq<Ref<Num>>> tables; };
// clang-format on
PLEACH_FIELDS(Num, compare_as(value, look_at), ignore(line));
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Fn, bind(params), body);
PLEACH_FIELDS(List, items, last);
PLEACH_FIELDS(Local, value, declare(var));
PLEACH_FIELDS(Block, scope(locals, result));
PLEACH_FIELDS(Module, terms, tables);

// One `seed` with another `prefix` gives the same program under other names and lines, so that its
// collections are cut elsewhere.
class Generator {
 public:
  Generator(Factory& nodes, unsigned seed, std::string prefix)
      : nodes_{nodes},
        random_{seed},
        prefix_{std::move(prefix)},
        values_{seed % 3 == 0 ? 2U : 50U} {}

  // The number that is made at this turn is one greater.
  std::size_t slip = SIZE_MAX, numbers = 0;

  Ref<Module> unit() {
    Module made{{nodes_}, {nodes_}};
    for (int key = size(1); key != 0; --key) made.terms = made.terms.set(key, term(1, false));
    for (int key = 0; key != 2; ++key) {
      made.tables = made.tables.set(key, many(1, [&] { return number(); }));
    }
    return nodes_.make(made);
  }

 private:
  int size(int depth) { return depth == 0 ? 1 : std::array{3, 64, 65, 400}[random_() % 4]; }

  template <class Make>
  Seq<std::invoke_result_t<Make>> many(int depth, const Make& make) {
    std::vector<std::invoke_result_t<Make>> all;
    for (int left = size(depth); left != 0; --left) all.push_back(make());
    return {nodes_, all};
  }

  Ref<Num> number() {
    const auto value = static_cast<int>(random_() % values_) + (numbers++ == slip ? 1 : 0);
    return nodes_.make<Num>(value, prefix_[0] + 0);
  }
  Ref<Var> var(unsigned index) { return nodes_.make<Var>(prefix_ + std::to_string(index)); }

  // `v0` and `v1` are bound if `is_inside`. Braces fix the order of the draws.
  Term term(int depth, bool is_inside) {
    const auto inner = [&] { return term(0, true); };
    switch (random_() % (depth == 0 ? 2 : 60)) {
      case 0:
        return is_inside ? Term{var(random_() % 2)} : number();
      case 2:
        return nodes_.make(List{many(depth, [&] { return term(0, is_inside); }), number()});
      case 3: {
        const Block block{many(depth, [&] { return Local{var(random_() % 3), inner()}; }), inner()};
        return nodes_.make(
            Fn{many(depth, [&] { return var(2); }).insert(0, var(0)).insert(0, var(1)),
               nodes_.make(block)});
      }
      default:
        return number();
    }
  }

  Factory& nodes_;
  std::mt19937 random_;
  std::string prefix_;
  unsigned values_;
};

// It leaves most numbers, and makes some equal. A variable in a binding field must stay.
Ref<> simplified(const Ref<>& node) {
  pleach::cast<Term>(node);  // It throws for a chunk.
  if (const auto var = pleach::as<Var>(node); var && var->name.ends_with('1')) {
    return node.factory().make<Num>(2);
  }
  const auto number = pleach::as<Num>(node);
  return number && number->value % 16 == 1 ? node.factory().make<Num>(0, number->line) : node;
}
Ref<> simplify(Query&, const Ref<>& node) { return simplified(node); }

const pleach::Rules& simplifications() {
  static const pleach::Rules rules{{"simplify", simplified}};
  return rules;
}

const pleach::Rules& drop_leading_zero() {
  using namespace pleach::patterns;
  static constexpr Capture<"others", Seq<Term>> others;
  static constexpr Capture<"last", Ref<Num>> last;
  static const pleach::Rules rules{
      {"drop", node<List>(list(node<Num>(0), rest(others)), last), node<List>(others, last)}};
  return rules;
}

Ref<> to_variable(Query& q, const Ref<Num>& number) {
  return number->value == 1 ? Ref<>{q.make<Var>("x")} : number;
}

// The chunks that it leaves are joined as they are, though they were cut for other neighbours.
void check_sparse_rewrites(unsigned first, unsigned last) {
  for (unsigned seed = first; seed != last; ++seed) {
    Factory nodes;
    pleach::Engine engine{nodes};
    std::mt19937 random{seed};
    const std::size_t period = std::array{1U, 2U, 40U, 333U, 100'000U}[seed % 5];
    std::vector<Term> terms(65 + random() % (seed % 3 == 0 ? 6000 : 400));
    for (std::size_t i = 0; i != terms.size(); ++i)
      terms[i] = nodes.make<Num>(static_cast<int>((i % period + seed) * 16));
    for (int left = 3; left != 0; --left) {
      const std::size_t near = random() % 40;
      terms[std::array{near, terms.size() - 1 - near, random() % terms.size()}[random() % 3]] =
          nodes.make<Num>(1);
    }
    const auto root = nodes.make(List{{nodes, terms}, nodes.make<Num>(0)});
    std::ranges::replace(terms, Term{nodes.make<Num>(1)}, Term{nodes.make<Num>(0)});
    CAPTURE(seed);
    REQUIRE((pleach::rewrite<simplify>(engine, root)->items == Seq<Term>{nodes, terms}));
  }
}

}  // namespace

TEST_CASE("large collections hash alike just when they are equal, however they are cut") {
  for (unsigned seed = 0; seed != scaled(60); ++seed) {
    Factory nodes;
    Generator first{nodes, seed, "v"};
    const Term ours = first.unit();
    const Term renamed = Generator{nodes, seed, "w"}.unit();
    Generator slipping{nodes, seed, "v"};
    slipping.slip = std::size_t{seed} * 7919 % first.numbers;
    const Term edited = slipping.unit();
    CAPTURE(seed);
    for (const pleach::Compare& options : {pleach::Compare{}, {.map_free_variables = true}}) {
      REQUIRE(structural_equal(ours, renamed, options));
      REQUIRE(structural_hash(ours, options) == structural_hash(renamed, options));
      REQUIRE(structural_hash(ours, options) != structural_hash(edited, options));
    }
    Factory fresh;
    Generator again{fresh, seed, "v"};
    again.slip = slipping.slip;
    REQUIRE(structural_hash(edited) == structural_hash(again.unit()));
  }
}

TEST_CASE("a rewrite that changes a few elements gives the Seq that building at once does") {
  check_sparse_rewrites(0, scaled(100));
}

TEST_CASE("it does for many more", "[.long]") { check_sparse_rewrites(100, 10'000); }

TEST_CASE("an incremental rewrite of large collections gives the node that a plain one does") {
  for (unsigned seed = 0; seed != scaled(40); ++seed) {
    Factory nodes;
    pleach::Engine engine{nodes};
    const Term root = Generator{nodes, seed, "v"}.unit();
    const Term expected = rewrite(root, simplified);
    CAPTURE(seed);
    REQUIRE(pleach::rewrite<simplify>(engine, root) == expected);
    REQUIRE(pleach::normalize<simplifications>(engine, root) == expected);
  }
}

TEST_CASE("after an edit to a large collection, a hash and a rewrite go through little of it") {
  const int period = GENERATE(1, 2, 700, 1'000'000);
  Factory nodes;
  pleach::Engine engine{nodes};
  std::mt19937 random{1};
  std::vector<Term> terms;
  for (int i = 0; i != static_cast<int>(scaled(20'000)); ++i)
    terms.emplace_back(nodes.make<Num>(i % period * 16));
  List list{{nodes, terms}, nodes.make<Num>(0)};
  for (int edit = 0; edit != 8; ++edit) {
    const std::size_t at = edit == 1   ? 0
                           : edit == 2 ? list.items.size()
                                       : random() % list.items.size();
    list.items = list.items.insert(at, nodes.make<Num>(1 + edit % 2, edit));
    const Term root = nodes.make(list);
    const std::uint64_t runs = engine.counters().runs;
    looks = 0;
    structural_hash(root);
    const Term result = pleach::rewrite<simplify>(engine, root);
    CAPTURE(period, edit);
    REQUIRE((edit == 0 || (looks < 300 && engine.counters().runs - runs < 40)));
    REQUIRE(result == rewrite(root, [](const Ref<Num>& number) {
              return number->value == 1 ? simplified(number) : number;
            }));
  }
}

TEST_CASE("a rule that takes the rest of a large Seq costs little after an edit") {
  Factory nodes;
  pleach::Engine engine{nodes};
  Seq<Term> items{nodes};
  for (int i = 0; i != 2000; ++i) items = items.push_back(nodes.make<Num>(i));
  const auto last = nodes.make<Num>(0);
  pleach::normalize<drop_leading_zero>(engine, nodes.make(List{items, last}));
  items = items.erase(1000);
  const std::uint64_t runs = engine.counters().runs;
  CHECK((pleach::normalize<drop_leading_zero>(engine, nodes.make(List{items, last}))->items ==
         items.erase(0)));
  CHECK(engine.counters().runs - runs < 40);
}

TEST_CASE("a result that does not fit a large collection, or the field after one, is an error") {
  using Catch::Matchers::ContainsSubstring;
  Factory nodes;
  pleach::Engine engine{nodes};
  const auto one = nodes.make<Num>(1);
  const auto unit = nodes.make(Module{{}, {nodes, {{0, {nodes, std::vector(100, one)}}}}});
  CHECK_THROWS_WITH(pleach::rewrite<to_variable>(engine, unit),
                    ContainsSubstring("a Seq or Map takes Num"));
  const auto list = nodes.make(List{{nodes, std::vector(100, one)}, one});
  CHECK_THROWS_WITH(pleach::rewrite<to_variable>(engine, list),
                    ContainsSubstring("a field of List takes Num"));
}
