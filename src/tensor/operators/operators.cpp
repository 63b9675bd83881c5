#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/math/math.hpp"

namespace pleach::tensor {

const Operators& standard_operators() {
  static const Operators table = [] {
    Operators entries;
    for (const auto& family : {operators::math_operators(), operators::layout_operators()}) {
      for (const Operator& entry : family) entries.emplace(entry.name, entry);
    }
    return entries;
  }();
  return table;
}

}  // namespace pleach::tensor
