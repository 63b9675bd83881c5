// error: use match, or narrow with as<T> or cast<T>
#include <pleach/node.hpp>

using Expr = pleach::Ref<struct Num, struct Add>;

double value(const Expr& e) { return e->value; }
