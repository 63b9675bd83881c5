// A user's own types of these names must not be taken for those of the DSL.
struct Literal {};
struct Binary {};

#include <pleach/pleach.hpp>

#include "fixture.hpp"

#include <functional>

using namespace pleach::scalar;
using test::Fixture;

// Nor must its own `Formula`, or its own functions for `Expr`.
struct Formula {};
static Expr cosh(const Expr& x) { return (exp(x) + exp(-x)) / 2; }
static Expr hypot(const Expr& a, const Expr& b) { return sqrt(a * a + b * b); }

namespace {

// The same formula twice: in the DSL, and as plain C++ that caches nothing.
using Point = std::array<double, 3>;
struct Twin {
  Expr expr;
  std::function<double(const Point&)> plain;
};

// `fmin` may give either of two zeros.
double least(double u, double v) {
  return u == v && std::signbit(u) ? u : u == v ? v : std::fmin(u, v);
}

Twin random_twin(Fixture& f, std::mt19937& random, int depth) {
  if (depth == 0) {
    const std::size_t i = random() % 4;
    const double constant = static_cast<double>(random() % 7) / 2 - 1;
    return i == 3 ? Twin{literal(f.nodes, constant), [=](const Point&) { return constant; }}
                  : Twin{std::array{f.x, f.y, f.z}[i], [=](const Point& p) { return p[i]; }};
  }
  const Twin a = random_twin(f, random, depth - 1);
  const Twin b = random_twin(f, random, static_cast<int>(random() % static_cast<unsigned>(depth)));
  const auto twin = [&](Expr expr, double (*plain)(double, double)) {
    return Twin{std::move(expr),
                [=, l = a.plain, r = b.plain](const Point& p) { return plain(l(p), r(p)); }};
  };
  const Expr &l = a.expr, &r = b.expr;
  // clang-format off
  switch (random() % 23) {
    case 0: return twin(l + r, [](double u, double v) { return u + v; });
    case 1: return twin(l - r, [](double u, double v) { return u - v; });
    case 2: return twin(l * r, [](double u, double v) { return u * v; });
    case 3: return twin(l / r, [](double u, double v) { return u / v; });
    case 4: return twin(pow(l, r), [](double u, double v) { return std::pow(u, v); });
    case 5: return twin(min(l, r), least);
    case 6: return twin(max(l, r), [](double u, double v) { return -least(-u, -v); });
    case 7: return twin(l < r, [](double u, double v) { return u < v ? 1.0 : 0.0; });
    case 8: return twin(l <= r, [](double u, double v) { return u <= v ? 1.0 : 0.0; });
    case 9: return twin(l > r, [](double u, double v) { return u > v ? 1.0 : 0.0; });
    case 10: return twin(l >= r, [](double u, double v) { return u >= v ? 1.0 : 0.0; });
    case 11: return twin(equal(l, r), [](double u, double v) { return u == v ? 1.0 : 0.0; });
    case 12: return twin(not_equal(l, r), [](double u, double v) { return u != v ? 1.0 : 0.0; });
    case 13: return twin(select(l > 0, r, l), [](double u, double v) { return u > 0 ? v : u; });
    case 14: return twin(-l, [](double u, double) { return -u; });
    case 15: return twin(abs(l), [](double u, double) { return std::abs(u); });
    case 16: return twin(sqrt(l), [](double u, double) { return std::sqrt(u); });
    case 17: return twin(exp(l), [](double u, double) { return std::exp(u); });
    case 18: return twin(log(l), [](double u, double) { return std::log(u); });
    case 19: return twin(sin(l), [](double u, double) { return std::sin(u); });
    case 20: return twin(cos(l), [](double u, double) { return std::cos(u); });
    case 21: return twin(tanh(l), [](double u, double) { return std::tanh(u); });
    default: return twin(erf(l), [](double u, double) { return std::erf(u); });
  }
  // clang-format on
}

void set_all(pleach::Engine& engine, const Point& p) {
  engine.set<Feed>("x", p[0]);
  engine.set<Feed>("y", p[1]);
  engine.set<Feed>("z", p[2]);
}

}  // namespace

TEST_CASE_METHOD(Fixture, "Numbers mix in on either side, and equal formulas are one node") {
  CHECK(at(2 * x + 1 - y / 4.0, 3, 2) == 6.5);
  CHECK(x * 2 == x * literal(nodes, 2.0));
  Expr total = x;
  ((total += y) *= 2) -= 1;
  CHECK((total /= y) == ((x + y) * 2 - 1) / y);
}

TEST_CASE("An identity test of handles cannot slip into a formula as a number") {
  const auto compiles = []<class E>(const E&x) { return std::array{requires {x == 0; }, requires {
    x*(x == x);
  }
  , requires { select(x, x != x, 1); }
  , requires { x* equal(x, 0); }
};
}
;
CHECK(compiles(Expr{}) == std::array{false, false, false, true});
}

TEST_CASE_METHOD(Fixture, "min and max build nodes even where the standard ones are in scope") {
  using std::max, std::min;
  CHECK(to_string(min(x, y) + max(x, y)) == "min(x, y) + max(x, y)");
}

TEST_CASE_METHOD(Fixture, "A program's own functions and types keep their meaning") {
  STATIC_REQUIRE(std::is_empty_v<Formula>);
  CHECK(to_string(cosh(x) + hypot(x, y)) == "(exp(x) + exp(-x)) / 2 + sqrt(x * x + y * y)");
}

TEST_CASE_METHOD(Fixture, "Each function computes what <cmath> does") {
  const auto formulas = [](auto u, auto v) {
    return std::array{tan(u),   asin(u),     acos(u),     atan(u),    sinh(u),    log1p(u),
                      expm1(u), log2(u),     log10(u),    floor(v),   ceil(v),    round(v),
                      erfc(u),  atan2(u, v), atan2(2, v), fmod(v, u), hypot(u, 3)};
  };
  const auto expected = formulas(0.3, -2.5);
  for (std::size_t i = 0; const Expr& e : formulas(x, y)) {
    CAPTURE(e);
    CHECK(at(e, 0.3, -2.5) == Catch::Approx(expected[i++]).epsilon(1e-15));
  }
  CHECK(at(pleach::scalar::cosh<>(x), 2) == Catch::Approx(std::cosh(2)));
  CHECK(at(logical_and(x, y) + 2 * logical_or(x, y) + 4 * logical_not(y), std::nan(""), -0.0) == 6);
  CHECK(at(1 / min(x, y), 0.0, -0.0) == -at(1 / max(y, x), 0.0, -0.0));
}

TEST_CASE_METHOD(Fixture, "An edit runs only what it reaches, and stops at an equal value") {
  const Expr distance = sqrt(x * x + y * y);
  CHECK(at(distance, 3, 4) == 5);
  engine.set<Feed>("x", -3);
  CHECK(what_runs_for(distance) == std::vector<std::string>{"x", "x * x"});
  engine.set<Feed>("y", 0);
  CHECK(what_runs_for(distance) ==
        std::vector<std::string>{"y", "y * y", "x * x + y * y", "sqrt(x * x + y * y)"});
}

TEST_CASE_METHOD(Fixture, "select evaluates only the branch taken") {
  const Expr e = select(x > 0, y, z);
  CHECK(at(e, 1, 7) == 7);
  engine.erase<Feed>("z");
  engine.set<Feed>("x", -1);
  CHECK_THROWS_AS(engine.get<evaluate>(e), pleach::MissingInput);
  engine.set<Feed>("z", 9);
  CHECK(engine.get<evaluate>(e) == 9);
  engine.set<Feed>("y", 8);
  CHECK(what_runs_for(e).empty());
}

TEST_CASE_METHOD(Fixture, "Random formulas under random edits agree with plain C++") {
  std::mt19937 random{1};
  Point point{1, 2, 3};
  for (int round = 0; round != 300; ++round) {
    const Twin twin = random_twin(*this, random, 5);
    for (int edit = 0; edit != 5; ++edit) {
      point[random() % 3] = static_cast<double>(random() % 9) / 2 - 2;
      set_all(engine, point);
      const double value = engine.get<evaluate>(twin.expr);
      const double expected = twin.plain(point);
      CAPTURE(twin.expr, point, value, expected);
      REQUIRE((value == expected || (std::isnan(value) && std::isnan(expected))));
    }
  }
}

TEST_CASE_METHOD(Fixture, "Derivatives of random formulas agree with finite differences") {
  std::mt19937 random{2};
  int compared = 0;
  for (int round = 0; round != 1500; ++round) {
    const Twin twin = random_twin(*this, random, 3);
    Point point{};
    std::generate(point.begin(), point.end(), [&] { return 0.2 + std::ldexp(random(), -32); });
    const auto quotient = [&](double step) {
      return (twin.plain({point[0] + step, point[1], point[2]}) - twin.plain(point)) / step;
    };
    const auto nodes_below = pleach::post_order(twin.expr);
    set_all(engine, point);
    const bool regular = std::all_of(nodes_below.begin(), nodes_below.end(), [&](const auto& node) {
      const double value = engine.get<evaluate>(pleach::cast<Expr>(node));
      return std::isfinite(value) && value != 0;
    });
    if (regular && std::abs(quotient(1e-7) - quotient(-1e-7)) < 1e-4) {
      CAPTURE(twin.expr, point);
      REQUIRE(engine.get<evaluate>(engine.get<derivative>(twin.expr, x)) ==
              Catch::Approx(quotient(1e-7)).margin(1e-4).epsilon(1e-4));
      ++compared;
    }
  }
  CHECK(compared > 500);
}

TEST_CASE_METHOD(Fixture, "A derivative is as short as one written by hand") {
  const auto d = [&](const Expr& e) { return to_string(engine.get<derivative>(e, x)); };
  CHECK(d(3 * x + y) == "3");
  CHECK(d(sin(x) * y) == "y * cos(x)");
  CHECK(d(pow(x, 3)) == "3 * pow(x, 2)");
  CHECK(d(exp(y) / log(y)) == "0");
  CHECK(d(select(y > 0, x * y, 1)) == "select(y > 0, y, 0)");
  CHECK_THROWS_WITH(engine.get<derivative>(x, x + y),
                    Catch::Matchers::ContainsSubstring("cannot differentiate by"));
}

TEST_CASE_METHOD(Fixture, "A power has a derivative at a base of zero") {
  CHECK(at(engine.get<derivative>(pow(x, y), x), 0, 0) == 0);
  CHECK(at(engine.get<derivative>(pow(x, y), y), 0, 2) == 0);
}

TEST_CASE_METHOD(Fixture, "Second derivatives of a power agree in both orders") {
  const auto d = [&](const Expr& e, const Expr& by) { return engine.get<derivative>(e, by); };
  for (const double exponent : {0.0, 1.0, -1.0, 2.0}) {
    const double mixed = std::pow(2, exponent - 1) * (1 + exponent * std::log(2));
    CHECK(at(d(d(pow(x, y), x), y), 2, exponent) == Catch::Approx(mixed));
    CHECK(at(d(d(pow(x, y), y), x), 2, exponent) == Catch::Approx(mixed));
  }
  CHECK(at(d(d(pow(x, y), x), x), 0, 1) == 0);
  CHECK(at(d(d(pow(x, y), x), x), 0, 2) == 2);
}

TEST_CASE_METHOD(Fixture, "A flat branch has slope 0 whatever is around it") {
  std::mt19937 random{4};
  const std::array flat{max(x, 0), select(x > 0, x, 0), select(x < 0, 0, x), -min(0, -x)};
  for (int round = 0; round != 2000; ++round) {
    const Expr around = random_twin(*this, random, 1 + round % 3).expr;
    const Expr e = pleach::rewrite(around, [&](const pleach::Ref<Variable>& name) -> Expr {
      return name == x ? flat[random() % flat.size()] : name == y ? sqrt(flat[random() % 2]) : z;
    });
    set_all(engine, {-1, 0, static_cast<double>(random() % 3) - 1});
    CAPTURE(e);
    REQUIRE(engine.get<evaluate>(engine.get<derivative>(e, x)) == 0);
  }
  CHECK(at(engine.get<derivative>(pow(x, select(x > 0, x, 2)), x), -2) == -4);
  CHECK(at(engine.get<derivative>(sqrt(max(x, 0)), x), 4) == 0.25);
}

TEST_CASE_METHOD(Fixture, "A root of what a zero factor holds still has slope 0") {
  for (const Expr& e : {sqrt(x * y), pow(y / x, 0.5), pow(y / x, x / 8), sqrt(1 - exp(-x * y)),
                        sqrt(x * (x < 0)), log(max(y, -1) * x), pow(-x, x * y)}) {
    CAPTURE(e);
    CHECK(at(engine.get<derivative>(e, x), 2, 0) == 0);
  }
  // Where the slope does not follow from those of the parts, it is not made up.
  CHECK(std::isinf(at(engine.get<derivative>(sqrt(x), x), 0)));
  CHECK(std::isnan(at(engine.get<derivative>(pow(x * x * x, 1.0 / 3), x), 0)));
  CHECK(std::isnan(at(engine.get<derivative>(sqrt(x) * sqrt(x), x), 0)));
}

TEST_CASE_METHOD(Fixture, "At a tie, min and max share the slope in any order") {
  for (const Expr& e : {max(x, 0) + min(x, 0), max(0, x) + min(x, 0), max(x, 0) - max(-x, 0),
                        2 * max(x, 0) - abs(x), max(x, x), min(x, y) + max(y, x)}) {
    CAPTURE(e);
    CHECK(at(engine.get<derivative>(e, x), 0, 0) == 1);
  }
  CHECK(at(engine.get<derivative>(max(y, x), x), 3, std::nan("")) == 1);
}

TEST_CASE_METHOD(Fixture, "The derivative of a larger formula reuses those of its parts") {
  const Expr part = sin(x * y) + x;
  engine.get<derivative>(part, x);
  const pleach::Counters before = engine.counters();
  engine.get<derivative>(exp(part), x);
  CHECK((engine.counters() - before).runs == 1);
}

TEST_CASE_METHOD(Fixture, "Exact simplification keeps every bit of every result") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr std::array values{
      0.0, -0.0, 1.0, -2.5, infinity, -infinity, std::numeric_limits<double>::quiet_NaN()};
  std::mt19937 random{3};
  int changed = 0;
  for (int round = 0; round != 1000; ++round) {
    const Expr e = random_twin(*this, random, 4).expr;
    const Expr simple = engine.get<simplify<Math::exact>>(e);
    changed += simple != e ? 1 : 0;
    for (int edit = 0; edit != 6; ++edit) {
      set_all(engine, {values[random() % 7], values[random() % 7], values[random() % 7]});
      CAPTURE(e, simple);
      REQUIRE(pleach::Equal{}(engine.get<evaluate>(simple), engine.get<evaluate>(e)));
    }
  }
  CHECK(changed > 200);
}

TEST_CASE_METHOD(Fixture, "Algebra that is false in floating point is used only when asked for") {
  const std::vector<std::pair<Expr, Expr>> only_real{{x + 0.0, x},
                                                     {0 * x, literal(nodes, 0)},
                                                     {x - x, literal(nodes, 0)},
                                                     {x / x, literal(nodes, 1)},
                                                     {0 / x, literal(nodes, 0)},
                                                     {0 - x, -x},
                                                     {-y + x, x - y},
                                                     {x - -y, x + y},
                                                     {pow(x, 1), x},
                                                     {log(exp(x)), x}};
  for (const auto& [before, after] : only_real) {
    CHECK(engine.get<simplify<Math::exact>>(before) == before);
    CHECK(engine.get<simplify<Math::real>>(before) == after);
  }
  const Expr two = literal(nodes, 2);
  CHECK(engine.get<simplify<Math::exact>>(select(two > 1, -(-(x + -0.0)) * (two - 1), y) / 1 - 0) ==
        x);
  CHECK(engine.get<simplify<Math::exact>>(abs(-abs(select(y, x, x)))) == abs(x));
}

TEST_CASE_METHOD(Fixture, "Real simplification gathers constants and like terms") {
  const std::vector<std::pair<Expr, std::string>> cases{
      {2 * x * 3, "6 * x"},
      {x + y - y, "x"},
      {pow(x, 0), "1"},
      {1 + x + 2 - (y + 4), "-1 + x - y"},
      {2 * x * y + z - y * x * 5, "-3 * x * y + z"},
      {z - x - (x / 2 + -z), "2 * z - 1.5 * x"},
      {-(x + y) + x, "-y"},
      {x * y / 2 / y * z * 4, "2 * x * z"},
      {sin(x + y - x) - sin(y) + exp(0 * z + x * x / x), "exp(x)"},
      {x * x * x / 3 + (y - (z + 1)), "x * x * x / 3 + (y - (z + 1))"},
      {1e300 * x * 1e300, "1e+300 * x * 1e+300"},
      {doubled(64) / std::ldexp(1, 63), "2 * x"}};
  for (const auto& [e, expected] : cases) {
    CHECK(to_string(engine.get<simplify<Math::real>>(e)) == expected);
  }
}

TEST_CASE_METHOD(Fixture, "Real simplification keeps values, and leaves nothing for a second go") {
  std::mt19937 random{5};
  unsigned shrunk = 0;
  const unsigned rounds = pleach::test::scaled(3000);
  for (unsigned round = 0; round != rounds; ++round) {
    std::vector<Expr> made{x, y, literal(nodes, 2), literal(nodes, -3)};
    for (unsigned i = 0; i <= round % 12; ++i) {
      const Expr a = made[random() % made.size()], b = made.back();
      made.push_back(
          std::array{a + b, b + a, a - b, b - a, a * b, b / a, -b, sin(b)}[random() % 8]);
    }
    const Expr e = made.back(), simple = engine.get<simplify<Math::real>>(e);
    CAPTURE(e, simple);
    REQUIRE(engine.get<simplify<Math::real>>(simple) == simple);
    const auto is_tame = [&](const Expr& part) { return std::abs(at(part, 0.731, 1.377)) < 1e4; };
    if (std::all_of(made.begin(), made.end(), is_tame)) {
      REQUIRE(at(simple, 0.731, 1.377) == Catch::Approx(at(e, 0.731, 1.377)).margin(1e-7));
    }
    shrunk += pleach::post_order(simple).size() < pleach::post_order(e).size() ? 1 : 0;
  }
  CHECK(shrunk > rounds / 3);
}

TEST_CASE_METHOD(Fixture, "A long sum is gathered, and after an edit only its end is seen again") {
  Expr e = literal(nodes, 0);
  for (int i = 0; i != 5000; ++i) {
    e += sin(x + i % 100);
  }
  const Expr simple = engine.get<simplify<Math::real>>(e);
  CHECK(to_string(simple).starts_with("50 * sin(x) + 50 * sin(x + 1) + "));
  CHECK(to_string(simple).ends_with(" + 50 * sin(x + 99)"));
  const pleach::Counters before = engine.counters();
  engine.get<simplify<Math::real>>(exp(e) * y);
  CHECK((engine.counters() - before).runs < 10);
}

TEST_CASE_METHOD(Fixture, "A formula prints with just the parentheses that it needs") {
  CHECK(to_string(x - y - z) == "x - y - z");
  CHECK(to_string(x - (y - z)) == "x - (y - z)");
  CHECK(to_string(x + (y + z)) == "x + (y + z)");
  CHECK(to_string((x + 0.5) * -y) == "(x + 0.5) * -y");
  CHECK(to_string(-(x * y) / -(-z)) == "-(x * y) / -(-z)");
  CHECK(to_string(-literal(nodes, -1)) == "-(-1)");
  CHECK(to_string((x < y) < z + 1) == "(x < y) < z + 1");
  CHECK(to_string(variable(nodes, "a + b\n") * variable(nodes, "σ1")) == "\"a + b\\n\" * σ1");
}

TEST_CASE_METHOD(Fixture, "A doubling formula is evaluated, differentiated and printed at once") {
  const Expr e = doubled(64);
  CHECK(at(e, 1) == std::ldexp(1, 64));
  CHECK(engine.counters().runs == 65);
  CHECK(at(engine.get<derivative>(e, x), 5) == std::ldexp(1, 64));
  CHECK(to_string(e).size() < 2000);
  CHECK(to_string(e).ends_with("%60 = %59 + %59; %60 + %60"));
}

TEST_CASE_METHOD(Fixture, "A long formula is an ordinary input") {
  constexpr std::size_t terms = 50'000;
  Expr e = x;
  for (std::size_t i = 0; i != terms; ++i) {
    e += x;
  }
  CHECK(at(e, 2) == 2 * (terms + 1));
  CHECK(at(engine.get<derivative>(e, x), 2) == terms + 1);
  CHECK(to_string(e).size() == 1 + 4 * terms);
}
