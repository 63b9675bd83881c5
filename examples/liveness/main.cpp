// Liveness in a function with two loops, before and after edits. liveness.hpp has the query.
#include "liveness.hpp"

#include <cstdlib>
#include <iostream>

using liveness::Blocks, liveness::live_in, liveness::Set;

void check(bool holds, const char* claim) {
  std::cout << (holds ? "ok: " : "FAILED: ") << claim << '\n';
  if (!holds) {
    std::exit(1);
  }
}

int main() {
  enum Variable { i, n, step, sum };
  pleach::Engine engine;
  engine.set<Blocks>(0, {{}, {i, sum}, {1}});              //    i = 0; sum = 0
  engine.set<Blocks>(1, {{i, n}, {}, {2, 3}});             // 1: if i < n
  engine.set<Blocks>(2, {{i, step, sum}, {i, sum}, {1}});  //      sum += i; i += step; goto 1
  engine.set<Blocks>(3, {{sum}, {sum}, {3, 4}});           // 3: if odd(sum /= 2) goto 3
  engine.set<Blocks>(4, {{sum}, {}, {}});                  //    return sum
  check(engine.get<live_in>(0) == Set{n, step}, "the function needs n and step");
  check(engine.get<live_in>(1) == Set{i, n, step, sum},
        "and all four are live round its first loop");

  Set ran;
  engine.observe([&](const pleach::QueryCall& call) {
    ran = liveness::plus(ran, {std::get<0>(*call.keys<live_in>())});
  });
  engine.set<Blocks>(2, {{i, sum}, {i, sum}, {1}});  // i += 1
  check(engine.get<live_in>(0) == Set{n}, "without its last use, step does not keep itself alive");
  check(ran == Set{0, 1, 2}, "and the second loop did not run");
}
