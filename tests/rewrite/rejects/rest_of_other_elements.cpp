// error: the capture in rest has other elements than its field
#include "../language.hpp"

using namespace arithmetic;
using namespace arithmetic::pattern;

constexpr Capture<"numbers", std::vector<int>> numbers;
const pleach::Rule wrong{"wrong", node<Call>(any, bag(x, rest(numbers))), x};
