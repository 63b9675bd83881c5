// error: a rule's result returns a handle
#include "../language.hpp"

using namespace arithmetic;
using namespace arithmetic::pattern;

const pleach::Rule wrong{"wrong", num(a), [](const auto& m) { return Num{m[a]}; }};
