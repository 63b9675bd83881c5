// `Seq` and `Map` on their own, against `std::vector` and `std::map`.
#include <pleach/collections.hpp>

#include "support/catch.hpp"

#include <numeric>
#include <random>

using Catch::Matchers::ContainsSubstring;
using pleach::Factory;
using pleach::Map;
using pleach::Ref;
using pleach::Seq;
using pleach::test::scaled;

namespace {

struct Box {
  Seq<int> numbers;
};
PLEACH_FIELDS(Box, numbers);

static_assert(std::ranges::random_access_range<Seq<int>> &&
              std::ranges::sized_range<Map<int, int>>);
static_assert(sizeof(Seq<int>) == sizeof(void*));

// Distinct elements, equal ones, short and long periods, two values at random, and long runs.
constexpr unsigned kinds = 7;
int element(unsigned kind, std::size_t at, std::mt19937& random) {
  const std::array<std::size_t, kinds> values{random(),     7,          at % 2, at % 23, at % 301,
                                              random() % 2, at / 90 % 3};
  return static_cast<int>(values[kind] % 1'000'000);
}

std::vector<int> elements(unsigned kind, std::size_t size, std::mt19937& random) {
  std::vector<int> all;
  while (all.size() != size) {
    all.push_back(element(kind, all.size(), random));
  }
  return all;
}

void check_sequence_edits(unsigned first, unsigned last) {
  for (unsigned seed = first; seed != last; ++seed) {
    Factory nodes;
    std::mt19937 random{seed};
    const unsigned kind = seed % kinds;
    std::vector<int> plain =
        elements(kind, std::array{0U, 30U, 400U, 6000U}[seed / kinds % 4], random);
    Seq<int> seq{nodes, plain};
    // The ends, and the places near them, are as likely as the rest.
    const auto place = [&](std::size_t size) {
      const std::size_t near = std::min<std::size_t>(random() % 40, size);
      return std::array{near, size - near, random() % (size + 1)}[random() % 3];
    };
    for (int step = 0; step != 40; ++step) {
      const std::size_t at = place(plain.size());
      const auto there = plain.begin() + static_cast<std::ptrdiff_t>(at);
      const int value = element(random() % 4 == 0 ? 0 : kind, at, random);
      const auto edit = at == plain.size() ? 3 : random() % 7;
      if (edit < 2) {
        seq = seq.erase(at);
        plain.erase(there);
      } else if (edit == 2) {
        seq = seq.set(at, *there = value);
      } else if (edit < 5) {
        seq = at == plain.size() ? seq.push_back(value) : seq.insert(at, value);
        plain.insert(there, value);
      } else {
        const std::size_t from = place(plain.size() / 2);
        const std::vector<int> tail(plain.begin() + static_cast<std::ptrdiff_t>(from), plain.end());
        if (plain.size() > 10'000 || edit == 5) {
          seq = seq.slice(std::min(from, at), at);
          plain = {plain.begin() + static_cast<std::ptrdiff_t>(std::min(from, at)), there};
          std::ranges::copy(tail, std::back_inserter(plain));
          seq = seq + Seq<int>{nodes, tail};
        } else {
          seq = seq.slice(0, at) + seq.slice(from, seq.size());
          plain.resize(at);
          std::ranges::copy(tail, std::back_inserter(plain));
        }
      }
      CAPTURE(seed, step, edit, at, plain.size());
      REQUIRE(std::ranges::equal(seq, plain));
      REQUIRE((plain.empty() || seq[at % plain.size()] == plain[at % plain.size()]));
      const std::size_t made = nodes.size();
      REQUIRE((seq == Seq<int>{nodes, plain}));
      REQUIRE(nodes.size() == made);
    }
  }
}

using Change = pleach::MapChange<int, int>;

std::vector<Change> changes_of(const std::map<int, int>& before, const std::map<int, int>& after) {
  std::map<int, Change> by_key;
  for (const auto& [key, value] : before) by_key[key] = {key, value, {}};
  for (const auto& [key, value] : after) by_key[key] = {key, by_key[key].before, value};
  std::vector<Change> all;
  for (const auto& [key, change] : by_key) {
    if (change.before != change.after) all.push_back(change);
  }
  return all;
}

void check_map_edits(unsigned first, unsigned last) {
  for (unsigned seed = first; seed != last; ++seed) {
    Factory nodes;
    std::mt19937 random{seed};
    const unsigned keys = std::array{8U, 200U, 3000U}[seed % 3];
    const auto key = [&] { return static_cast<int>(random() % keys) - 4; };
    std::map<int, int> plain;
    for (unsigned i = 0; i != seed % 2 * keys; ++i) plain[key()] = 0;
    Map<int, int> map{nodes, plain};
    for (int step = 0; step != 12; ++step) {
      const auto before = std::pair{plain, map};
      for (auto edits = random() % 4 == 0 ? keys / 8 : random() % 3; edits != 0; --edits) {
        const int at = key();
        if (random() % 3 == 0) {
          plain.erase(at);
          map = map.erase(at);
        } else {
          map = map.set(at, plain[at] = static_cast<int>(random() % 3));
        }
        const int asked = key();
        REQUIRE(map.contains(asked) == plain.contains(asked));
        const int* const found = map.find(asked);
        REQUIRE((found != nullptr ? *found == plain.at(asked) : !plain.contains(asked)));
      }
      CAPTURE(seed, step);
      REQUIRE(
          std::ranges::equal(map, std::vector<std::pair<int, int>>{plain.begin(), plain.end()}));
      REQUIRE((map == Map<int, int>{nodes, plain}));
      REQUIRE(pleach::Equal{}(changes(before.second, map), changes_of(before.first, plain)));
    }
  }
}

// Its comparisons are counted.
struct Counted {
  static inline std::size_t comparisons = 0;
  int value;

  friend bool operator==(const Counted&, const Counted&) = default;
  friend auto operator<=>(const Counted& a, const Counted& b) {
    return ++comparisons, a.value <=> b.value;
  }
  friend std::size_t hash_value(const Counted& key) { return static_cast<std::size_t>(key.value); }
};

}  // namespace

TEST_CASE("a Seq follows a vector, and is the node that building it at once gives") {
  check_sequence_edits(0, pleach::test::is_sanitized ? 21 : 140);
}

TEST_CASE("a Map follows a map, and lists its changes") { check_map_edits(0, scaled(60)); }

TEST_CASE("they follow them through many more edits", "[.long]") {
  check_sequence_edits(140, 20'000);
  check_map_edits(60, 5000);
}

TEST_CASE("an edit makes few nodes, whatever the contents") {
  const unsigned kind = GENERATE(range(0U, kinds));
  Factory nodes;
  std::mt19937 random{kind};
  Seq<int> seq{nodes, elements(kind, scaled(100'000), random)};
  std::size_t most = 0;
  for (int edit = 0; edit != 100; ++edit) {
    const std::size_t before = nodes.size();
    const std::size_t at = random() % seq.size();
    seq = edit % 2 == 0 ? seq.insert(at, -edit) : seq.erase(at);
    most = std::max(most, nodes.size() - before);
  }
  CAPTURE(kind);
  CHECK(most < 40);
}

TEST_CASE("the changes between two maps cost what differs") {
  Factory nodes;
  std::vector<std::pair<Counted, int>> entries;
  for (int key = 0; key != static_cast<int>(scaled(100'000)); ++key) entries.push_back({{key}, 0});
  const Map<Counted, int> before{nodes, entries};
  const auto after = before.erase({0}).set({5000}, 1).set({-1}, 2).erase(entries.back().first);
  Counted::comparisons = 0;
  CHECK(changes(before, after).size() == 4);
  CHECK(Counted::comparisons < 1500);
}

TEST_CASE("a Seq that is doubled stays small, up to its limit") {
  Factory nodes;
  Seq<bool> bits{nodes, {true, false, false}};
  for (int level = 0; level != 30; ++level) bits = bits + bits;
  CHECK(bits.size() == std::size_t{3} << 30U);
  CHECK((bits[3'000'000'000] && !bits[3'000'000'001] && !bits.set(3, false)[3]));
  CHECK(nodes.size() < 500);
  CHECK_THROWS_AS(bits + bits, pleach::LimitError);
}

TEST_CASE("collections nest, and are freed with the node that holds them") {
  Factory nodes;
  std::vector<int> numbers(2000);
  std::iota(numbers.begin(), numbers.end(), 0);
  Ref<Box> box = nodes.make(Box{{nodes, numbers}});
  {
    const Map<Seq<int>, Seq<Ref<Box>>> nested{nodes, {{box->numbers, {nodes, {box, box}}}}};
    CHECK(nested.at({nodes, numbers})[1] == box);
  }
  nodes.collect();
  CHECK(nodes.make(Box{box->numbers.push_back(1).erase(2000)}) == box);
  box = nullptr;
  nodes.collect();
  CHECK(nodes.size() == 0);
}

TEST_CASE("an empty collection in a node can be edited, however it was made") {
  Factory nodes;
  const Ref<Box> box = nodes.make<Box>();
  CHECK(box == nodes.make(Box{{nodes}}));
  CHECK(box->numbers.push_back(4)[0] == 4);
  CHECK((Seq<int>{} == box->numbers && pleach::Hash{}(Seq<int>{}) == pleach::Hash{}(box->numbers)));
  CHECK(Map<int, int>{}.find(1) == nullptr);
  CHECK_THROWS_WITH(Seq<int>{}.push_back(1), ContainsSubstring("has no factory"));
}

TEST_CASE("a collection can be read after its factory has ended") {
  const Seq<int> left = [] {
    Factory nodes;
    return Seq<int>{nodes, std::vector(100, 7)};
  }();
  CHECK(std::accumulate(left.begin(), left.end(), 0) == 700);
  CHECK_THROWS_WITH(left.erase(0), ContainsSubstring("this Seq or Map has ended"));
}

TEST_CASE("a collection says what is wrong") {
  Factory nodes;
  Factory other;
  const Seq<int> three{nodes, {1, 2, 3}};
  const auto out_of_range = ContainsSubstring("is out of range for a Seq of 3");
  CHECK((three.front() == 1 && three.back() == 3));
  CHECK_THROWS_WITH(Seq<int>{}.back(), ContainsSubstring("for a Seq of 0"));
  CHECK_THROWS_WITH(three[3], out_of_range);
  CHECK_THROWS_WITH(three.set(3, 0), out_of_range);
  CHECK_THROWS_WITH(three.insert(4, 0), out_of_range);
  CHECK_THROWS_WITH(three.erase(SIZE_MAX), out_of_range);
  CHECK_THROWS_WITH(three.slice(0, 4), out_of_range);
  CHECK_THROWS_WITH(three.slice(2, 1), ContainsSubstring("start at 2 and end at 1"));

  const Seq<int> far{other, {1, 2, 3}};
  const auto foreign = ContainsSubstring("from another factory");
  CHECK((far == three && far != three.set(0, 0)));
  CHECK((Seq<Seq<int>>{other, {far}} == Seq<Seq<int>>{nodes, {three}} &&
         !pleach::Equal{}(far, three)));
  CHECK_THROWS_WITH(three + far, foreign);
  CHECK_THROWS_WITH(nodes.make<Box>(far), foreign);
  CHECK_THROWS_WITH(Seq<Seq<int>>{nodes}.push_back(far), foreign);
  CHECK_THROWS_WITH(Seq<Ref<>>{nodes}.push_back(other.make<Box>()), foreign);
  CHECK_THROWS_WITH(changes(Map<int, int>{nodes}, Map<int, int>{other}), foreign);
  CHECK_THROWS_WITH(Seq<Ref<>>{nodes}.push_back(nullptr), ContainsSubstring("a null handle"));

  using Ages = Map<std::string, int>;
  CHECK_THROWS_WITH((Ages{nodes, {{"b", 1}, {"a", 2}, {"b", 3}}}),
                    ContainsSubstring("\"b\" twice"));
  CHECK_THROWS_WITH(Ages{nodes}.at("c"), ContainsSubstring("no key \"c\""));
}
