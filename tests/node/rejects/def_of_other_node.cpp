// error: bind, def or declare on something that is not a variable; give the field a type
#include <pleach/node.hpp>

struct Var {
  std::string name;
};
PLEACH_FIELDS(Var, variable(name));

struct Num {
  double value;
};
PLEACH_FIELDS(Num, value);

struct Thing {
  pleach::Ref<Var, Num> target;
};
PLEACH_FIELDS(Thing, def(target));

void make(pleach::Factory& nodes) { nodes.make<Thing>(); }
