// error: make takes a node type, not a handle type
#include <pleach/node.hpp>

struct Num {
  double value;
};
PLEACH_FIELDS(Num, value);

void build(pleach::Factory& nodes) { nodes.make<pleach::Ref<Num>>(1.0); }
