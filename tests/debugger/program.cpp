// What tests/debugger/gdb.sh looks at.
#include <pleach/node.hpp>

namespace {
struct Named {
  int id;
};
struct Hidden : Named {
  bool flag;
};
PLEACH_FIELDS(Hidden, id, flag);
}  // namespace

namespace calc {
using Expr = pleach::Ref<struct Num, struct Add>;
struct Num {
  double value;
};
struct Add {
  Expr lhs, rhs;
};
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Add, lhs, rhs);
}  // namespace calc

// A function of the same name that was written before Pleach had one.
int dump(const calc::Expr& /*expr*/) { return 0; }

void stop_here() {}

int main() {
  pleach::Factory nodes;
  const calc::Expr sum =
      nodes.make<calc::Add>(nodes.make<calc::Num>(1), nodes.make<calc::Num>(2.5));
  const pleach::Ref<> hidden = nodes.make(Hidden{{7}, true});
  const calc::Expr nothing;
  pleach::dump(hidden);
  stop_here();
  return dump(pleach::as<calc::Add>(sum));
}
