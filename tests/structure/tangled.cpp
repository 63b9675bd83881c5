// Heavily shared graphs with rebinding: against the oracle while they are small, and then at sizes
// where a walk of every binding would never end.
#include "tangled.hpp"

#include <pleach/inspect/verifier.hpp>
#include <pleach/rewrite/rewrite.hpp>

#include "oracle.hpp"

using namespace lambda;

namespace {

std::vector<std::string> free_names(const pleach::Ref<>& term) {
  std::vector<std::string> names;
  for (const pleach::Ref<>& variable : free_variables(term)) {
    names.push_back(pleach::cast<Var>(variable)->name);
  }
  return names;
}

std::size_t unbound_count(const pleach::Ref<>& term) { return pleach::Verifier{}(term).size(); }

void check_against_oracle(unsigned first, unsigned last) {
  std::array<unsigned, 2> verdicts{};
  for (unsigned seed = first; seed != last; ++seed) {
    const Writer w;
    const auto term = [&](unsigned names, const std::string& prefix) {
      const int levels = 2 + static_cast<int>(seed % 6);
      return tangled_term(w, {seed, names, levels, 2 + static_cast<int>(seed % 5), prefix}, w.x);
    };
    const Term ours = term(0, "v");
    const pleach::Compare options = all_options[seed / 7 % 4];
    const std::string canon = Canon{options}(ours);
    CAPTURE(seed);
    for (const Term& theirs : {term(0, "u"), term(2 * seed + 1, "v"), term(2 * seed + 2, "u")}) {
      const bool same = canon == Canon{options}(theirs);
      REQUIRE(equal(ours, theirs, options) == same);
      REQUIRE(equal(w.sub(ours, knot(w)), w.sub(theirs, knot(w)), options) == same);
      ++verdicts[same ? 1 : 0];
    }
    Canon oracle;
    oracle(ours);
    REQUIRE(free_names(ours) == oracle.free);
    REQUIRE(free_names(w.sub(ours, knot(w))) == oracle.free);
    REQUIRE(unbound_count(ours) == oracle.free.size());
    const Term value = w.sub(w.var("v0"), w.var("v1"));
    REQUIRE(Canon{}(substitute(ours, w.x, value)) == Canon{}.substituting("x", value)(ours));
  }
  CHECK(std::min(verdicts[0], verdicts[1]) > (last - first) / 2);
}

}  // namespace

TEST_CASE("small graphs with sharing and rebinding agree with de Bruijn indices") {
  check_against_oracle(0, pleach::test::is_sanitized ? 40 : 300);
}

TEST_CASE("many more graphs with sharing and rebinding agree with de Bruijn indices", "[.long]") {
  check_against_oracle(300, 20'000);
}

TEST_CASE("random terms beside a tangle hash alike just when they are equal") {
  for (unsigned seed = 0; seed != (pleach::test::is_sanitized ? 60 : 600); ++seed) {
    const Writer w;
    const pleach::Compare options = all_options[seed % 4];
    const int steps = 3 + static_cast<int>(seed % 14);
    const Term ours = random_term(w, {seed, 0, steps});
    CAPTURE(seed);
    for (unsigned names = 1; names != 4; ++names) {
      const Term theirs = random_term(w, {seed, 4 * seed + names, steps});
      REQUIRE(equal(w.sub(ours, knot(w)), w.sub(theirs, knot(w)), options) ==
              (Canon{options}(ours) == Canon{options}(theirs)));
    }
    REQUIRE(free_variables(w.sub(ours, knot(w))) == free_variables(ours));
    const Term host = w.block({w.x, w.assign(w.a, w.z), w.fn({w.b}, w.x)});
    const auto renamed = [&](const Term& value) {
      return replace(substitute(host, w.x, value), value, w.x);
    };
    REQUIRE(renamed(w.sub(ours, knot(w))) == renamed(w.sub(ours, w.num(0))));
  }
}

TEST_CASE("a tower of rebindings is hashed and has its variables listed") {
  const Writer w;
  const int levels = pleach::test::is_sanitized ? 100 : 300;
  const Term tower = rebinding_tower(w, levels);
  CHECK(equal(tower, rebinding_tower(w, levels, "y")));
  CHECK(free_names(tower) == std::vector<std::string>{"z"});
  CHECK(free_names(pleach::cast<Fn>(tower)->body).size() == static_cast<std::size_t>(levels) + 2);
}

TEST_CASE("every structural operation grows polynomially with sharing and rebinding") {
  const int levels = GENERATE(8, 16, 32, 70);
  const unsigned seeds =
      (pleach::test::is_sanitized ? 100U : 2000U) / static_cast<unsigned>(levels);
  for (unsigned seed = 0; seed != seeds; ++seed) {
    CAPTURE(levels, seed);
    const Writer w;
    const auto term = [&](const std::string& prefix, const Term& leaf) {
      return tangled_term(w, {seed, 0, levels, levels, prefix}, leaf);
    };
    const auto in_cubic_work = [&](auto operation) {
      looks_left = std::size_t{2000} + static_cast<unsigned>(levels * levels * levels);
      const auto result = operation();
      looks_left = std::numeric_limits<std::size_t>::max();
      return result;
    };
    const Term ours = term("v", w.x);
    const Term renamed = term("u", w.x);
    const Term edited = term("v", w.y);
    const auto hash = [&](const Term& of, const pleach::Compare& options) {
      return in_cubic_work([&] { return structural_hash(of, options); });
    };
    REQUIRE(hash(ours, mapped) == hash(renamed, mapped));
    REQUIRE(hash(ours, {}) != hash(edited, {}));
    REQUIRE(in_cubic_work([&] { return structural_equal(ours, renamed, mapped); }));
    REQUIRE(in_cubic_work([&] {
              return first_difference(w.sub(ours, w.num(1)), w.sub(renamed, w.num(2)), mapped)
                  .value()
                  .a;
            }) == "1");
    REQUIRE(in_cubic_work([&] { return free_variables(ours).size(); }) ==
            in_cubic_work([&] { return unbound_count(ours); }));
    REQUIRE(in_cubic_work([&] { return substitute(ours, w.x, w.y); }) == edited);
    REQUIRE(in_cubic_work([&] { return substitute(w.sub(w.y, ours), w.y, ours); }) ==
            w.sub(ours, ours));
    const Term uncaptured = in_cubic_work([&] { return substitute(ours, w.x, w.var("v0")); });
    REQUIRE(free_names(uncaptured) != free_names(ours));
    REQUIRE(in_cubic_work([&] { return strip(term("v", w.var("x", {}, 7))); }) == ours);
    REQUIRE(in_cubic_work([&] { return pleach::ContentLess{}(ours, edited); }));
  }
}

TEST_CASE("a substitution whose result would be exponential is refused", "[.long]") {
  const Writer w;
  const Variables names = w.many("v", 200);
  Term term = w.sub(w.x, w.all_of(names));
  for (const Variable& name : names) {
    term = w.sub(term, w.fn({name}, term));
  }
  CHECK_THROWS_AS(substitute(term, w.x, w.all_of(names)), pleach::LimitError);
}
