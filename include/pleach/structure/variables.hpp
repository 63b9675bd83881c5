// Operations on variables that respect scopes. Each throws `Error` on a null handle.
#pragma once

#include <pleach/node/ref.hpp>

#include <span>

namespace pleach {
namespace detail {

using NodePair = std::pair<Ref<>, Ref<>>;

PLEACH_DETAIL_DECLARE bool have_one_name(const Node& a, const Node& b);
PLEACH_DETAIL_DECLARE Ref<> substituted(const Ref<>& root, std::span<const NodePair> pairs);
PLEACH_DETAIL_DECLARE Ref<> freshened(const Ref<>& like, std::span<const Ref<>> avoid);
PLEACH_DETAIL_DECLARE Ref<> unshadowed(const Ref<>& root);
PLEACH_DETAIL_DECLARE Ref<> canonically_named(const Ref<>& root);

}  // namespace detail

/// Whether both are variables of one node type with one name, whatever their other fields.
inline bool same_variable(const Ref<>& a, const Ref<>& b) {
  return detail::have_one_name(detail::node_of(a), detail::node_of(b));
}

/// The first use of each variable that nothing in the graph binds, in visiting order, a variable's
/// own fields coming before it. Costs as a first `structural_hash` does, and shares its cache.
PLEACH_DETAIL_DECLARE std::vector<Ref<>> free_variables(const Ref<>& root);

/// Whether `variable` is among the `free_variables`, at their cost. Throws `Error` if it is no
/// variable.
PLEACH_DETAIL_DECLARE bool occurs_free(const Ref<>& root, const Ref<>& variable);

/// The graph with `value` for each free occurrence of `variable`. A binder is renamed only if it
/// would capture a variable of `value`, or if a def would become a use, and always to the same new
/// name. It visits a node once for each way that it is renamed. Throws `Error` if `variable` is not
/// one, or if `value` is from another factory or does not fit where it would stand, as a
/// non-variable does not in a def.
template <class... Ts>
Ref<Ts...> substitute(const Ref<Ts...>& root, const Ref<>& variable, const Ref<>& value) {
  const detail::NodePair pair{variable, value};
  return pleach::cast<Ref<Ts...>>(detail::substituted(root, {&pair, 1}));
}

/// The same for a range of `(variable, value)` pairs, all at once: no value is itself substituted
/// in. Throws `Error` too if a variable is given two values.
template <class... Ts, class Pairs = std::vector<detail::NodePair>>
Ref<Ts...> substitute(const Ref<Ts...>& root, const Pairs& pairs) {
  std::vector<detail::NodePair> widened;
  for (const auto& [variable, value] : pairs) {
    widened.emplace_back(variable, value);
  }
  return pleach::cast<Ref<Ts...>>(detail::substituted(root, widened));
}

/// `like` under another name, which no variable of its type has in `avoid`, bound or free. That is
/// one graph, or a range of them. The same call always gives the same name. Throws `Error` if
/// `like` is no variable.
template <class... Ts, class Graphs = std::vector<Ref<>>>
Ref<Ts...> fresh_variable(const Ref<Ts...>& like, const Graphs& avoid) {
  std::vector<Ref<>> graphs;
  if constexpr (std::is_convertible_v<const Graphs&, Ref<>>) {
    graphs.emplace_back(avoid);
  } else {
    for (const auto& graph : avoid) {
      graphs.emplace_back(graph);
    }
  }
  return pleach::cast<Ref<Ts...>>(detail::freshened(like, graphs));
}

/// The same program, with a new name for each binder that hides another variable: one that is bound
/// around it, or free anywhere in the graph. No term is then captured when it moves inwards.
template <class... Ts>
Ref<Ts...> unshadow(const Ref<Ts...>& root) {
  return pleach::cast<Ref<Ts...>>(detail::unshadowed(root));
}

/// The same program, with new names for all its bound variables. Graphs of one factory that differ
/// only in those names give one node. Ignored fields stay: to lose them too, `strip` the graph.
template <class... Ts>
Ref<Ts...> canonical_names(const Ref<Ts...>& root) {
  return pleach::cast<Ref<Ts...>>(detail::canonically_named(root));
}

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/structure/detail/compiled/variables.hpp>
#endif
