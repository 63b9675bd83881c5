#include <pleach/scalar/gradient.hpp>
#include <pleach/scalar/parse.hpp>

#include "fixture.hpp"

namespace pleach::scalar::test {

TEST_CASE_METHOD(Fixture, "Every operation has the slope of its finite differences") {
  std::vector<Expr> all;
  for (int op = 0; op != unary_count; ++op) {
    all.emplace_back(nodes.make<Unary>(static_cast<UnaryOp>(op), x * y));
  }
  for (int op = 0; op != binary_count; ++op) {
    all.emplace_back(nodes.make<Binary>(static_cast<BinaryOp>(op), x * y, x * x / 3));
    all.emplace_back(nodes.make<Binary>(static_cast<BinaryOp>(op), x + 2, x - y - 1));
  }
  for (const Expr& e : all) {
    CAPTURE(e);
    const double quotient = (at(e, 0.7 + 1e-6, 0.9) - at(e, 0.7 - 1e-6, 0.9)) / 2e-6;
    CHECK(at(engine.get<derivative>(e, x), 0.7, 0.9) == Catch::Approx(quotient).margin(1e-8));
    CHECK(at(gradient(e, {x})[0], 0.7, 0.9) == Catch::Approx(quotient).margin(1e-8));
  }
}

// Sums and products come in another order, so where one is infinite the other may be a NaN.
TEST_CASE_METHOD(Fixture, "A gradient agrees with each finite derivative, at awkward points too") {
  std::mt19937 random{1};
  const std::vector<Expr> variables{x, y, z};
  unsigned finite = 0;
  const unsigned rounds = pleach::test::scaled(3000);
  for (unsigned round = 0; round != rounds; ++round) {
    const Expr e = random_formula(random, 1 + static_cast<int>(round % 10));
    const std::vector<Expr> slopes = gradient(e, variables);
    for (int point = 0; point != 6; ++point) {
      const auto draw = [&] { return awkward[random() % awkward.size()]; };
      const std::array p{draw(), draw(), draw()};
      for (std::size_t i = 0; i != variables.size(); ++i) {
        const double expected = at(engine.get<derivative>(e, variables[i]), p[0], p[1], p[2]);
        const double found = engine.get<evaluate>(slopes[i]);
        CAPTURE(e, p, i, slopes[i], expected, found);
        if (std::isfinite(expected)) {
          CHECK(found == Catch::Approx(expected).margin(1e-9));
          finite += expected != 0 ? 1 : 0;
        } else if (std::isinf(expected)) {
          CHECK((found == expected || std::isnan(found)));
        }
      }
    }
  }
  CHECK(finite > rounds);
}

TEST_CASE_METHOD(Fixture, "A gradient is right at kinks, and makes up no slope") {
  struct Case {
    const char* text;
    double x, y, by_x;
  };
  for (const Case& known : std::vector<Case>{{"sqrt(max(x, 0))", -1, 0, 0},
                                             {"sqrt(x > 0 ? x : 0)", -1, 0, 0},
                                             {"x > 0 ? log(x) : -x", 0, 0, -1},
                                             {"x ^ (x > 0 ? x : 2)", -2, 0, -4},
                                             {"max(x, 0) + min(x, 0)", 0, 0, 1},
                                             {"x ^ y", 0, 0, 0},
                                             {"y ^ x", 2, 0, 0},
                                             {"sqrt(x * y)", 0, 0, 0},
                                             {"sqrt(1 + y * sqrt(x))", 0, 0, 0},
                                             {"hypot(x * y, y / x)", 2, 0, 0},
                                             {"sqrt(x * (x < 0))", 2, 0, 0},
                                             {"sqrt(x)", 0, 0, infinity},
                                             {"sqrt(x * x)", 0, 0, not_a_number},
                                             {"sqrt(x * sin(x))", 0, 0, not_a_number},
                                             {"(x * x * x) ^ (1 / 3)", 0, 0, not_a_number},
                                             {"2 ^ log2(x)", 0, 0, not_a_number},
                                             {"y * sqrt(x)", 0, 0, not_a_number}}) {
    CAPTURE(known.text);
    const Expr e = parse(nodes, known.text);
    CHECK(same_bits(at(gradient(e, {x, y})[0], known.x, known.y) + 0.0, known.by_x));
    CHECK(same_bits(at(engine.get<derivative>(e, x), known.x, known.y) + 0.0, known.by_x));
  }
  for (const auto& [e, mixed] : {std::pair{pow(x, y), 0.5}, std::pair{sqrt(1 + x * y), 0.5}}) {
    const std::vector<Expr> first = gradient(e, {x, y});
    CHECK(at(gradient(first[0], {y})[0], 2, 0) == mixed);
    CHECK(at(gradient(first[1], {x})[0], 2, 0) == mixed);
  }
}

TEST_CASE_METHOD(Fixture, "A gradient needs no input of an untaken branch") {
  engine.set<Feed>("x", -1);
  const Expr e = select(x > 0, select(y > 0, max(x, z), sqrt(x * y)), 3 * x);
  CHECK(engine.get<evaluate>(gradient(e, {x, y})[0]) == 3);
}

TEST_CASE_METHOD(Fixture, "A gradient takes any variables, and nothing else") {
  CHECK(gradient(x * y, {y, z, x, y}) == std::vector{x, literal(nodes, 0), y, x});
  CHECK(gradient(x, {x}) == std::vector{literal(nodes, 1)});
  CHECK_THROWS_WITH(gradient(x, {x + y}),
                    Catch::Matchers::ContainsSubstring("cannot differentiate"));
  CHECK_THROWS_AS(gradient({}, {x}), Error);
  Factory other;
  CHECK_THROWS_WITH(gradient(x, {variable(other, "x")}),
                    Catch::Matchers::ContainsSubstring("another factory"));
}

TEST_CASE_METHOD(Fixture, "A gradient over many inputs has a few nodes for each of the formula") {
  std::vector<Expr> variables;
  Expr e = x;
  for (unsigned i = 0; i != pleach::test::scaled(20'000); ++i) {
    variables.push_back(variable(nodes, std::to_string(i)));
    e = tanh(e + variables.back() * variables[i / 2]);
  }
  const std::vector<Expr> slopes = gradient(e, variables);
  const auto all = post_order({slopes.begin(), slopes.end()}, [](const Ref<>&) { return true; });
  CHECK(all.size() < 3 * post_order(e).size());
  CHECK(at(gradient(doubled(64), {x})[0], 1) == std::ldexp(1, 64));
}

}  // namespace pleach::scalar::test
