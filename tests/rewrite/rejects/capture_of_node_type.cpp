// error: a capture of a node takes a handle type
#include "../language.hpp"

using namespace arithmetic;
using namespace arithmetic::pattern;

constexpr Capture<"number", Num> number;
const pleach::Rule wrong{"wrong", node<Label>(number), node<Label>(number)};
