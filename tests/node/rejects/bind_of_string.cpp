// error: bind, def or declare on something that is not a variable; give the field a type
#include <pleach/node.hpp>

struct Thing {
  std::string name;
};
PLEACH_FIELDS(Thing, bind(name));

void make(pleach::Factory& nodes) { nodes.make<Thing>(); }
