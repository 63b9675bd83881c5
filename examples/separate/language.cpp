#include "language.hpp"

namespace calc {
PLEACH_INSTANTIATE_NODE(Num, Add);
}
