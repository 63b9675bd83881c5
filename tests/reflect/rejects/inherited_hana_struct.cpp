// error: a member is left out
#include <pleach/reflect.hpp>

#include <boost/hana/define_struct.hpp>

struct Base {
  BOOST_HANA_DEFINE_STRUCT(Base, (int, x));
};
struct Thing : Base {
  explicit Thing(int value) : Base{}, y{value} {}
  int y;
};

std::size_t hash(const Thing& thing) { return pleach::Hash{}(thing); }
