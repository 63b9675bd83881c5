// `declare`, and the operations that replace or rename many variables.
#include <pleach/inspect/verifier.hpp>

#include "oracle.hpp"
#include "tangled.hpp"

using namespace lambda;
using Catch::Matchers::ContainsSubstring;
using pleach::test::scaled;

namespace {

using Pairs = std::vector<std::pair<Variable, Term>>;

// Three families in turn: trees with some sharing, tangles, and shared statements.
Term some_term(const Writer& w, unsigned seed, unsigned names = 0, bool typed = true) {
  const unsigned size = seed / 3;
  switch (seed % 3) {
    case 0:
      return random_term(w, {seed, names, 3 + static_cast<int>(size % 14), typed});
    case 1:
      return tangled_term(w, {seed, names, 2 + static_cast<int>(size % 4), 3}, w.a);
    default:
      return shared_statements(w, seed, names, 1 + static_cast<int>(size % 5));
  }
}

void check_statements(unsigned first, unsigned last) {
  std::array<unsigned, 2> verdicts{};
  for (unsigned seed = first; seed != last; ++seed) {
    const Writer w;
    const pleach::Compare options = all_options[seed % 4];
    const int levels = 1 + static_cast<int>(seed / 4 % 5);
    const Term ours = shared_statements(w, seed, 0, levels);
    Canon oracle{options};
    const std::string canon = oracle(ours);
    CAPTURE(seed, canon);
    REQUIRE(pleach::Verifier{}(ours).size() == oracle.free.size());
    for (unsigned names = 1; names != 5; ++names) {
      const Term theirs = shared_statements(w, seed, names, levels);
      const bool same = canon == Canon{options}(theirs);
      REQUIRE(equal(ours, theirs, options) == same);
      REQUIRE(equal(w.sub(ours, knot(w)), w.sub(theirs, knot(w)), options) == same);
      const auto difference = first_difference(ours, theirs, options);
      REQUIRE((same || difference->a != difference->b));
      verdicts[same ? 1 : 0] += ours != theirs ? 1 : 0;
    }
  }
  CHECK(std::min(verdicts[0], verdicts[1]) > (last - first) / 10);
}

void check_simultaneous(unsigned first, unsigned last) {
  unsigned renamings = 0;
  for (unsigned seed = first; seed != last; ++seed) {
    const Writer w;
    std::mt19937 random{seed};
    const Term term = some_term(w, seed, 0, false);
    const Variables names{w.a, w.b, w.x, w.var("c"), w.var("v0"), w.var("v1")};
    const auto name = [&] { return names[random() % names.size()]; };
    Pairs pairs;
    Canon oracle;
    for (const Variable& target : names) {
      if (const auto kind = random() % 6; kind < 4) {
        const Term value = kind == 0   ? w.num(7)
                           : kind == 1 ? w.tuple({name(), w.block({w.dim(name())})})
                                       : name();
        pairs.emplace_back(target, value);
        oracle.substituting(target->name, value);
      }
    }
    const std::string expected = oracle(term);
    CAPTURE(seed, Canon{}(term));
    if (oracle.puts_term_in_def) {
      REQUIRE_THROWS_AS(substitute(term, pairs), pleach::Error);
      continue;
    }
    const Term result = substitute(term, pairs);
    Canon after;
    REQUIRE(after(result) == expected);
    renamings += std::ranges::any_of(
        after.binders, [](const auto& binder) { return binder.name.ends_with("_1"); });

    // What is not free changes nothing, and forces no new name.
    Canon before;
    before(term);
    std::erase_if(pairs, [&](const auto& pair) {
      const bool is_free = std::ranges::count(before.free, pair.first->name) != 0;
      REQUIRE(occurs_free(term, pair.first) == is_free);
      return !is_free;
    });
    REQUIRE(substitute(term, pairs) == result);
  }
  CHECK(renamings > (last - first) / 20);
}

void check_renamings(unsigned first, unsigned last) {
  unsigned merged = 0;
  for (unsigned seed = first; seed != last; ++seed) {
    const Writer w;
    const Term term = some_term(w, seed);
    Canon before;
    const std::string canon = before(term);
    CAPTURE(seed, canon);

    const Term apart = unshadow(term);
    Canon after;
    REQUIRE(after(apart) == canon);
    for (std::size_t i = 0; i != before.binders.size(); ++i) {
      const auto hides = [](const Canon& in, std::size_t at) {
        return in.binders[at].shadows || std::ranges::count(in.free, in.binders[at].name) != 0;
      };
      REQUIRE(!hides(after, i));
      REQUIRE((after.binders[i].name != before.binders[i].name) == hides(before, i));
    }

    const Term canonical = canonical_names(term);
    REQUIRE(Canon{}(canonical) == canon);
    REQUIRE(canonical_names(apart) == canonical);
    REQUIRE(canonical_names(canonical) == canonical);
    const Term other = some_term(w, seed, seed + 1);
    if (const pleach::NodeView nodes = post_order(term);
        Canon{}(other) == canon && std::ranges::none_of(nodes, [](const pleach::Ref<>& node) {
          return pleach::is<Draw>(node);
        })) {
      REQUIRE(strip(canonical_names(other)) == strip(canonical));
      merged += strip(other) != strip(term) ? 1 : 0;
    }
  }
  CHECK(merged > (last - first) / 50);
}

void check_chain(const Writer& w, int depth) {
  const auto chain = [&](const Variable& v) {
    Term term = w.sub(v, w.z);
    for (int level = 0; level != depth; ++level) {
      term = w.block({w.declare(v, level + 1 == depth ? w.z : v), term});
    }
    return term;
  };
  const Term ours = chain(w.x);
  const Term theirs = chain(w.y);
  CHECK(structural_hash(ours) == structural_hash(theirs));
  CHECK(structural_equal(unshadow(ours), theirs));
  CHECK(canonical_names(ours) == canonical_names(theirs));
  CHECK(occurs_free(substitute(ours, {{w.z, w.x}, {w.x, w.z}}), w.x));
  CHECK(pleach::Verifier{}(fresh_variable(w.x, ours)).size() == 1);
}

// clang-format off
struct Slot { std::uint8_t number; };
struct Token { pleach::Identity id; };
struct Mixed { pleach::Ref<Slot> slot; pleach::Ref<Token> token; std::vector<pleach::Ref<>> body; };
// clang-format on
PLEACH_FIELDS(Slot, variable(number));
PLEACH_FIELDS(Token, variable(id));
PLEACH_FIELDS(Mixed, bind(slot), bind(token), body);

}  // namespace

TEST_CASE_METHOD(Writer, "a declare shadows, to the end of its block") {
  const auto nested = [&](const Variable& inner, const Variable& last) {
    return block({declare(x, num(1)), block({declare(inner, num(2)), inner}), last});
  };
  CHECK(equal(nested(x, x), nested(y, x)));
  CHECK(!equal(nested(y, y), nested(y, x)));
  CHECK(equal(block({declare(x, z), declare(x, x), x}), block({declare(a, z), declare(b, a), b})));
  CHECK(first_difference(block({declare(x, z), declare(x, z), x}),
                         block({declare(x, z), declare(y, z), x}))
            ->path == pleach::Path{}.field("statements").index(2));
  CHECK(free_variables(block({declare(x, x), x, y})) == std::vector<pleach::Ref<>>{x, y});
  CHECK(substitute(block({x, declare(x, x), x}), x, z) == block({z, declare(x, z), x}));
  CHECK(substitute(block({declare(y, z), x}), x, y) == block({declare(var("y_1"), z), y}));

  // With no scope open, the name can be seen from outside.
  CHECK(!equal(declare(x, z), declare(y, z)));
  CHECK_THROWS_WITH(substitute(declare(x, z), x, num(1)), ContainsSubstring("stand in a declare"));
}

TEST_CASE("shared statements that declare agree with de Bruijn indices") {
  check_statements(0, scaled(400));
}

TEST_CASE("a simultaneous substitution agrees with de Bruijn indices") {
  check_simultaneous(0, scaled(2000));
}

TEST_CASE("unshadow renames just what hides, and canonical names merge just what is equal") {
  check_renamings(0, scaled(1000));
}

TEST_CASE("many more replacements and renamings agree with de Bruijn indices", "[.long]") {
  check_statements(400, 20'000);
  check_simultaneous(2000, 100'000);
  check_renamings(1000, 50'000);
}

TEST_CASE_METHOD(Writer, "pairs are substituted at once") {
  CHECK(substitute(sub(x, y), {{x, y}, {y, x}}) == sub(y, x));
  CHECK(substitute(fn({y}, a), Pairs{{a, z}, {b, y}}) == fn({y}, z));
  CHECK(substitute(Term{x}, Pairs{}) == x);
  CHECK_THROWS_WITH(substitute(sub(x, y), {{x, y}, {x, z}}),
                    ContainsSubstring("each variable once"));
  CHECK_THROWS_WITH(substitute(sub(x, y), {{num(1), y}}), ContainsSubstring("variable(name)"));
  CHECK_THROWS_WITH(substitute(sub(x, y), {{x, Writer{}.y}}), ContainsSubstring("another factory"));
  CHECK_THROWS_WITH(occurs_free(x, num(1)), ContainsSubstring("variable(name)"));
}

TEST_CASE_METHOD(Writer, "more values than a word has bits are kept from capture") {
  const Variables targets = many("t", 200);
  const Variables bound = many("b", 200);
  Pairs pairs;
  Canon oracle;
  Term term = all_of(targets);
  for (std::size_t i = 0; i != targets.size(); ++i) {
    pairs.emplace_back(targets[i], bound[i]);
    oracle.substituting(targets[i]->name, bound[i]);
    term = sub(targets[i], i % 3 == 0 ? fn({bound[i], targets[i]}, term) : fn({bound[i]}, term));
  }
  CHECK(Canon{}(substitute(term, pairs)) == oracle(term));
}

TEST_CASE_METHOD(Writer, "substitution passes over what has none of its variables free") {
  Term large = probe({y});
  for (int i = 0; i != 1000; ++i) {
    large = probe({large, fn({x}, sub(x, num(i)))});
  }
  const Term host = block({declare(z, large), x});
  REQUIRE(substitute(host, x, num(0)) == block({declare(z, large), num(0)}));
  looks_left = 100;
  const Term again = substitute(host, {{x, z}, {a, b}});
  looks_left = std::numeric_limits<std::size_t>::max();
  CHECK(again == block({declare(var("z_1"), large), z}));
}

TEST_CASE_METHOD(Writer, "a fresh variable is repeatable, and keeps its other fields") {
  const Variable typed = var("x", num(32), 7);
  const Term taken = fn({var("x_1")}, var("y", var("x_2")));
  CHECK(fresh_variable(typed, taken) == var("x_3", num(32), 7));
  CHECK(fresh_variable(typed, taken) == fresh_variable(typed, Terms{x, taken}));
  CHECK(fresh_variable(x, {taken, Writer{}.var("x_3")}) == var("x_4"));
  CHECK(fresh_variable(x, num(1)) == var("x_1"));
  CHECK_THROWS_WITH(fresh_variable(num(1), x), ContainsSubstring("variable(name)"));
}

TEST_CASE_METHOD(Writer, "variables that numbers and identities name are renamed too") {
  const auto term = [&](std::uint8_t number, std::string_view key) {
    const auto slot = nodes.make<Slot>(number);
    const auto token = nodes.make(Token{pleach::Identity{key}});
    const auto inner = nodes.make(Mixed{slot, token, {slot, token}});
    return nodes.make(Mixed{slot, token, {inner, slot, token, nodes.make(Slot{0})}});
  };
  CHECK(canonical_names(term(5, "p")) == canonical_names(term(9, "q")));
  CHECK(equal(canonical_names(term(5, "p")), term(5, "p")));
  const auto apart = unshadow(term(5, "p"));
  CHECK(equal(apart, term(5, "p")));
  CHECK(pleach::cast<Mixed>(apart->body[0])->slot->number == 1);
  CHECK(pleach::cast<Mixed>(apart->body[0])->token != apart->token);
}

TEST_CASE_METHOD(Writer, "a doubling graph of declares is hashed, compared and substituted in") {
  const auto doubling = [&](const Variable& v, const Term& free) {
    Term term = declare(v, sub(v, free));
    for (int level = 0; level != 64; ++level) {
      term = probe({term, term});
    }
    return block({declare(v, num(0)), term, v});
  };
  looks_left = 100'000;
  CHECK(equal(doubling(x, z), doubling(y, z)));
  CHECK(!equal(doubling(x, z), doubling(x, a)));
  CHECK(pleach::Verifier{}(doubling(x, z)).size() == 1);
  CHECK(equal(substitute(doubling(x, z), {{z, x}, {x, y}}), doubling(y, x)));
  looks_left = std::numeric_limits<std::size_t>::max();
}

TEST_CASE_METHOD(Writer, "a doubling graph of binders is renamed") {
  const auto doubling = [&](const Variable& v) {
    Term term = v;
    for (int level = 0; level != 64; ++level) {
      term = probe({fn({v}, sub(v, term)), block({declare(v, z), term})});
    }
    return term;
  };
  looks_left = 100'000;
  CHECK(canonical_names(doubling(x)) == canonical_names(doubling(y)));
  CHECK(equal(unshadow(doubling(x)), doubling(y)));
  looks_left = std::numeric_limits<std::size_t>::max();
}

TEST_CASE_METHOD(Writer, "a renaming whose result would be exponential is refused", "[.long]") {
  Term term = declare(x, x);
  for (int level = 0; level != 64; ++level) {
    term = sub(term, term);
  }
  CHECK_THROWS_AS(unshadow(block({term})), pleach::LimitError);
  CHECK_THROWS_AS(canonical_names(block({term})), pleach::LimitError);
}

TEST_CASE_METHOD(Writer, "a deep chain of declares goes through every operation") {
  check_chain(*this, static_cast<int>(scaled(50'000)));
}

TEST_CASE_METHOD(Writer, "a chain of declares a million deep does too", "[.long]") {
  check_chain(*this, 1'000'000);
}
