// error: an input's type is a signature
#include <pleach/query/input.hpp>

struct Rate : pleach::Input<double> {};
