// error: make would not find this PLEACH_EXTERN_NODE
#include <pleach/node.hpp>

namespace calc {
namespace ast {
struct Num {
  double value;
};
PLEACH_FIELDS(Num, value);
}  // namespace ast

PLEACH_EXTERN_NODE(ast::Num);
}  // namespace calc
