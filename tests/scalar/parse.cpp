#include <pleach/scalar/parse.hpp>

#include "fixture.hpp"

#include <numbers>

namespace pleach::scalar::test {

bool try_to_parse(std::string_view text);

TEST_CASE_METHOD(Fixture, "Text is read as people type it") {
  const auto n = [&](double value) { return literal(nodes, value); };
  const std::vector<std::pair<std::string, Expr>> cases{
      {"x - y - z", x - y - z},
      {"x+y*z/2", x + y * z / 2},
      {"-x^2", -pow(x, 2)},
      {"-2**2", -pow(n(2), 2)},
      {"(-1)^0", pow(n(-1), 0)},
      {"-x^-y^-z", -pow(x, -pow(y, -z))},
      {"2^3^2", pow(2, pow(n(3), 2))},
      {"2^-3*x", pow(n(2), -3) * x},
      {"-x*+y--1", -x * y - -1},
      {".5 + 1E-3 + 2. + 1.5e+2 + 007", n(.5) + 1E-3 + 2 + 150 + 7},
      {"1e-999 + 4.9e-324 + 0e99999999999", n(0) + 4.9e-324 + 0},
      {"pi * -inf", n(std::numbers::pi) * -infinity},
      {"x < 1 ? 2 : y > 0 ? 3 : 4", select(x < 1, 2, select(y > 0, 3, 4))},
      {"x ? y ? 1 : 2 : z + 1", select(x, select(y, 1, 2), z + 1)},
      {"max(x ? 1 : 2, y)", max(select(x, 1, 2), y)},
      {"x == 1 || y != 2 && !z",
       logical_or(equal(x, 1), logical_and(not_equal(y, 2), logical_not(z)))},
      {"!x <= y", logical_not(x) <= y},
      {"\ufeff\t atan2 (\r\n x ,\u00a0y\u2009) ", atan2(x, y)},
      {"sin * e1", variable(nodes, "sin") * variable(nodes, "e1")},
      {"%1 = x + y; %2=%1*%1;%2 == %1", equal((x + y) * (x + y), x + y)},
  };
  for (const auto& [text, expected] : cases) {
    CAPTURE(text);
    CHECK(parse(nodes, text) == expected);
    CHECK(parse(nodes, to_string(expected)) == expected);
  }
}

TEST_CASE_METHOD(Fixture, "What is printed reads back as the same node") {
  std::mt19937 random{1};
  const auto bits = [&] { return std::uint64_t{random()} << 32U | random(); };
  for (unsigned round = 0; round != pleach::test::scaled(2000); ++round) {
    std::string name(random() % 4, ' ');
    std::generate(name.begin(), name.end(), [&] { return static_cast<char>(random()); });
    const double number = std::bit_cast<double>(bits());
    const Expr e =
        random_formula(random, 1 + static_cast<int>(round % 60)) * variable(nodes, name) +
        (std::isnan(number) ? std::copysign(not_a_number, number) : number);
    CAPTURE(e);
    REQUIRE(parse(nodes, to_string(e)) == e);
  }
  for (const char* const name :
       {"pi", "inf", "nan", "σ²", "µ′", "a×b", "a\u00a0b", "%1", "a\\\"\n"}) {
    CHECK(parse(nodes, to_string(variable(nodes, name))) == variable(nodes, name));
  }
  CHECK(parse(nodes, to_string(doubled(64))) == doubled(64));
}

TEST_CASE_METHOD(Fixture, "Bad text gets a column and a cause") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "column 1: expected a number, a name or \"(\", but found the end"},
      {"x + * y", "column 5: expected a number, a name or \"(\", but found \"*\""},
      {"2x", "column 2: expected an operator, such as * or -, but found \"x\""},
      {"\ufeffσ×y", "column 2: expected an operator, such as * or -, but found \"×\""},
      {"x = 1", "column 3: expected an operator, such as =="},
      {"(x\n + y", "line 2, column 5: expected an operator or \")\", but found the end"},
      {"x)", "column 2: this parenthesis closes none"},
      {"(x, y)", "column 3: expected an operator or \")\""},
      {"(x ? y)", "column 7: expected an operator or \":\""},
      {"SIN(x)", "column 1: there is no function \"SIN\"; functions are in lower case"},
      {"x\u3000\uff0b1", "column 3: expected an operator"},
      {"1 + sine(x)", "column 5: there is no function \"sine\""},
      {"1 + pow(x)", "column 5: this function takes 2 arguments, but is given 1"},
      {"exp(x, y)", "column 1: this function takes 1 argument, but is given 2"},
      {"0 < x < 1", "column 7: comparisons do not chain"},
      {"1e+", "column 2: an exponent needs digits"},
      {"x * 1e999", "column 5: the number is too large"},
      {"x + \"a", "column 5: this quote is never closed"},
      {"\"a\\x4\"", "column 3: the escapes are"},
      {"%1 = x; %2", "column 9: \"%2\" is not defined"},
      {"%1 = x; %1 = y; x", "column 9: \"%1\" is defined twice"},
      {"x \x1b[2J", "but found \"\\x1b\""},
  };
  for (const auto& [text, message] : cases) {
    CHECK_THROWS_WITH(parse(nodes, text), Catch::Matchers::ContainsSubstring(message));
  }
}

TEST_CASE_METHOD(Fixture, "Damaged formulas are read or refused") {
  constexpr std::string_view signs = "()?:,;%=^*-!&|<\"\\e.1x \xc3\xff";
  std::mt19937 random{2};
  unsigned read = 0;
  const unsigned rounds = pleach::test::scaled(10'000);
  for (unsigned round = 0; round != rounds; ++round) {
    std::string text = to_string(random_formula(random, 1 + static_cast<int>(round % 30)));
    text.replace(random() % text.size(), random() % 3, random() % 3,
                 signs[random() % signs.size()]);
    read += try_to_parse(text) ? 1 : 0;
  }
  CHECK(read > rounds / 10);
  CHECK(read < rounds * 9 / 10);
}

TEST_CASE_METHOD(Fixture, "Text may nest to any depth") {
  const unsigned depth = pleach::test::scaled(200'000);
  std::string text;
  Expr expected = x;
  for (unsigned i = 0; i != depth; ++i) {
    text += "-(y^";
    expected = -pow(y, expected);
  }
  CHECK((parse(nodes, text + 'x' + std::string(depth, ')')) == expected));
}

}  // namespace pleach::scalar::test
