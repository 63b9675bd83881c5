#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/math/math.hpp"

namespace pleach::tensor {

const Operators& standard_operators() {
  static const Operators table = [] {
    using namespace operators;
    Operators entries;
    const auto add = [&](std::initializer_list<std::vector<Operator>> families) {
      for (const std::vector<Operator>& family : families) {
        for (const Operator& entry : family) entries.emplace(entry.name, entry);
      }
    };
    // The kernels of these need other element types widened, but for the two that take any.
    add({activation_operators(),
         arithmetic_operators(),
         lane_operators(),
         matrix_operators(),
         normalizing_operators(),
         pooling_operators(),
         recurrent_operators(),
         reducing_operators(),
         selecting_operators(),
         unary_operators(),
         {conv(), conv_transpose(), einsum(), top_k()}});
    for (auto& [name, entry] : entries) entry.widens = name != "Cast" && name != "Where";
    add({arranging_operators(),
         choosing_operators(),
         generating_operators(),
         indexed_operators(),
         quantizing_operators(),
         splitting_operators(),
         strided_operators(),
         view_operators(),
         {loop(), non_max_suppression(), pad(), resize()}});
    return entries;
  }();
  return table;
}

}  // namespace pleach::tensor
