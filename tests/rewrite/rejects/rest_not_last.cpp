// error: rest must be the last part
#include "../language.hpp"

using namespace arithmetic;
using namespace arithmetic::pattern;

const pleach::Rule wrong{"wrong", node<Call>(any, bag(rest(others), x)), num(0)};
