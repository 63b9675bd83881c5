// Which `==` is taken at its word, and the leaves of the standard library.

#include <pleach/reflect.hpp>

#include <boost/container/small_vector.hpp>

#include <chrono>
#include <filesystem>
#include <random>

#include "support/catch.hpp"

namespace {

// What the engine asks of a value, which may be of any type.
template <class T>
bool unchanged(const T& before, const std::type_identity_t<T>& after) {
  return pleach::detail::equal_values(before, after);
}

template <class T>
bool same(const T& a, const std::type_identity_t<T>& b) {
  return pleach::Equal{}(a, b) && pleach::Hash{}(a) == pleach::Hash{}(b);
}

struct Parsed {
  int value;
  bool ok;
  operator bool() const { return ok; }
};

struct Key {
  int id;
  bool operator==(const Key&) const = default;
};
struct Tagged {
  int id, tag;
  operator Key() const { return {id}; }
  [[maybe_unused]] friend bool operator==(const Key& a, const Tagged& b) { return a.id == b.id; }
};
struct Labelled : Key {
  int label;
};
struct Alias : Key {};

struct Dims : std::vector<int> {
  int batch;
};
template <class T>
struct Batch : std::vector<T> {
  Batch(std::size_t size, int which) : std::vector<T>(size), index{which} {}
  int index;
};

// The member of `Squeezed` lies in the padding of its base.
class Roomy {
 public:
  bool operator==(const Roomy&) const = default;

 private:
  long wide_ = 0;
  char narrow_ = 0;
};
struct Squeezed : Roomy {
  explicit Squeezed(char value) : extra{value} {}
  char extra;
};

struct Name : std::string {
  using std::string::string;
};
template <class T>
struct Row : std::vector<T> {
  using std::vector<T>::vector;
};
struct Number : std::variant<int, double> {
  using variant::variant;
};
struct Source : std::filesystem::path {
  using path::path;
};
struct Point : std::array<float, 2> {};

template <class T>
struct Facade {
  friend bool operator==(const Facade& a, const Facade& b) {
    return static_cast<const T&>(a).value == static_cast<const T&>(b).value;
  }
};
struct Faced : Facade<Faced> {
  int value;
};

struct Shape {
  virtual ~Shape() = default;
  bool operator==(const Shape&) const = default;
};
struct Circle : Shape {
  explicit Circle(int size) : radius{size} {}
  int radius;
};

struct Outline {
  double weight;
  std::list<Outline> parts;
};
PLEACH_FIELDS(Outline, weight, parts);

__extension__ using Huge = __int128;

}  // namespace

TEST_CASE("an == that is only reached by conversion is none") {
  CHECK(!unchanged(Parsed{1, true}, {2, true}));
  CHECK(!unchanged(Tagged{1, 1}, {1, 2}));
  CHECK(!unchanged(std::vector{Parsed{1, true}}, {{2, true}}));
  CHECK(!unchanged(std::deque{Parsed{1, true}}, {{2, true}}));
  CHECK(!unchanged(std::list<std::optional<Parsed>>{Parsed{1, true}}, {Parsed{2, true}}));
}

TEST_CASE("an inherited == that misses members is none") {
  CHECK(!unchanged(Dims{{1, 2}, 1}, {{1, 2}, 2}));
  CHECK(!unchanged(Labelled{{1}, 1}, {{1}, 2}));
  CHECK(!unchanged(Batch<int>{2, 1}, {2, 2}));
  CHECK(!unchanged(Squeezed{'a'}, Squeezed{'b'}));
}

TEST_CASE("an inherited == that sees every member serves, and floats in it go by their bits") {
  CHECK(same(Name{"a"}, Name{"a"}));
  CHECK(!unchanged(Name{"a"}, Name{"b"}));
  CHECK(unchanged(boost::container::small_vector<int, 4>{1, 2}, {1, 2}));
  CHECK(!unchanged(boost::container::small_vector<int, 4>{1, 2}, {1, 3}));
  CHECK(unchanged(Source{"a/b"}, Source{"a/b"}));
  CHECK(!unchanged(Source{"a/b"}, Source{"a//b"}));
  CHECK(unchanged(Alias{{1}}, {{1}}));
  CHECK(unchanged(Faced{{}, 1}, {{}, 1}));
  CHECK(!unchanged(Faced{{}, 1}, {{}, 2}));
  CHECK(unchanged(Row<double>{0.0}, {0.0}));
  CHECK(!unchanged(Row<double>{0.0}, {-0.0}));
  CHECK(unchanged(Number{0.0}, 0.0));
  CHECK(!unchanged(Number{0.0}, -0.0));
  CHECK(unchanged(Point{{1, 0.0F}}, {{1, 0.0F}}));
  CHECK(!unchanged(Point{{1, 0.0F}}, {{1, -0.0F}}));
}

TEST_CASE("a pointer to a base is equal only to itself if the object has more") {
  const std::shared_ptr<const Shape> small = std::make_shared<Circle>(1);
  CHECK(unchanged(small, small));
  CHECK(!unchanged(small, std::make_shared<Circle>(2)));
  CHECK(!unchanged(small, std::make_shared<Shape>()));
  CHECK(unchanged(std::make_shared<const Shape>(), std::make_shared<Shape>()));
}

TEMPLATE_TEST_CASE("floats go by their bits in every standard container", "", std::deque<double>,
                   std::list<double>, std::forward_list<double>, std::stack<double>,
                   std::queue<double>) {
  const auto holding = [](double value) {
    if constexpr (requires { typename TestType::container_type; }) {
      return TestType{typename TestType::container_type{1, value}};
    } else {
      return TestType{1, value};
    }
  };
  CHECK(unchanged(holding(0.0), holding(0.0)));
  CHECK(unchanged(holding(std::nan("")), holding(std::nan(""))));
  CHECK(!unchanged(holding(0.0), holding(-0.0)));
  CHECK(!unchanged(holding(0.0), TestType{}));
}

TEST_CASE("a list is looked into at any depth, unless it holds what is borrowed") {
  CHECK(unchanged(Outline{1, {{0.0, {}}}}, {1, {{0.0, {}}}}));
  CHECK(!unchanged(Outline{1, {{0.0, {}}}}, {1, {{-0.0, {}}}}));
  const int one = 1;
  CHECK(same(std::list{&one}, {&one}));
}

TEST_CASE("times, wide integers, paths and all strings are fields") {
  using namespace std::chrono_literals;
  CHECK(same(30s, 30s));
  CHECK(!unchanged(30s, 31s));
  CHECK(!unchanged(std::chrono::duration<double>{0.0}, std::chrono::duration<double>{-0.0}));
  CHECK(same(std::chrono::sys_seconds{5s}, std::chrono::sys_seconds{5s}));
  CHECK(pleach::to_text(std::tuple{30ms, 2h, 1.5s, std::chrono::weeks{1}}) ==
        "(30ms, 2h, 1.5s, 1[604800/1]s)");

  CHECK(same(Huge{1} << 100, Huge{1} << 100));
  CHECK(!unchanged(Huge{1} << 100, Huge{1} << 101));
  CHECK(pleach::to_text(std::pair{-(Huge{1} << 100), Huge{}}) ==
        "(-1267650600228229401496703205376, 0)");

  CHECK(same(std::filesystem::path{"a/b"}, "a/b"));
  CHECK(!unchanged(std::filesystem::path{"a/b"}, "a//b"));

  CHECK(pleach::to_text(std::u8string{u8"é\n"}) == "\"é\\n\"");
  CHECK(pleach::to_text(std::u32string{U"é\""}) == R"("\u{e9}\"")");
}

TEMPLATE_TEST_CASE("floats are ordered by sign, then value, with NaNs last", "", float, double,
                   long double) {
  std::mt19937 random{1};
  using Limits = std::numeric_limits<TestType>;
  const auto draw = [&] {
    const std::array<TestType, 7> sizes{
        0,
        Limits::denorm_min(),
        Limits::max(),
        Limits::infinity(),
        Limits::quiet_NaN(),
        1,
        std::ldexp(TestType(random() % 999), int(random() % 40) - 20)};
    const TestType size = sizes[random() % sizes.size()];
    return random() % 2 == 0 ? size : -size;
  };
  const auto key = [](TestType x) {
    return std::tuple{!std::signbit(x), std::isnan(x), std::isnan(x) ? 0 : x};
  };
  for (int round = 0; round != 2000; ++round) {
    const TestType a = draw();
    const TestType b = draw();
    CAPTURE(a, b);
    REQUIRE((pleach::detail::compare_values(a, b) < 0) == (key(a) < key(b)));
    REQUIRE((pleach::detail::compare_values(a, b) == 0) == (key(a) == key(b)));
  }
}
