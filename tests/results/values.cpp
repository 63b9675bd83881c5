// Keys and values with nodes, and the format.
#include "results/values.hpp"

#include "support/catch.hpp"
#include "support/scratch.hpp"

#include <random>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace pleach::test::values {

using Catch::Matchers::ContainsSubstring;

// Its bytes are counted, to show how much of a graph is gone through.
struct Counted {
  int value;
  friend auto operator<=>(const Counted&, const Counted&) = default;
  friend std::size_t hash_value(const Counted& counted) {
    return static_cast<std::size_t>(counted.value);
  }
};

struct Link {
  Counted counted{};
  std::vector<Ref<Link>> below;
};
PLEACH_FIELDS(Link, counted, below);

struct Links : Input<Ref<Link>()> {};
int conversions = 0;

}  // namespace pleach::test::values

template <>
struct pleach::Leaf<pleach::test::values::Counted> {
  static std::string to_bytes(const test::values::Counted& counted) {
    ++test::values::conversions;
    return std::to_string(counted.value);
  }
  static test::values::Counted from_bytes(std::string_view bytes) {
    return {std::stoi(std::string{bytes})};
  }
};

namespace pleach::test::values {
namespace {

Ref<Link> same(Query& q) { return q.get<Links>(); }
Ref<> anything(Query& q) { return q.get<Program>(); }

struct Linker : Process {
  explicit Linker(std::shared_ptr<CacheStore> store) : Process{{std::move(store)}} {
    stored.input<Links>("links");
    stored.query<same>("same");
  }

  Ref<Link> link(int value, const Ref<Link>& lhs, const Ref<Link>& rhs) {
    std::vector below{lhs, rhs};
    std::erase(below, Ref<Link>{});
    return nodes.make(Link{{value}, std::move(below)});
  }

  Ref<Link> balanced(int first, int last, int marked) {
    const int middle = first + (last - first) / 2;
    return first == last ? Ref<Link>{}
                         : link(middle == marked ? -1 : middle, balanced(first, middle, marked),
                                balanced(middle + 1, last, marked));
  }
};

struct Narrow {
  int value = 0;
};
PLEACH_FIELDS(Narrow, value);
struct Wide {
  int value = 0, more = 0;
};
PLEACH_FIELDS(Wide, value, more);

template <class T>
T constant(Query&) {
  return {};
}

Ref<Narrow> nameless(Query& q) { return q.make(Narrow{}); }

}  // namespace

TEST_CASE("keys are exact, so an ignored field tells two apart") {
  const auto store = memory_store();
  for (const int line : {1, 2, 1}) {
    Compiler compiler{store};
    CHECK(compiler.engine.get<lines>(compiler.nodes.make<Atom>("x", line)) == line);
  }
  CHECK(store->usage().entries == 2);
}

TEST_CASE("equal values match however they were built") {
  const auto store = memory_store();
  for (const std::size_t buckets : {1, 1000}) {
    Compiler compiler{store};
    std::unordered_map<std::string, double> weights(buckets);
    for (int each = 0; each != 50; ++each)
      weights[std::to_string(buckets == 1 ? each : 49 - each)] = 1;
    weights["x"] = 2;
    compiler.engine.set<Weights>(1, std::move(weights));
    const Term unrelated = tree(compiler.nodes, 100, 100 + static_cast<int>(buckets));
    CHECK(compiler.engine.get<scaled>(1, 2) == std::vector{2.0});
    CHECK(compiler.runs().empty() == (buckets != 1));
  }
}

TEST_CASE("a large graph that many results share is stored once, and loaded once") {
  const auto one = std::make_shared<PlainStore>(), many = std::make_shared<PlainStore>();
  Compiler{one, 5000}.engine.get<tagged>(0);
  for (const bool is_warm : {false, true}) {
    Compiler compiler{many, 5000};
    for (int tag = 0; tag != 200; ++tag) {
      REQUIRE(cast<Pair>(compiler.engine.get<tagged>(tag))->lhs == compiler.engine.get<Program>());
    }
    CHECK(compiler.runs().empty() == is_warm);
  }
  CHECK(many->bytes_put < one->bytes_put + 200 * 700);
}

TEST_CASE("after an edit, only the new part of a graph is read and written") {
  const auto store = std::make_shared<PlainStore>();
  Linker linker{store};
  const auto cost_of = [&](int marked) {
    linker.engine.set<Links>(linker.balanced(0, 20'000, marked));
    conversions = 0;
    linker.engine.get<same>();
    linker.stored.flush();
    return std::pair{conversions, std::exchange(store->bytes_put, 0)};
  };
  const auto [whole, whole_bytes] = cost_of(-1);
  const auto [part, part_bytes] = cost_of(777);
  CHECK(100 * part < whole);
  CHECK(50 * part_bytes < whole_bytes);
}

TEST_CASE("a deep chain and a doubling graph are stored in space that is linear") {
  const auto [depth, doubles] =
      GENERATE(std::pair{is_sanitized ? 20'000 : 1'000'000, false}, std::pair{64, true});
  const auto store = std::make_shared<PlainStore>();
  for (const bool is_warm : {false, true}) {
    Linker linker{store};
    Ref<Link> root;
    for (int level = 0; level != depth; ++level)
      root = linker.link(level, root, doubles ? root : Ref<Link>{});
    linker.engine.set<Links>(root);
    CHECK(linker.engine.get<same>() == root);
    CHECK(linker.runs().empty() == is_warm);
  }
  CHECK(store->bytes_put < 100U * depth);
}

TEST_CASE("collection frees the nodes that were restored") {
  const auto store = memory_store();
  Compiler{store, 2000}.engine.get<tagged>(0);
  Compiler compiler{store, 2000};
  compiler.engine.get<tagged>(0);
  compiler.engine.erase<Program>();
  compiler.engine.collect();
  compiler.engine.collect();
  compiler.nodes.collect();
  CHECK(compiler.nodes.size() == 0);
}

TEST_CASE("the node types in a Ref<> are listed, or else there is a warning and a run") {
  const auto store = memory_store();
  const auto live = [&](bool lists) {
    Process process{{store}};
    process.stored.input<Program>("program");
    lists ? process.stored.query<anything, Term>("anything")
          : process.stored.query<anything>("anything");
    process.engine.set<Program>(tree(process.nodes, 0, 3));
    CHECK(process.engine.get<anything>() == tree(process.nodes, 0, 3));
    return std::pair{process.runs().size(), to_text(process.warnings, 999)};
  };
  CHECK(live(false).first == 1);
  CHECK_THAT(live(false).second,
             ContainsSubstring("stands in a Ref<>") && ContainsSubstring("anything()"));
  CHECK(live(true).first == 0);
}

TEST_CASE("a struct that has changed finds nothing under the old one's name") {
  const auto store = memory_store();
  {
    Process before{{store}};
    before.stored.query<constant<Narrow>>("constant");
    before.engine.get<constant<Narrow>>();
  }
  Process after{{store}};
  after.stored.query<constant<Wide>>("constant");
  after.engine.get<constant<Wide>>();
  CHECK(after.stored.counters().missed == 1);
  CHECK(after.warnings == Texts{});
}

TEST_CASE("what cannot be saved, or would come back in another factory, is an error") {
  Compiler compiler{memory_store()};
  compiler.stored.query<nameless>("nameless");
  CHECK_THROWS_WITH(compiler.engine.get<nameless>(),
                    ContainsSubstring("PLEACH_NAME") && ContainsSubstring("nameless()"));
  Factory other;
  compiler.stored.query<anything>("anything");
  compiler.engine.set<Program>(tree(other, 0, 2));
  CHECK_THROWS_WITH(compiler.engine.get<anything>(), ContainsSubstring("from another factory"));
  compiler.engine.erase<Program>();
}

// The file was written once, by g++. Each line has a key and an entry, in hexadecimal.
TEST_CASE("results of format version 1 are restored, and the same bytes are written today") {
  const auto fresh = std::make_shared<PlainStore>(), fixture = std::make_shared<PlainStore>();
  std::ifstream file{"stored/results-1.txt"};
  const auto bytes_of = [](const std::string& digits) {
    std::string bytes;
    for (std::size_t at = 0; at != digits.size(); at += 2)
      bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
    return bytes;
  };
  for (std::string key, entry; file >> key >> entry;) {
    Digest digest;
    std::ranges::copy(bytes_of(key), digest.bytes.begin());
    fixture->put(digest, bytes_of(entry));
  }
  for (const auto& store : {fresh, fixture}) {
    Compiler compiler{store};
    const auto [term, number] = compiler.engine.get<everything>();
    CHECK(cast<Pair>(term)->lhs == tree(compiler.nodes, 1, 41));
    CHECK(number == 823.5);
    const auto remark = [&](int line) {
      return Remark{tree(compiler.nodes, line, line + 1), Path{"line"}};
    };
    CHECK(compiler.engine.diagnostics<Remark, everything>() == std::vector{remark(21), remark(1)});
    CHECK(compiler.runs().empty() == (store == fixture));
  }
  CHECK((fresh->entries == fixture->entries));
}

TEST_CASE("the fuzz target takes random edits of a store") {
  std::mt19937 random{1};
  for (int round = 0; round != (is_sanitized ? 50 : 1000); ++round) {
    std::vector<std::uint8_t> edits(5 * (1 + random() % 3));
    std::ranges::generate(edits, [&] { return static_cast<std::uint8_t>(random()); });
    REQUIRE(LLVMFuzzerTestOneInput(edits.data(), edits.size()) == 0);
  }
}

}  // namespace pleach::test::values
