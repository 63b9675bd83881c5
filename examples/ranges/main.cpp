// A bound on a loop's counter, which would grow for ever without widening.
#include <pleach/query.hpp>
#include <pleach/query/cycles.hpp>

#include <algorithm>
#include <climits>

struct Step : pleach::Input<int()> {};

// The most that `i` can be in `for (i = 0; ; i += step)`.
int most(pleach::Query& q);

template <>
struct pleach::OnCycle<most> {
  static int initial() { return 0; }
  static int widen(int /*before*/, int next, int round) { return round < 5 ? next : INT_MAX; }
};

int most(pleach::Query& q) {
  const int before = q.get<most>();
  return before == INT_MAX ? before : std::max(0, before + q.get<Step>());
}

int main() {
  pleach::Engine engine;
  engine.set<Step>(2);
  const int rising = engine.get<most>();  // 2, 4, 6, 8, and then INT_MAX
  engine.set<Step>(-2);
  const int falling = engine.get<most>();  // 0, since the cycle starts again
  return rising == INT_MAX && falling == 0 ? 0 : 1;
}
