#pragma once

#include <pleach/egraph/egraph.hpp>

namespace pleach {

/// A query, and so a `Pass::run`: the cheapest form of `program` that saturation finds within the
/// default limits, its own nodes aside. `RulesOf` is a function that returns the set, and `CostOf`
/// one as for `Cost`.
template <auto RulesOf, auto CostOf = nullptr>
Ref<> saturating(Query& q, const Ref<>& program) {
  EGraph graph{q.factory()};
  const EClass root = graph.add(program);
  graph.saturate(q, RulesOf(), {.max_nodes = graph.node_count() + SaturationLimits{}.max_nodes});
  return graph.extract(root, CostOf);
}

}  // namespace pleach
