// error: rest stands only at the end of a list or bag
#include "../language.hpp"

using namespace arithmetic;
using namespace arithmetic::pattern;

const pleach::Rule wrong{"wrong", node<Call>(any, rest(others)), num(0)};
