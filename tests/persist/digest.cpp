#include <pleach/persist.hpp>

#include "structure/oracle.hpp"
#include "structure/tangled.hpp"
#include "support/sha256.hpp"

using namespace lambda;
using pleach::test::sha256;

namespace {

constexpr pleach::DigestFormat second{.version = 2};

constexpr bool is_odd(int number) { return number % 2 != 0; }

struct Keyed {
  std::map<pleach::Identity, int> entries;
  int parity;
};
PLEACH_FIELDS(Keyed, entries, compare_as(parity, is_odd));
PLEACH_NAME(Keyed, "Keyed");

struct Weights {
  std::string text;
  std::vector<pleach::Ref<Weights>> parts;
  std::vector<std::uint8_t> raw;
};
PLEACH_FIELDS(Weights, text, parts, raw);
PLEACH_NAME(Weights, "W");

std::string bytes_of(const pleach::Digest& digest) {
  return {digest.bytes.begin(), digest.bytes.end()};
}

}  // namespace

TEST_CASE_METHOD(Writer, "a digest is what the specification says") {
  using namespace std::string_literals;
  const std::string variable = sha256("\x0blambda::Var\0"s);
  const std::string call =
      sha256("\x0alambda::Op\x01-\x02"s + variable + "b\x01\0"s + variable + "f\x01y");
  const std::string function = sha256("\x0alambda::Fn\x01"s + variable + "n" + call);
  const pleach::Digest found = digest(fn({x}, sub(x, y)));
  CHECK(bytes_of(found) == sha256("\x0fpleach digest 1\x02"s + function));
}

TEST_CASE("large runs of memory are digested where they lie, as the specification says") {
  using namespace std::string_literals;
  pleach::Factory nodes;
  const std::string text(2048, 't');
  const std::string raw(4096, '\xff');
  const auto child = nodes.make(Weights{"", {}, {raw.begin(), raw.end()}});
  const auto root = nodes.make(Weights{text, {child}, {raw.begin(), raw.end()}});
  const std::string inner = sha256("\x01W\0\0\x80\x20"s + raw);
  const std::string outer = sha256("\x01W\x80\x10"s + text + "\x01\x80\x20" + raw + inner);
  const pleach::Digest found = digest(root);
  CHECK(bytes_of(found) == sha256("\x0fpleach digest 1\x02"s + outer));
  CHECK(pleach::load<Weights>(nodes, save(root)) == root);
}

TEST_CASE(
    "random terms have equal digests just when they are structurally equal, and are saved "
    "exactly") {
  std::array<int, 2> verdicts{};
  for (unsigned seed = 0; seed != 300; ++seed) {
    const Writer here;
    const Writer there;
    const int steps = 3 + static_cast<int>(seed % 14);
    const Term term = random_term(here, {seed, 0, steps});
    REQUIRE(pleach::load<Term>(there.nodes, save(term)) == random_term(there, {seed, 0, steps}));
    for (unsigned names = 1; names != 4; ++names) {
      const Term other = random_term(there, {seed, 4 * seed + names, steps});
      for (const pleach::Compare& options : all_options) {
        const bool same = structural_equal(term, other, options);
        CAPTURE(seed, names);
        REQUIRE((digest(term, options) == digest(other, options)) == same);
        REQUIRE((digest(term, options, second) == digest(other, options, second)) == same);
        ++verdicts[same ? 1 : 0];
      }
    }
  }
  CHECK(std::min(verdicts[0], verdicts[1]) > 500);
}

TEST_CASE_METHOD(Writer, "a digest sees keys exactly, and what compare_as shows") {
  const auto keyed = [&](const char* key, int parity) {
    return digest(nodes.make(Keyed{{{pleach::Identity{key}, 1}}, parity}));
  };
  CHECK(keyed("a", 1) == keyed("a", 3));
  CHECK(keyed("a", 1) != keyed("a", 2));
  CHECK(keyed("a", 1) != keyed("b", 1));
}

TEST_CASE_METHOD(Writer, "a doubling graph under binders is digested at once") {
  const auto doubled = [&](const Variable& outer, const Variable& inner) {
    Term term = outer;
    for (int level = 0; level != 64; ++level) {
      term = sub(term, fn({inner}, sub(inner, term)));
    }
    return digest(fn({outer}, term));
  };
  CHECK(doubled(x, y) == doubled(a, b));
}

TEST_CASE_METHOD(Writer, "a digest of version 2 is what the specification says") {
  using namespace std::string_literals;
  const std::string zero(32, '\0');
  const auto join = [](const std::string& a, const std::string& b) { return sha256("j" + a + b); };
  const std::string variable = sha256("n\x0blambda::Var\0"s);
  // In `x - y`, each part that is joined is lighter than what came before it, or as light.
  const std::string at_x = join(join(sha256("n\x0alambda::Op\x01-\x02"s), variable), zero);
  const std::string call = join(join(at_x, variable), zero);
  // That is heavier than the empty scope before it, and then than the function's own part.
  const std::string bound =
      sha256("s" + sha256("B" + join(zero, call) + sha256("f" + at_x + zero)));
  const std::string scope = join(join(zero, variable), bound);
  const std::string whole = join(zero, join(sha256("n\x0alambda::Fn\x01"s), scope));
  const pleach::Digest found = digest(fn({x}, sub(x, y)), {}, second);
  CHECK(bytes_of(found) ==
        sha256("\x0fpleach digest 2\x02"s + whole + sha256("f" + call + zero) + "f\x01y"));
  CHECK_THROWS_WITH(digest(x, {}, {.version = 3}), Catch::Matchers::ContainsSubstring("version 3"));
}

TEST_CASE("tangled graphs have equal digests of version 2 just when they are equal") {
  std::array<int, 2> verdicts{};
  for (unsigned seed = 0; seed != (pleach::test::is_sanitized ? 12 : 60); ++seed) {
    const Writer w;
    const int levels = 3 + static_cast<int>(seed % 6) * 8;
    const pleach::Compare options = all_options[seed / 6 % 4];
    const Term ours = tangled_term(w, {seed, 0, levels}, w.x);
    for (const unsigned names : {0U, seed + 1}) {
      const Term theirs = tangled_term(w, {seed, names, levels, levels, "u"}, w.x);
      const bool same = structural_equal(ours, theirs, options);
      CAPTURE(seed, names);
      REQUIRE((digest(ours, options, second) == digest(theirs, options, second)) == same);
      ++verdicts[same ? 1 : 0];
    }
  }
  CHECK(std::min(verdicts[0], verdicts[1]) > 2);
}

TEST_CASE("shared statements that declare have equal digests just when they are equal") {
  std::array<unsigned, 2> verdicts{};
  for (unsigned seed = 0; seed != pleach::test::scaled(200); ++seed) {
    const Writer w;
    const int levels = 1 + static_cast<int>(seed / 4 % 5);
    const pleach::Compare options = all_options[seed % 4];
    const Term ours = shared_statements(w, seed, 0, levels);
    for (unsigned names = 1; names != 4; ++names) {
      const Term theirs = shared_statements(w, seed, names, levels);
      const bool same = Canon{options}(ours) == Canon{options}(theirs);
      CAPTURE(seed, names);
      REQUIRE((digest(ours, options) == digest(theirs, options)) == same);
      REQUIRE((digest(ours, options, second) == digest(theirs, options, second)) == same);
      ++verdicts[same ? 1 : 0];
    }
  }
  CHECK(std::min(verdicts[0], verdicts[1]) > pleach::test::scaled(20));
}

TEST_CASE_METHOD(Writer, "a declare is digested as the specification says") {
  using namespace std::string_literals;
  const std::string var = "\x0blambda::Var\0"s;
  const std::string local = "\x0flambda::Declare";
  const std::string body = "\x0dlambda::Block\x02";
  const Term term = block({declare(x, y), x});
  const std::string statement = sha256(local + sha256(var) + "f\x01y" + sha256(var) + "n");
  CHECK(bytes_of(digest(term)) ==
        sha256("\x0fpleach digest 1\x02" + sha256(body + statement + sha256(var) + "b\x01\0"s)));

  const std::string zero(32, '\0');
  const auto join = [](const std::string& a, const std::string& b) { return sha256("j" + a + b); };
  const std::string variable = sha256("n" + var);
  const std::string at_y = join(join(sha256("n" + local), variable), zero);
  const std::string at_x = join(join(at_y, variable), zero);
  // Each later join is with a lighter part, so the hashes of both positions stay as they are.
  const std::string scope = sha256("r" + join(join(join(zero, at_x), variable), zero) +
                                   sha256("U" + sha256("l" + at_x + zero) + zero));
  const std::string whole = join(zero, join(sha256("n" + body), scope));
  CHECK(bytes_of(digest(term, {}, second)) ==
        sha256("\x0fpleach digest 2\x02" + whole + sha256("f" + at_y + zero) + "f\x01y"));
}

TEST_CASE_METHOD(Writer, "a doubling graph of declares has a digest of version 2") {
  const auto doubled = [&](const Variable& name) {
    Term term = declare(name, name);
    for (int level = 0; level != 64; ++level) {
      term = sub(term, term);
    }
    return block({declare(name, z), term});
  };
  CHECK(digest(doubled(x), {}, second) == digest(doubled(y), {}, second));
  CHECK_THROWS_AS(digest(doubled(x), {}, {.max_steps = 10'000}), pleach::LimitError);
}

TEST_CASE_METHOD(Writer, "version 1 keeps its values for tangled graphs, or refuses them") {
  CHECK(digest(rebinding_tower(*this, 12)).hex() ==
        "3f5348883e0752669053f99ac7e16a01b28cc9a4e1d6b07ff447e52a7bbc9cc6");
  CHECK_THROWS_WITH(digest(rebinding_tower(*this, 100), {}, {.max_steps = 10'000}),
                    Catch::Matchers::ContainsSubstring(".version = 2"));
  CHECK_NOTHROW(digest(rebinding_tower(*this, 11), {}, {.max_steps = 1}));
  CHECK(digest(rebinding_tower(*this, 100), {}, second) ==
        digest(rebinding_tower(*this, 100, "y"), {}, second));
}
