#include "tensor/program/plan.hpp"

#include <pleach/persist/save.hpp>

#include <unordered_map>

namespace pleach::tensor::detail {

PLEACH_FIELDS(Plan::Input, element, shape);
PLEACH_FIELDS(Plan::Step, name, inputs, attributes, output_count);
PLEACH_FIELDS(Plan, function, inputs, constants, steps, outputs);
PLEACH_NAME(Plan, "pleach.tensor.Program");

std::vector<Ref<Constant>> constants_of(const Ref<Function>& function) {
  std::vector<Ref<Constant>> constants;
  for (const Ref<>& node : post_order(function)) {
    if (is<Constant>(node)) constants.push_back(cast<Constant>(node));
  }
  return constants;
}

Plan schedule(const Ref<Function>& original, const Ref<Function>& optimised) {
  Plan plan;
  std::unordered_map<Ref<>, ValueId> ids;
  ValueId next = 0;
  for (const Ref<Variable>& input : optimised->inputs) {
    plan.inputs.push_back({input->type.element, *fixed_shape(input->type)});
    ids.emplace(input, next++);
  }

  std::unordered_map<Ref<>, std::uint32_t> given;
  for (const Ref<Constant>& constant : constants_of(original)) {
    given.emplace(constant, given.size());
  }
  for (const Ref<Constant>& constant : constants_of(optimised)) {
    const auto found = given.find(constant);
    found != given.end() ? plan.constants.emplace_back(found->second)
                         : plan.constants.emplace_back(constant->value);
    ids.emplace(constant, next++);
  }

  const auto ids_of = [&](const std::vector<Expr>& values) {
    std::vector<ValueId> list;
    for (const Expr& value : values) {
      const auto later = as<Output>(value);
      list.push_back(later ? ids.at(later->operation) + later->index : ids.at(value));
    }
    return list;
  };
  for (const Ref<>& node : post_order(optimised)) {
    if (const auto call = as<Operation>(node)) {
      plan.steps.push_back(
          {call->name, ids_of(call->inputs), call->attributes, call->output_count});
      ids.emplace(node, std::exchange(next, next + call->output_count));
    }
  }
  plan.outputs = ids_of(optimised->outputs);
  return plan;
}

std::string to_bytes(Plan plan) {
  Factory scratch;
  return save(scratch.make(std::move(plan)));
}

Plan plan_from(std::string_view bytes) {
  Factory scratch;
  return *load<Plan>(scratch, bytes);
}

}  // namespace pleach::tensor::detail
