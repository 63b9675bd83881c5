#include <pleach/scalar/gradient.hpp>
#include <pleach/scalar/optimize.hpp>
#include <pleach/scalar/parse.hpp>

#include "fixture.hpp"

namespace pleach::scalar::test {
namespace {

TEST_CASE_METHOD(Fixture,
                 "the cost of evaluation counts a shared part once, and a constant not at all") {
  CHECK(evaluation_cost({x * y + x * y}) == 2);
  CHECK(evaluation_cost({exp(x) * y, exp(x) * z}) == evaluation_cost({exp(x)}) + 2);
  CHECK(evaluation_cost({x * sqrt(literal(nodes, 2))}) == 1);
}

TEST_CASE_METHOD(Fixture, "optimize finds what greedy rules do not") {
  const auto cost = [&](std::initializer_list<const char*> texts) {
    std::vector<Expr> outputs;
    for (const char* const text : texts) outputs.push_back(parse(nodes, text));
    return evaluation_cost(optimize(outputs));
  };
  CHECK(optimize({(x + y) + (0 - x)}) == std::vector{y});
  CHECK(cost({"2 * x * 3"}) == 1);
  CHECK(cost({"x * y + z * x"}) == 2);
  CHECK(cost({"x^4"}) == 2);
  CHECK(cost({"exp(x) * z * exp(y)"}) == cost({"exp(x)"}) + 2);
  CHECK(cost({"x * y * z", "z * y"}) == 2);
  CHECK(cost({"exp(x) * exp(y)", "exp(x)", "exp(y)"}) == 2 * cost({"exp(x)"}) + 1);
  CHECK(optimize({}).empty());
}

TEST_CASE_METHOD(Fixture, "a division by zero or a rounded constant in one output harms no other") {
  const std::vector<Expr> found = optimize(
      {(x - x) / (x - x), parse(nodes, "((0.1 + 0.2) + 0.3 - (0.1 + (0.2 + 0.3))) * 1e17 * z"),
       y + 1, x * 0.5});
  CHECK(at(found[2], 3, 4) == 5);
  CHECK(at(found[3], 3, 4) == 1.5);
  CHECK(at(optimize({x / 1e-309})[0], 1e-309) == 1);
  CHECK(at(optimize({x * 1e-200 * 1e-200})[0], 1e300) > 0);
}

TEST_CASE_METHOD(Fixture,
                 "optimised gradients of random formulas keep their values, and cost no more") {
  std::mt19937 random{11};
  int compared = 0, cheaper = 0;
  const int trials = pleach::test::scaled(100);
  for (int trial = 0; trial != trials; ++trial) {
    const Expr e = random_formula(random, 7);
    std::vector<Expr> outputs = gradient(e, {x, y});
    outputs.push_back(e);
    const std::vector<Expr> found = optimize(outputs, {.max_nodes = 500});
    REQUIRE(evaluation_cost(found) <= evaluation_cost(outputs));
    cheaper += evaluation_cost(found) < evaluation_cost(outputs);

    // Where a part is not finite, doubles do not stand for real numbers.
    const auto value = [&](const Ref<>& part) {
      return at(cast<Expr>(part), 0.375, 0.8125, 1.4375);
    };
    const auto parts =
        post_order({outputs.begin(), outputs.end()}, [](const Ref<>&) { return true; });
    if (std::all_of(parts.begin(), parts.end(),
                    [&](const Ref<>& part) { return std::isfinite(value(part)); })) {
      ++compared;
      for (std::size_t k = 0; k != outputs.size(); ++k) {
        CAPTURE(to_string(outputs[k]), to_string(found[k]));
        REQUIRE(std::abs(value(found[k]) - value(outputs[k])) <=
                1e-9 * (1 + std::abs(value(outputs[k]))));
      }
    }
  }
  CHECK(compared > trials / 2);
  CHECK(cheaper > trials / 10);
}

}  // namespace
}  // namespace pleach::scalar::test
