// The code in docs/compiling.md: a language whose node types are compiled in one file.
#pragma once

#include <pleach/node.hpp>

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
PLEACH_EXTERN_NODE(Num, Add);

/// The expression with each sum of two numbers worked out.
Expr fold(const Expr& expr);

}  // namespace calc
