// The keys, values and functions that an engine takes.
#include "support.hpp"

#include <any>
#include <deque>

namespace {

using Catch::Matchers::ContainsSubstring;
using pleach::Engine;
using pleach::Query;
using pleach::test::Calls;
using pleach::test::Log;

struct Name {
  std::string text;
  int line;
};
PLEACH_FIELDS(Name, text, ignore(line));

struct Colliding {
  int value;
  friend bool operator==(const Colliding&, const Colliding&) = default;
  friend std::size_t hash_value(const Colliding&) { return 0; }
};

enum class Colour : signed char { none = -1, red, green };

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class Key>
struct At : pleach::Input<std::size_t(Key)> {};
template <class Key>
std::size_t at(Query& q, const Key& key) {
  return q.get<At<Key>>(key);
}

// Each key has an input and a result of its own, and finds them again.
template <class Key>
void check_distinct(Engine& engine, const std::vector<Key>& keys) {
  const std::uint64_t runs = engine.counters().runs;
  for (std::size_t i = 0; i != keys.size(); ++i) {
    engine.set<At<Key>>(keys[i], i);
  }
  for (std::size_t i = 0; i != 2 * keys.size(); ++i) {
    REQUIRE(engine.get<at<Key>>(keys[i % keys.size()]) == i % keys.size());
  }
  CHECK(engine.counters().runs - runs == keys.size());
}

TEST_CASE("integers of any size and sign are distinct keys") {
  std::vector<std::int64_t> keys{0, -1, INT64_MIN, INT64_MAX, UINT32_MAX, 1LL << 32, 1LL << 31};
  for (int i = 3000; i != 0; --i) {
    keys.push_back(i);
  }
  Engine engine;
  check_distinct(engine, keys);
  check_distinct<bool>(engine, {false, true});
  check_distinct<Colour>(engine, {Colour::none, Colour::red, Colour::green});
}

TEST_CASE("any field type is a key, and is matched exactly") {
  Engine engine;
  check_distinct<double>(engine, {0.0, -0.0, not_a_number, 1.0});
  check_distinct<Name>(engine, {{"a", 1}, {"a", 2}, {"b", 1}});
  check_distinct<std::vector<std::optional<int>>>(engine, {{}, {std::nullopt}, {0}, {0, 0}});
}

TEST_CASE("keys whose hash is constant are still told apart") {
  std::vector<Colliding> keys;
  for (int i = 0; i != 300; ++i) {
    keys.push_back({i});
  }
  Engine engine;
  check_distinct(engine, keys);
}

TEST_CASE("a handle is a key, even a null one") {
  Engine engine;
  check_distinct<pleach::Ref<>>(
      engine, {{}, engine.factory().make<Name>("a", 1), engine.factory().make<Name>("a", 2)});
}

std::size_t count(Query&, const std::vector<pleach::Ref<Name>>& names) { return names.size(); }

TEST_CASE("a key that holds a node from another factory throws") {
  using Key = pleach::Ref<>;
  Engine engine;
  pleach::Factory other;
  const auto native = engine.factory().make<Name>("a", 1), foreign = other.make<Name>("a", 1);
  engine.set<At<Key>>(native, 1);
  engine.get<at<Key>>(native);
  const auto complaint = ContainsSubstring("another factory");
  CHECK_THROWS_WITH(engine.get<at<Key>>(foreign), complaint);
  CHECK_THROWS_WITH(engine.set<At<Key>>(foreign, 2), complaint);
  CHECK_THROWS_WITH(engine.erase<At<Key>>(foreign), complaint);
  CHECK_THROWS_WITH(engine.get<count>(std::vector{native, foreign}), complaint);
  CHECK(engine.size() == 2);
}

struct Rate : pleach::Input<double(const std::string&, std::string, unsigned)> {};
double rate(Query& q, std::string from, const std::string& to) {
  return q.get<Rate>(std::move(from), to, 2024);
}

TEST_CASE("arguments convert to the keys and the value, as in a call") {
  Engine engine;
  Log log{engine};
  engine.set<Rate>("ab", "c", 2024, 3);
  engine.set<Rate>("a", std::string{"bc"}, std::size_t{2024}, 0.5F);
  const char* const pointer = "ab";
  std::string moved = "c";
  CHECK(engine.get<rate>("ab", "c") == 3);
  const double again = engine.get<&rate>(pointer, std::move(moved));
  CHECK(again == 3);
  CHECK(engine.get<rate>("a", "bc") == 0.5);
  CHECK(log.take() == Calls{R"(rate("ab", "c"))", R"(rate("a", "bc"))"});
}

struct Wide : pleach::Input<int(char, short, int, long, float, double, bool, unsigned, int)> {};

TEST_CASE("numbers convert wherever they stand, and a key may be in braces") {
  struct Boxed : pleach::Input<std::unique_ptr<int>(std::size_t)> {};
  Engine engine;
  engine.set<Wide>(1, 2, 3, 4, 5, 6, 7, 8, 9L, 10.0);
  CHECK(engine.get<Wide>(1L, 2L, 3L, 4L, 5L, 6L, true, 8L, 9) == 10);
  engine.set<Boxed>(1, std::make_unique<int>());
  engine.set<At<std::vector<int>>>({1, 2}, 3);
  CHECK(engine.get<at<std::vector<int>>>({1, 2}) == 3);
  engine.set<At<int>, long, long>(1, 2);
  CHECK(engine.get<at<int>, const int&>(1) == 2);
}

TEST_CASE("a value may be moved from its own key") {
  struct Alias : pleach::Input<std::string(std::string)> {};
  Engine engine;
  std::string name = "x";
  engine.set<Alias>(name, std::move(name));  // NOLINT(bugprone-use-after-move)
  CHECK(engine.get<Alias>("x") == "x");
}

TEST_CASE("a value may be given in braces") {
  struct Sizes : pleach::Input<std::vector<int>()> {};
  struct NameOf : pleach::Input<Name(int)> {};
  struct Note : pleach::Input<std::optional<double>(int, std::string)> {};
  Engine engine;
  engine.set<Sizes>({1, 2});
  engine.set<NameOf>(1, {.text = "a", .line = 3});
  engine.set<Note>(1, "a", {});
  CHECK(engine.get<Sizes>() == std::vector{1, 2});
  CHECK(engine.get<NameOf>(1).line == 3);
  CHECK(engine.get<Note>(1, "a") == std::nullopt);
}

template <class T>
struct Held : pleach::Input<T()> {};
struct Tick : pleach::Input<int()> {};
template <class T>
T relay(Query& q) {
  q.find<Tick>();
  return q.get<Held<T>>();
}
template <class T>
int watcher(Query& q) {
  q.get<relay<T>>();
  return 0;
}

// Whether going from `before` to `after` is a change, which it must be alike for an input's value
// and for a query's.
template <class T>
bool changes(const T& before, const T& after) {
  Engine engine;
  const auto runs = [&] {
    return pleach::test::work(engine, [&] { engine.get<watcher<T>>(); }).runs;
  };
  engine.set<Held<T>>(before);
  runs();
  engine.set<Held<T>>(after);
  const bool changed = runs() == 2;
  if (!changed) {
    CHECK(engine.counters().runs == 2);
    engine.set<Tick>(1);
    CHECK(runs() == 1);
  }
  return changed;
}

TEST_CASE("floating-point values are compared by their bits") {
  CHECK_FALSE(changes(not_a_number, not_a_number));
  CHECK(changes(0.0, -0.0));
  CHECK_FALSE(changes(std::vector{not_a_number}, std::vector{not_a_number}));
  CHECK(changes(std::vector{0.0}, std::vector{-0.0}));
}

TEST_CASE("a span counts as part of a value") {
  CHECK_FALSE(changes(Name{"a", 1}, Name{"a", 1}));
  CHECK(changes(Name{"a", 1}, Name{"a", 2}));
}

struct Opaque {
  int value = 0;
};
struct Report {
  int count;
  Opaque detail;
};
PLEACH_FIELDS(Report, count, detail);

template <class T>
bool always_changes(const T& value) {
  return changes(value, value);
}

TEST_CASE("a value, or an element of one, that has no equality counts as changed") {
  CHECK(always_changes(Opaque{}));
  CHECK(always_changes(Report{}));
  CHECK(always_changes(std::any{1}));
  CHECK(always_changes(std::function<void()>{}));
  CHECK(always_changes(std::deque<Opaque>(1)));
  CHECK(always_changes(std::map<int, std::vector<Opaque>>{{1, {Opaque{}}}}));
  CHECK(always_changes(std::make_shared<int>(1)));
  CHECK_FALSE(always_changes(std::vector<Opaque>{}));
}

using Box = std::unique_ptr<int>;
Box boxed_successor(Query& q) { return std::make_unique<int>(*q.get<Held<Box>>() + 1); }
int unboxed(Query& q) { return *q.get<boxed_successor>(); }

TEST_CASE("a value that can only be moved is read by reference") {
  Engine engine;
  engine.set<Held<Box>>(std::make_unique<int>(1));
  CHECK(engine.get<unboxed>() == 2);
  Box box = std::make_unique<int>(5);
  engine.set<Held<Box>>(std::move(box));
  CHECK(engine.get<unboxed>() == 6);
}

struct alignas(128) Awkward {
  explicit Awkward(int given) : value{given} {}
  void operator&() const = delete;
  const int value;
  std::array<char, 70'000> bulk{};
};
Awkward awkward(Query&, int value) { return Awkward{value}; }
bool is_intact(Query& q, int value) {
  const Awkward& held = q.get<awkward>(value);
  return held.value == value && reinterpret_cast<std::uintptr_t>(std::addressof(held)) % 128 == 0;
}

TEST_CASE("a value may be large and over-aligned, with no default and no assignment") {
  Engine engine;
  CHECK(engine.get<is_intact>(1));
  CHECK(engine.get<is_intact>(2));
}

TEST_CASE("a value is destroyed when it is replaced or erased, or its engine ends") {
  using Token = std::shared_ptr<int>;
  const Token token = std::make_shared<int>();
  {
    Engine engine;
    engine.set<Held<Token>>(token);
    engine.get<watcher<Token>>();
    CHECK(token.use_count() == 3);
    engine.erase<Held<Token>>();
    CHECK_THROWS_AS(engine.get<watcher<Token>>(), pleach::MissingInput);
    CHECK(token.use_count() == 1);
    engine.set<Held<Token>>(token);
    engine.set<Held<Token>>(token);
    engine.get<watcher<Token>>();
  }
  CHECK(token.use_count() == 1);
}

bool is_even(Query& q, unsigned n);
bool is_odd(Query& q, unsigned n) { return n != 0 && q.get<is_even>(n - 1); }
bool is_even(Query& q, unsigned n) { return n == 0 || q.get<is_odd>(n - 1); }

template <int N>
int power(Query& q, const int base) {
  if constexpr (N == 0) {
    return 1;
  } else {
    return base * q.get<power<N - 1>>(base);
  }
}

int never_throws(Query&) noexcept { return 1; }
[[nodiscard]] inline auto deduced(Query&) { return 2; }
struct Owner {
  static const std::string member(Query&) { return "three"; }
};

}  // namespace

static int internal(pleach::Query& q, int n) { return n == 0 ? 4 : q.get<internal>(n - 1); }

TEST_CASE("a query is a plain function of any kind") {
  Engine engine;
  CHECK(engine.get<power<3>>(2) == 8);
  Log log{engine};
  CHECK(engine.get<never_throws>() == 1);
  CHECK(engine.get<deduced>() == 2);
  CHECK(engine.get<Owner::member>() == "three");
  CHECK(engine.get<internal>(1) == 4);
  CHECK(engine.get<is_odd>(1));
  CHECK(log.take() == Calls{"never_throws()", "deduced()", "member()", "internal(1)", "internal(0)",
                            "is_odd(1)", "is_even(0)"});
}
