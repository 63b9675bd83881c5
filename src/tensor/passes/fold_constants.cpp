#include <pleach/rewrite/rewrite.hpp>
#include <pleach/tensor/dsl.hpp>
#include <pleach/tensor/evaluate.hpp>

#include "tensor/infer.hpp"
#include "tensor/operators/rules.hpp"
#include "tensor/passes/passes.hpp"

#include <algorithm>
#include <limits>

namespace pleach::tensor::passes {
namespace {

// Results may take this much, or as much as the largest input. So no chain of folds grows further.
constexpr double small_bytes = 64 << 10;

// In floating point, because a type may claim more than any integer holds.
double bytes_of(const Type& type) {
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  if (!type.ranked) return unbounded;
  auto bytes = static_cast<double>(byte_count(type.element, {}));
  for (const Dimension& dimension : type.shape) {
    const auto size = operators::fixed(dimension);
    if (!size) return unbounded;
    bytes *= static_cast<double>(*size);
  }
  return bytes;
}

// Decided from types alone, before anything is computed.
bool is_foldable(Query& q, const Ref<Operation>& operation) {
  double allowed = small_bytes;
  for (const Expr& input : operation->inputs) {
    const auto known = as<Constant>(input);
    if (!known) return false;
    allowed = std::max(allowed, static_cast<double>(known->value.bytes().size()));
  }
  for (std::uint32_t index = 0; index < operation->output_count; ++index) {
    const std::optional<Type> type = try_infer_type(q, output(operation, index));
    if (!type) return false;
    allowed -= bytes_of(*type);
  }
  return allowed >= 0;
}

Expr folded(Query& q, const Expr& expr) {
  const auto later = as<Output>(expr);
  const Ref<Operation> source = later ? later->operation : as<Operation>(expr);
  if (!source || source->identity) return expr;
  if (Expr chosen = chosen_value(q, source, later ? later->index : 0)) return chosen;
  if (!q.get<is_foldable>(source)) return expr;
  try {
    return constant(q.factory(), q.get<evaluate>(expr));
  } catch (const Error&) {
    return expr;  // It may be in a branch that is never taken.
  }
}

// A value is folded where it is used. An operation cannot simply become a constant, because beside
// standing for its first output it is what its later ones refer to.
Ref<> fold_operands(Query& q, const Ref<Operation, Function>& user) {
  return map_children(user, [&](const Expr& operand) { return folded(q, operand); });
}

}  // namespace

Ref<Function> fold_constants(Query& q, const Ref<Function>& function) {
  return rewrite<fold_operands>(q, function);
}

}  // namespace pleach::tensor::passes
