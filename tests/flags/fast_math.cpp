#include <pleach/scalar.hpp>
#include <pleach/structure/order.hpp>

#include "checks.hpp"

using namespace pleach::scalar;

int main() {
  // The compiler may drop the sign of a zero that it can see.
  const auto from_bits = [](std::uint64_t bits) {
    const volatile std::uint64_t hidden = bits;
    return std::bit_cast<double>(std::uint64_t{hidden});
  };
  const double minus_zero = from_bits(std::uint64_t{1} << 63U);
  const double nan = from_bits(0x7ff8'0000'0000'0000);

  pleach::Engine engine;
  const auto number = [&](double value) { return literal(engine.factory(), value); };
  const auto gives = [&](const Expr& e, double value) {
    return pleach::Equal{}(engine.get<evaluate>(e), value);
  };
  const Expr x = variable(engine.factory(), "x");
  engine.set<Feed>("x", nan);

  const pleach::ContentLess less;
  check(less(number(minus_zero), number(0)), "-0 sorts before 0");
  check(less(number(from_bits(1)), number(from_bits(2))), "subnormals do not tie");
  check(less(number(1), number(nan)) && !less(number(nan), number(1)), "a NaN sorts last");
  check(engine.get<derivative>(x * nan, x) == number(nan), "a NaN is no factor of 1");
  check(gives(equal(x, x), 0) && gives(not_equal(x, 1), 1) && gives(x <= 1, 0),
        "a NaN is unordered");
  check(gives(select(x, 1, 2), 1), "a NaN is not zero");
  check(gives(min(x, 1), 1) && gives(max(1, x), 1), "min and max pass over a NaN");
  check(engine.get<simplify<Math::exact>>(x + 0) == x + 0, "x + 0 stays");
  check(engine.get<simplify<Math::exact>>(x + minus_zero) == x, "x + -0 goes");
  return failures;
}
