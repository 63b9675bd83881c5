#include <pleach/scalar/gradient.hpp>
#include <pleach/scalar/kernel.hpp>
#include <pleach/scalar/parse.hpp>

#include "fixture.hpp"
#include "scalar/code.hpp"

#include <numeric>
#include <thread>

namespace pleach::scalar::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Column = std::vector<double>;

// Awkward values, everyday ones, and ones of any size.
Column random_column(std::mt19937& random, std::size_t rows) {
  Column column(rows);
  for (double& value : column) {
    const double everyday = std::uniform_real_distribution{-4.0, 4.0}(random);
    const auto kind = random() % 4;
    value = kind == 0   ? awkward[random() % awkward.size()]
            : kind == 1 ? std::ldexp(everyday, static_cast<int>(random() % 2100) - 1075)
            : kind == 2 ? everyday * 200
                        : everyday;
  }
  return column;
}

bool is_within(double found, double expected, std::int64_t ulps) {
  if (ulps == 0 || !std::isfinite(expected) || std::isnan(found)) {
    return same_bits(found, expected);
  }
  return std::signbit(found) == std::signbit(expected) &&
         std::abs(detail::rank(found) - detail::rank(expected)) <= ulps;
}

}  // namespace

TEST_CASE("Each instruction set computes each operation as evaluate does") {
  std::mt19937 random{1};
  const std::size_t rows = pleach::test::scaled(20'001);
  const Column a = random_column(random, rows), b = random_column(random, rows);
  const auto check = [&](detail::Loop loop, const Column& second, Math math, auto expected) {
    const std::array<detail::Argument, 2> arguments{
        {{a.data(), false}, {second.data(), second.size() == 1}}};
    Column out(rows);
    loop(out.data(), arguments.data(), rows);
    for (std::size_t i = 0; i != rows; ++i) {
      const double other = second[i % second.size()];
      // The C library's own functions may be an ulp off, the other way.
      if (!is_within(out[i], expected(a[i], other), math == Math::real ? 5 : 0)) {
        FAIL(to_text(std::array{a[i], other, out[i], expected(a[i], other)}));
      }
    }
    SUCCEED();
  };
  const std::vector<const detail::Loops*> sets = detail::usable_loops();
  const std::size_t set = GENERATE_COPY(range(std::size_t{0}, sets.size()));
  const Math math = GENERATE(Math::exact, Math::real);
  for (int i = 0; i != std::max(unary_count, binary_count); ++i) {
    CAPTURE(set, math, i);
    const auto unary = static_cast<UnaryOp>(i % unary_count);
    if (const detail::Loop loop = sets[set]->unary(unary, math)) {
      check(loop, b, math, [&](double u, double) { return detail::value_of(unary, u); });
    }
    const auto binary = static_cast<BinaryOp>(i % binary_count);
    if (const detail::Loop loop = sets[set]->binary(binary, math)) {
      for (const Column& second : {b, Column{-0.0}, Column{2}, Column{3}, Column{4}}) {
        check(loop, second, math,
              [&](double u, double v) { return detail::value_of(binary, u, v); });
      }
    }
  }
}

TEST_CASE_METHOD(Fixture, "Kernels of random formulas and their gradients give evaluate's bits") {
  std::mt19937 random{2};
  for (unsigned round = 0; round != pleach::test::scaled(1000); ++round) {
    const Expr e = random_formula(random, 1 + static_cast<int>(round % 25));
    std::vector<Expr> outputs = gradient(e, {x, y, z});
    outputs.insert(outputs.end(), {e, random_formula(random, 3), y});
    const std::size_t rows = random() % 20;
    std::vector<Column> columns, results(outputs.size(), Column(rows));
    for (int i = 0; i != 3; ++i) {
      columns.push_back(random_column(random, random() % 3 == 0 ? 1 : rows));
    }
    Kernel{outputs, {x, y, z}}(columns, results);
    for (std::size_t row = 0; row != rows; ++row) {
      const auto value = [&](std::size_t i) { return columns[i][row % columns[i].size()]; };
      for (std::size_t i = 0; i != outputs.size(); ++i) {
        CAPTURE(outputs[i], value(0), value(1), value(2));
        REQUIRE(same_bits(results[i][row], at(outputs[i], value(0), value(1), value(2))));
      }
    }
  }
}

TEST_CASE_METHOD(Fixture, "A kernel takes any number of rows, and results that overlap columns") {
  const Kernel kernel{{sin(x) + x * y, x, x - y}, {x, y}};
  for (std::size_t rows = 0; rows != 530; ++rows) {
    Column xs(rows), ys(rows + 1), third(rows);
    std::iota(xs.begin(), xs.end(), 1);
    std::iota(ys.begin(), ys.end(), 10);
    kernel({xs, std::span{ys}.first(rows)}, {xs, std::span{ys}.last(rows), third});
    bool is_right = ys[0] == 10;
    for (std::size_t i = 0; i != rows; ++i) {
      const auto u = static_cast<double>(i + 1);
      is_right = is_right && xs[i] == std::sin(u) + u * (u + 9) && ys[i + 1] == u && third[i] == -9;
    }
    CAPTURE(rows);
    REQUIRE(is_right);
  }
}

TEST_CASE_METHOD(Fixture, "A kernel refuses what does not fit, and writes nothing") {
  CHECK_THROWS_WITH(Kernel({x + y}, {x}), ContainsSubstring("an output uses \"y\""));
  CHECK_THROWS_WITH(Kernel({x}, {x, x}), ContainsSubstring("\"x\" is listed twice"));
  CHECK_THROWS_WITH(Kernel({x}, {x + y}), ContainsSubstring("is no variable"));
  CHECK_THROWS_AS(Kernel({Expr{}}, {x}), Error);

  const Kernel kernel{{x + y, x}, {x, y}};
  Column three{1, 2, 3}, two{1, 2}, out(3), other(3);
  CHECK_THROWS_WITH(
      kernel({three, two}, {out, other}),
      ContainsSubstring("the column for \"y\" has 2 rows, but the first result has 3"));
  CHECK_THROWS_WITH(kernel({three, three}, {out, two}), ContainsSubstring("result 2 has 2 rows"));
  CHECK_THROWS_WITH(kernel({three}, {out, other}), ContainsSubstring("takes 2 columns"));
  CHECK_THROWS_WITH(kernel({three, three}, {out, out}), ContainsSubstring("two results overlap"));
  CHECK(out == Column(3));
}

TEST_CASE_METHOD(Fixture, "A kernel takes a deep chain and a doubling formula") {
  const unsigned depth = pleach::test::scaled(200'000);
  Expr chain = x;
  for (unsigned i = 0; i != depth; ++i) {
    chain = x * (i + 1) + chain;  // Each product waits for the whole chain below it.
  }
  const Column xs{1, 2};
  Column sums(2), doubles(2);
  Kernel{{chain, doubled(64)}, {x}}({xs}, {sums, doubles});
  CHECK(sums[1] == 2 + depth * (depth + 1.0));
  CHECK(doubles[1] == std::ldexp(1, 65));
}

TEST_CASE("Threads share a kernel that has outlived its factory", "[threads]") {
  const Kernel kernel = [] {
    Factory nodes;
    return Kernel{{parse(nodes, "(x + k) * (x - k)")}, {parse(nodes, "x"), parse(nodes, "k")}};
  }();
  const Column xs(5000, 4);
  std::vector<Column> results(4, Column(xs.size()));
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (std::size_t k = 0; k != results.size(); ++k) {
      threads.emplace_back([&, k] { kernel({xs, Column{static_cast<double>(k)}}, {results[k]}); });
    }
  }
  for (std::size_t k = 0; k != results.size(); ++k) {
    CHECK(results[k] == Column(xs.size(), static_cast<double>(16 - k * k)));
  }
}

}  // namespace pleach::scalar::test
