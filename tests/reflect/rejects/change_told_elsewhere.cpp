// error: in the namespace that declares the struct
#include <pleach/reflect/changes.hpp>

namespace calc {
struct Num {
  int value;
};
}  // namespace calc
PLEACH_ADDED(calc::Num, value);
