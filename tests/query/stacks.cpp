// Switching stacks: built as processors other than x86-64 do it, and in Intel's assembly syntax.
#include "support.hpp"

namespace {

struct Base : pleach::Input<int()> {};

int chain(pleach::Query& q, int height) {
  return height == 0 ? q.get<Base>() : q.get<chain>(height - 1) + 1;
}

TEST_CASE("values and exceptions cross from one stack to another") {
  pleach::test::on_small_stack([] {
    constexpr int height = pleach::test::deep / 5;
    pleach::Engine engine;
    CHECK_THROWS_AS(engine.get<chain>(height), pleach::MissingInput);
    engine.set<Base>(1);
    CHECK(engine.get<chain>(height) == height + 1);
  });
}

}  // namespace
