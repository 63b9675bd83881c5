#include "tensor/definitions.hpp"

#include "support/errors.hpp"
#include "tensor/operators/math/math.hpp"

namespace pleach::tensor {

// BiasAdd stays out of `standard_operators()`, which is all that a model file can reach.
const Operator* built_in(const std::string& name) {
  static const Operator bias_add = operators::bias_add();
  if (name == bias_add.name) return &bias_add;
  const Operators& standard = standard_operators();
  const auto found = standard.find(name);
  return found == standard.end() ? nullptr : &found->second;
}

const Operator& operator_named(Query& q, const std::string& name) {
  if (const Operator* defined = q.find<Definition>(name)) return *defined;
  if (const Operator* own = built_in(name)) return *own;
  throw Error("there is no operator " + to_text(name) + "; set its Definition in the engine");
}

bool is_built_in(Query& q, const std::string& name) {
  const Operator* own = built_in(name);
  return own != nullptr && operator_named(q, name) == *own;
}

void check_runnable(const Operator& definition) {
  if (definition.type_rule == nullptr ||
      (definition.kernel == nullptr && definition.procedure == nullptr && !definition.is_view)) {
    throw Error("it needs a type rule and a kernel");
  }
}

std::vector<Type> apply_type_rule(const Operator& definition, const Operands& operands) {
  if (definition.type_rule == nullptr) throw Error("it needs a type rule");
  std::vector<Type> types = definition.type_rule(operands);
  if (types.size() != operands.output_count()) {
    throw Error("its type rule gave " + support::counted(types.size(), "type") + " for " +
                support::counted(operands.output_count(), "output"));
  }
  return types;
}

}  // namespace pleach::tensor
