#include <pleach/rewrite/normalize.hpp>
#include <pleach/tensor/dsl.hpp>

#include "tensor/infer.hpp"
#include "tensor/operators/rules.hpp"
#include "tensor/passes/passes.hpp"
#include "tensor/passes/patterns.hpp"

namespace pleach::tensor::passes {
namespace {

using patterns::Capture;
using patterns::list;

// Broadcasting lines up the last axes, so the bias gains one for each axis of `x` after its own.
// Null if the rank of `x` is unknown, or the operators that would replace the call are redefined.
Expr as_broadcast(Query& q, const Expr& x, const Expr& bias, std::int64_t axis) {
  const Type type = *try_infer_type(q, x);
  if (!type.ranked || !is_built_in(q, "Add") || !is_built_in(q, "Unsqueeze")) return {};
  const std::size_t rank = type.shape.size();
  const std::size_t after = rank - 1 - operators::axis_index(axis, rank);
  return x + (after == 0 ? bias : expand_dims(bias, 1, after));
}

const Rules& canonical_forms() {
  static constexpr Capture<"x", Expr> x;
  static constexpr Capture<"bias", Expr> bias;
  static constexpr Capture<"attributes", Attributes> attributes;
  static const Rules rules{
      {"bias_add as a broadcast", call_of("BiasAdd", list(x, bias), attributes),
       [](const auto& m) {
         if (!try_infer_type(m.query(), cast<Expr>(m.root()))) return Expr{};
         const auto axis = std::get<std::int64_t>(m[attributes].at("axis"));
         return as_broadcast(m.query(), m[x], m[bias], axis);
       }},
  };
  return rules;
}

}  // namespace

Ref<Function> canonicalize_ops(Query& q, const Ref<Function>& function) {
  return normalize<canonical_forms>(q, function);
}

}  // namespace pleach::tensor::passes
