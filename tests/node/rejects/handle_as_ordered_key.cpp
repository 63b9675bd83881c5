// error: handles have no order; use std::unordered_map
#include <pleach/node.hpp>

using Expr = pleach::Ref<struct Num, struct Add>;

int count(std::map<Expr, int>& counts, const Expr& e) { return ++counts[e]; }
