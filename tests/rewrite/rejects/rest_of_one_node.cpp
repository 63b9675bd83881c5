// error: rest takes `any` or a capture of a vector
#include "../language.hpp"

using namespace arithmetic;
using namespace arithmetic::pattern;

const pleach::Rule wrong{"wrong", node<Call>(any, list(x, rest(y))), x};
