// error: valeu
#include <pleach/reflect.hpp>

struct Num {
  double value;
};
PLEACH_FIELDS(Num, valeu);
