// error: a member is left out
#include <pleach/node.hpp>

struct Point {
  int x, y;
};
PLEACH_FIELDS(Point, x);
PLEACH_EXTERN_NODE(Point);
PLEACH_INSTANTIATE_NODE(Point);
