// error: or a Map and R each(Query&, key, value), and R combine(R, R)
#include <pleach/collections.hpp>
#include <pleach/query.hpp>

int same(pleach::Query&, int value) { return value; }
int add(int a, int b) { return a + b; }

int total(pleach::Query& q, const pleach::Map<int, int>& map) {
  return pleach::fold<same, add>(q, map, 0);
}
