#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/rules.hpp"

#include <string>
#include <utility>

namespace pleach::tensor::operators {
namespace {

std::vector<Type> type_rule(const Operands& in) {
  const Type& data = in.type(0);
  check_list(in.type(1), "the axes");
  if (!data.ranked || !in.known(1)) return {unranked(data.element)};

  const std::span<const std::int64_t> axes = in[1].elements<std::int64_t>();
  std::vector<bool> added(data.shape.size() + axes.size());
  for (const std::int64_t axis : axes) {
    const std::size_t index = axis_index(axis, added.size());
    if (added[index]) throw Error("axis " + std::to_string(index) + " is listed twice");
    added[index] = true;
  }
  Dimensions result;
  result.reserve(added.size());
  auto next = data.shape.begin();
  for (const bool is_new : added) result.push_back(is_new ? Dimension{1} : *next++);
  return {Type{data.element, std::move(result)}};
}

}  // namespace

Operator unsqueeze() {
  return {.name = "Unsqueeze", .inputs = {2}, .type_rule = type_rule, .is_view = true};
}

}  // namespace pleach::tensor::operators
