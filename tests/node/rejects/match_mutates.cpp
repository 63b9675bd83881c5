// error: nodes are immutable; let the handler take const T&
#include <pleach/node.hpp>

struct Num {
  double value;
};
PLEACH_FIELDS(Num, value);

void reset(const pleach::Ref<Num>& node) {
  pleach::match(node, [](Num& num) { num.value = 0; });
}
