// Named formulas that read each other, as the cells of a spreadsheet do.
#pragma once

#include <pleach/node/rebuild.hpp>
#include <pleach/query/call.hpp>
#include <pleach/scalar/evaluate.hpp>

namespace pleach::scalar {
namespace detail {

inline Expr expand(Query& q, const Expr& e) {
  if (const auto cell = as<Variable>(e)) {
    const Expr* const formula = q.find<Feed>(cell->name) ? nullptr : q.find<Formula>(cell->name);
    return formula != nullptr ? q.get<expand>(*formula) : e;
  }
  return map_children(e, [&](const Expr& part) -> Expr { return q.get<expand>(part); });
}

}  // namespace detail

/// The formula of a named cell: `engine.set<Formula>("area", w * h)`. A variable that has no `Feed`
/// takes its value.
using detail::Formula;

/// The query for `e` with each cell replaced by its `Formula`, so that only inputs remain:
/// `engine.get<expand>(e)`. It enters both branches of a `select`, and so throws `CycleError` for a
/// cycle through either.
using detail::expand;

/// The names of the cells on a cycle that `evaluate` or `expand` met. Each reads the next, and the
/// last reads the first.
inline std::vector<std::string> cells_on(const CycleError& cycle) {
  std::vector<std::string> names;
  for (const QueryCall& call : cycle.calls()) {
    const auto* const keys = call.keys<evaluate>() ? call.keys<evaluate>() : call.keys<expand>();
    if (keys != nullptr && is<Variable>(std::get<0>(*keys))) {
      names.push_back(cast<Variable>(std::get<0>(*keys))->name);
    }
  }
  std::rotate(names.begin(), std::min_element(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace pleach::scalar
