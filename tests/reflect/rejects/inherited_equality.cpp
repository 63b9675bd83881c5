// error: may miss members; give it its own ==
#include <pleach/reflect.hpp>

struct Dims : std::vector<int> {
  int batch;
};

struct Thing {
  Dims dims;
};
PLEACH_FIELDS(Thing, dims);

std::size_t hash(const Thing& thing) { return pleach::Hash{}(thing); }
