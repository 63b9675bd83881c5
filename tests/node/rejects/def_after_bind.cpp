// error: list it first, or put the bind and its body in scope(...)
#include <pleach/node.hpp>

struct Var {
  std::string name;
};
PLEACH_FIELDS(Var, variable(name));

struct Thing {
  pleach::Ref<Var> name, parameter;
};
PLEACH_FIELDS(Thing, bind(parameter), def(name));

void make(pleach::Factory& nodes) { nodes.make<Thing>(); }
