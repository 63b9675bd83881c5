#include <pleach/scalar/cells.hpp>
#include <pleach/scalar/parse.hpp>

#include "fixture.hpp"

namespace pleach::scalar::test {
namespace {

using Names = std::vector<std::string>;

struct Sheet : Fixture {
  void type(const std::string& name, std::string_view text) {
    engine.set<Formula>(name, parse(nodes, text));
  }

  template <auto F>
  CycleError cycle_of(const Expr& e) {
    try {
      engine.get<F>(e);
    } catch (const CycleError& error) {
      return error;
    }
    throw std::logic_error{"there is no cycle"};
  }
};

}  // namespace

TEST_CASE_METHOD(Sheet, "A variable takes its formula's value, unless it is fed") {
  type("x", "y * y");
  CHECK_THROWS_AS(engine.get<evaluate>(x), MissingInput);
  type("y", "3");
  CHECK(engine.get<evaluate>(x + 1) == 10);
  type("y", "-3");
  CHECK(what_runs_for(x + 1) == Names{"y", "-3", "y * y"});
  engine.set<Feed>("x", 2);
  CHECK(engine.get<evaluate>(x + 1) == 3);
  type("x", "5");
  CHECK(what_runs_for(x + 1).empty());
  engine.erase<Feed>("x");
  CHECK(engine.get<evaluate>(x + 1) == 6);
}

TEST_CASE_METHOD(Sheet,
                 "A cycle through an untaken branch is none, and a real one names its cells") {
  type("x", GENERATE("z ? y : 1", "!z || y", "1 + (z && y)"));
  type("y", "2 * sqrt(sqrt(sqrt(sqrt(sqrt(sqrt(sqrt(sqrt(sqrt(sqrt(sqrt(sqrt(total))))))))))))");
  type("total", "x + 0");
  type("z", "0");
  CHECK(engine.get<evaluate>(y) == 2);
  CHECK(cells_on(cycle_of<expand>(y)) == Names{"total", "x", "y"});
  type("z", "1");
  for (const Expr& asked : {x, y + 1}) {
    const CycleError cycle = cycle_of<evaluate>(asked);
    CHECK(cells_on(cycle) == Names{"total", "x", "y"});
    for (const std::string& name : cells_on(cycle)) {
      CHECK_THAT(cycle.what(), Catch::Matchers::ContainsSubstring("(Variable{name: \"" + name));
    }
  }
  type("total", "1");
  CHECK(engine.get<evaluate>(y) == 2);
}

TEST_CASE_METHOD(Sheet, "expand leaves only inputs, and a new value of one changes nothing above") {
  type("area", "x * side");
  type("side", "x + y");
  type("y", "7");
  engine.set<Feed>("y", 1);
  const Expr area = variable(nodes, "area");
  CHECK(engine.get<expand>(area) == x * (x + y));
  engine.set<Feed>("y", 2);
  const Counters before = engine.counters();
  CHECK(engine.get<expand>(area) == x * (x + y));
  CHECK((engine.counters() - before).runs == 1);
  type("side", "x");
  CHECK(at(engine.get<derivative>(engine.get<expand>(area), x), 4) == 8);
}

}  // namespace pleach::scalar::test
