// Random terms, against the oracle.
#include "oracle.hpp"

using namespace lambda;
using pleach::test::scaled;

namespace {

void check_comparisons(unsigned first, unsigned last) {
  std::array<std::size_t, 2> verdicts{};
  for (unsigned seed = first; seed != last; ++seed) {
    const Writer here;
    const Writer elsewhere;
    Terms terms;
    for (unsigned names = 0; names != 5; ++names) {
      const Recipe recipe{seed, 5 * seed + names, 3 + static_cast<int>(seed % 14)};
      terms.push_back(random_term(names == 4 ? elsewhere : here, recipe));
    }
    // The order of the modes varies, so that each meets what the others have cached.
    for (unsigned mode = 0; mode != 4; ++mode) {
      const pleach::Compare options = all_options[(mode + seed) % 4];
      std::vector<std::string> canons;
      for (const Term& term : terms) {
        canons.push_back(Canon{options}(term));
      }
      for (std::size_t i = 0; i != terms.size(); ++i) {
        for (std::size_t j = 0; j != i; ++j) {
          CAPTURE(seed, mode, canons[i], canons[j]);
          REQUIRE(equal(terms[i], terms[j], options) == (canons[i] == canons[j]));
          if (const auto difference = first_difference(terms[i], terms[j], options)) {
            REQUIRE(at(terms[i], difference->path).type_name() ==
                    at(terms[j], difference->path).type_name());
            REQUIRE(difference->a != difference->b);
          }
          verdicts[canons[i] == canons[j] ? 1 : 0] += terms[i] != terms[j] ? 1 : 0;
        }
      }
    }
  }
  CHECK(std::min(verdicts[0], verdicts[1]) > 4 * (last - first));
}

bool has_renamed(const Term& term) {
  const pleach::NodeView nodes = post_order(term);
  return std::any_of(nodes.begin(), nodes.end(), [](const pleach::Ref<>& node) {
    return pleach::is<Var>(node) && pleach::as<Var>(node)->name.ends_with("_1");
  });
}

// The term with the new names changed back.
Term unrenamed(const Writer& w, const Term& term) {
  const Term rebuilt = map_children(term, [&](const Term& child) { return unrenamed(w, child); });
  const Variable var = pleach::as<Var>(rebuilt);
  return var && var->name.ends_with("_1") ? with(var, &Var::name, var->name.substr(0, 1)) : rebuilt;
}

void check_substitutions(unsigned first, unsigned last) {
  unsigned renamings = 0;
  for (unsigned seed = first; seed != last; ++seed) {
    const Writer w;
    const Term term = random_term(w, {seed, seed, 3 + static_cast<int>(seed % 12)});
    const Term value = seed % 3 == 0
                           ? Term{w.b}
                           : random_term(w, {~seed, seed, 1 + static_cast<int>(seed % 3), false});
    // A def in the type of the variable replaced, or one that escapes the value, changes the
    // scopes.
    const pleach::NodeView nodes = post_order(term);
    const bool typed_target =
        std::any_of(nodes.begin(), nodes.end(), [](const pleach::Ref<>& node) {
          return pleach::is<Var>(node) && pleach::as<Var>(node)->name == "a" &&
                 pleach::as<Var>(node)->type;
        });
    Canon of_value;
    of_value(value);
    if (typed_target || of_value.has_open_def) {
      continue;
    }
    Canon oracle;
    const std::string expected = oracle.substituting("a", value)(term);
    CAPTURE(seed, Canon{}(term), Canon{}(value));
    if (oracle.puts_term_in_def) {
      REQUIRE_THROWS_AS(substitute(term, w.a, value), pleach::Error);
      continue;
    }
    const Term result = substitute(term, w.a, value);
    REQUIRE(Canon{}(result) == expected);
    REQUIRE(substitute(term, w.a, value) == result);
    if (has_renamed(result)) {
      REQUIRE(Canon{}(unrenamed(w, result)) != expected);
      ++renamings;
    }
  }
  CHECK(renamings > (last - first) / 30);
}

}  // namespace

TEST_CASE("equality, hash and difference agree with de Bruijn indices on random terms") {
  check_comparisons(0, scaled(500));
}

TEST_CASE("substitution agrees with de Bruijn indices, and renames only where it must") {
  check_substitutions(0, scaled(3000));
}

TEST_CASE("many more random terms agree with de Bruijn indices", "[.long]") {
  check_comparisons(500, 30'000);
  check_substitutions(3000, 200'000);
}

TEST_CASE("free variables come in the oracle's order, whatever has been cached") {
  for (unsigned seed = 0; seed != scaled(1000); ++seed) {
    const Writer w;
    const Term term = random_term(w, {seed, seed});
    if (seed % 2 == 0) {
      structural_hash(term);
    }
    Canon oracle;
    oracle(term);
    std::vector<std::string> names;
    for (const pleach::Ref<>& variable : free_variables(term)) {
      names.push_back(pleach::cast<Var>(variable)->name);
    }
    CAPTURE(seed);
    REQUIRE(names == oracle.free);
  }
}

TEST_CASE("a hash is the same in a factory whose nodes come and go as in a new one") {
  const Writer busy;
  Terms kept(8);
  for (unsigned seed = 0; seed != 400; ++seed) {
    const Recipe recipe{seed % 40, seed % 7};
    const Writer fresh;
    const pleach::Compare options = all_options[seed / 3 % 4];
    kept[seed % kept.size()] = random_term(busy, recipe);
    REQUIRE(structural_hash(kept[seed % kept.size()], options) ==
            structural_hash(random_term(fresh, recipe), options));
    busy.nodes.collect();
  }
}

TEST_CASE(
    "strip keeps the structure, and makes one node of terms that differ only in ignored fields") {
  for (unsigned seed = 0; seed != 200; ++seed) {
    const Writer w;
    const Term term = random_term(w, {seed, seed});
    const Term stripped = strip(term);
    REQUIRE(equal(term, stripped));
    REQUIRE(strip(stripped) == stripped);
    for (const pleach::Ref<>& node : post_order(stripped)) {
      REQUIRE((!pleach::is<Var>(node) || pleach::as<Var>(node)->line == 0));
    }
  }
}

TEST_CASE("content order is total, and the same in any factory and order of creation") {
  const Writer forwards;
  const Writer backwards;
  constexpr unsigned count = 80;
  Terms ours(count);
  Terms theirs(count);
  const auto recipe = [](unsigned i) {
    return Recipe{i % 10, i, 1 + static_cast<int>(i % 10 % 4)};
  };
  for (unsigned i = 0; i != count; ++i) {
    ours[i] = random_term(forwards, recipe(i));
    theirs[count - 1 - i] = random_term(backwards, recipe(count - 1 - i));
  }
  std::sort(ours.begin(), ours.end(), pleach::ContentLess{});
  std::sort(theirs.begin(), theirs.end(), pleach::ContentLess{});
  for (std::size_t i = 0; i != count; ++i) {
    for (std::size_t j = 0; j != count; ++j) {
      const std::weak_ordering expected =
          ours[i] == ours[j] ? std::weak_ordering::equivalent : i <=> j;
      REQUIRE((content_order(ours[i], ours[j]) == expected));
      REQUIRE((content_order(ours[i], theirs[j]) == expected));
    }
  }
}
