#include <pleach/persist.hpp>

#include "structure/oracle.hpp"

#include <openssl/sha.h>

using namespace lambda;

namespace {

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

std::string sha256(const std::string& message) {
  std::string hash(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(message.data()), message.size(),
         reinterpret_cast<unsigned char*>(hash.data()));
  return hash;
}

}  // namespace

TEST_CASE_METHOD(Writer, "a digest is what the specification says") {
  using namespace std::string_literals;
  const std::string variable = sha256("\x0blambda::Var\0"s);
  const std::string call =
      sha256("\x0alambda::Op\x01-\x02"s + variable + "b\x01\0"s + variable + "f\x01y");
  const std::string function = sha256("\x0alambda::Fn\x01"s + variable + "n" + call);
  const pleach::Digest found = digest(fn({x}, sub(x, y)));
  CHECK(std::string(found.bytes.begin(), found.bytes.end()) ==
        sha256("\x0fpleach digest 1\x02"s + function));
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
  CHECK(std::string(found.bytes.begin(), found.bytes.end()) ==
        sha256("\x0fpleach digest 1\x02"s + outer));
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
