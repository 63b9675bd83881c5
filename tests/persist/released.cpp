// The files under stored/ that this reads were written by the first release, and never change.
#include <pleach/persist.hpp>

#include "structure/tangled.hpp"
#include "support/scratch.hpp"

#include <fstream>

using namespace lambda;

namespace {

Terms released_terms(const Writer& w) {
  std::ifstream file{"stored/terms-1.pleach", std::ios::binary};
  const std::string bytes{std::istreambuf_iterator<char>{file}, {}};
  const pleach::Ref<Op> all = pleach::load<Op>(w.nodes, bytes);
  REQUIRE(save(all) == bytes);
  REQUIRE(all->operands.size() == 34);
  return all->operands;
}

}  // namespace

TEST_CASE_METHOD(Writer, "terms that were saved by the first release keep their digests") {
  std::ifstream digests{"stored/digests-1.txt"};
  std::size_t index = 0;
  for (const Term& term : released_terms(*this)) {
    std::string expected;
    digests >> expected;
    CHECK(digest(term, all_options[index++ % 4]).hex() == expected);
  }
}

TEST_CASE_METHOD(Writer,
                 "a cache that was filled by the first release hits, for tangled keys too") {
  const pleach::test::Scratch scratch;
  std::filesystem::copy_file("stored/keys-1.db", scratch / "keys.db");
  const auto store = pleach::sqlite_store(scratch / "keys.db");
  pleach::CompileCache cache{{store}};
  std::size_t index = 0;
  for (const Term& term : released_terms(*this)) {
    const pleach::CacheKey key{{.graph = term, .inputs = {x}, .version = "1"}};
    CHECK(cache.get(key, [] { return "compiled"; }) == std::to_string(index++));
    CHECK(store->get(key.digest()));
  }
}

TEST_CASE_METHOD(Writer, "a key is made of a graph that version 1 of the digest refuses") {
  const auto key = [&](int levels, const char* prefix) {
    return pleach::CacheKey{{.graph = rebinding_tower(*this, levels, prefix), .version = "1"}};
  };
  CHECK(key(100, "x") == key(100, "y"));
  CHECK(key(100, "x") != key(99, "x"));
}
