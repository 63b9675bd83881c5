#include <pleach/persist.hpp>

#include "structure/language.hpp"
#include "support/scratch.hpp"

#include <unordered_set>

using namespace lambda;
using Catch::Matchers::ContainsSubstring;
using pleach::CacheKey;

namespace {

struct Keys : Writer {
  CacheKey::Parts parts() const {
    return {.graph = sub(x, y),
            .inputs = {{x, "f32"}, {y, "f32"}},
            .target = "x86-64",
            .options = {{"unroll", "4"}},
            .version = "1.0"};
  }

  static CacheKey over(const Variables& inputs, const Term& graph) {
    return CacheKey{{.graph = graph, .inputs = {inputs.begin(), inputs.end()}}};
  }
};

}  // namespace

TEST_CASE_METHOD(Keys, "a key has the digest that earlier versions gave it") {
  CHECK(CacheKey{parts()}.digest().hex() ==
        "39287d9df228ffde4b145f940aff76ac81f13618e967b8979b2bbe00d879e7fd");
}

TEST_CASE_METHOD(Keys, "a change to any one part of a key misses, and is named") {
  const auto place_of = [&](const std::function<void(CacheKey::Parts&)>& change) {
    CacheKey::Parts changed = parts();
    change(changed);
    const CacheKey before{parts()}, after{changed};
    pleach::CompileCache cache{{pleach::memory_store()}};
    cache.get(before, [] { return "before"; });
    CHECK(cache.get(after, [] { return "after"; }) == "after");
    CHECK(before != after);
    return std::string{first_difference(before, after).value().path.text()};
  };
  CHECK(place_of([&](auto& key) { key.graph = op("+", {x, y}); }) == "graph.name");
  CHECK(place_of([&](auto& key) { key.graph = sub(x, x); }) == "graph.operands[1]");
  CHECK(place_of([&](auto& key) { key.inputs[1].type = "f64"; }) == "inputs[1].type");
  CHECK(place_of([&](auto& key) { key.inputs.emplace_back(z); }).starts_with("inputs"));
  CHECK(place_of([&](auto& key) { key.target = "arm64"; }) == "target");
  CHECK(place_of([&](auto& key) { key.options["unroll"] = "8"; }) == "options[\"unroll\"]");
  CHECK(place_of([&](auto& key) { key.options["fast"] = ""; }).starts_with("options"));
  CHECK(place_of([&](auto& key) { key.version = "1.1"; }) == "version");
}

TEST_CASE_METHOD(Keys, "a key's inputs match by position") {
  CHECK(over({x, y}, sub(x, y)) == over({a, b}, sub(a, b)));
  CHECK(over({x, y}, sub(x, y)) == over({y, x}, sub(y, x)));
  CHECK(over({x, y}, sub(x, y)) != over({x, y}, sub(y, x)));
  CHECK(over({x, y}, x) != over({y, x}, x));
}

TEST_CASE_METHOD(Keys, "an input's own fields are part of a key") {
  const Variable narrow = var("x", num(32)), wide = var("x", num(64));
  CHECK(over({narrow}, narrow) != over({wide}, wide));
  CHECK(over({narrow}, num(0)) != over({wide}, num(0)));
}

TEST_CASE_METHOD(Keys, "other names, source positions and factories still hit") {
  const Writer other;
  const Variable input = other.var("input", {}, 12), local = other.var("local", {}, 13);
  const CacheKey first = over({x}, let(y, num(1), sub(x, y)));
  const CacheKey second = over({input}, other.let(local, other.num(1), other.sub(input, local)));
  CHECK_FALSE(first_difference(first, second));
  CHECK(std::unordered_set{first, second}.size() == 1);

  pleach::CompileCache cache{{pleach::memory_store()}};
  cache.get(first, [] { return "first"; });
  CHECK(cache.get(second, [] { return "second"; }) == "first");
}

TEST_CASE_METHOD(Keys, "a free variable that is no input counts by name") {
  CHECK(over({x}, sub(x, z)) == over({a}, sub(a, z)));
  CHECK(over({x}, sub(x, z)) != over({x}, sub(x, y)));
  CHECK(over({x}, sub(x, z)) != over({z}, sub(z, z)));
}

TEST_CASE_METHOD(Keys, "a key needs a graph, and inputs that are distinct variables") {
  CHECK_THROWS_WITH(over({x}, Term{}), ContainsSubstring("needs a graph"));
  CHECK_THROWS_WITH(over({x, x}, x), ContainsSubstring("listed twice"));
  CHECK_THROWS_WITH(CacheKey({.graph = x, .inputs = {num(1)}}), ContainsSubstring("no variable"));
  const Writer other;
  CHECK_THROWS_AS(over({other.x}, x), pleach::Error);
}

TEST_CASE_METHOD(Keys, "keys without a version hit, with one warning if a store is persistent") {
  const pleach::test::Scratch folder;
  const bool is_persistent = GENERATE(false, true);
  std::vector stores{pleach::memory_store()};
  if (is_persistent) {
    for (const char* name : {"a", "b"}) stores.push_back(pleach::sqlite_store(folder / name));
  }
  std::vector<std::string> warnings;
  pleach::CompileCache cache{stores, {.warn = [&](const auto& line) { warnings.push_back(line); }}};
  cache.get(CacheKey{parts()}, [] { return ""; });
  CHECK(warnings.empty());

  cache.get(over({x}, x), [] { return "first"; });
  cache.get(over({x}, y), [] { return "other"; });
  CHECK(cache.get(over({x}, x), [] { return "second"; }) == "first");
  REQUIRE(warnings.size() == (is_persistent ? 1 : 0));
  if (is_persistent) {
    CHECK_THAT(warnings[0], ContainsSubstring(folder / "a") && ContainsSubstring(".version"));
  }
}
