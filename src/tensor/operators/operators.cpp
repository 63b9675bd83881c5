#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/math/math.hpp"

namespace pleach::tensor {

const Operators& standard_operators() {
  static const Operators table = [] {
    using namespace operators;
    Operators entries;
    for (const auto& family :
         {math_operators(), layout_operators(), arranging_operators(), indexed_operators(),
          quantizing_operators(), std::vector{loop(), non_max_suppression()}}) {
      for (const Operator& entry : family) entries.emplace(entry.name, entry);
    }
    return entries;
  }();
  return table;
}

}  // namespace pleach::tensor
