// error: put PLEACH_ENUM in the namespace that declares the enum
#include <pleach/reflect/enum.hpp>

namespace calc {
enum class Op { add, sub };
}
PLEACH_ENUM(calc::Op, add, sub);
