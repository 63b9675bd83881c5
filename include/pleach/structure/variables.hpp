// Operations on variables that respect scopes. Each throws `Error` on a null handle.
#pragma once

#include <pleach/node/ref.hpp>

namespace pleach {
namespace detail {

PLEACH_DETAIL_DECLARE bool have_one_name(const Node& a, const Node& b);
PLEACH_DETAIL_DECLARE Ref<> substituted(const Ref<>& root, const Ref<>& variable,
                                        const Ref<>& value);

}  // namespace detail

/// Whether both are variables of one node type with one name, whatever their other fields.
inline bool same_variable(const Ref<>& a, const Ref<>& b) {
  return detail::have_one_name(detail::node_of(a), detail::node_of(b));
}

/// The first use of each variable that nothing in the graph binds, in visiting order, a variable's
/// own fields coming before it. Costs as a first `structural_hash` does, and shares its cache.
PLEACH_DETAIL_DECLARE std::vector<Ref<>> free_variables(const Ref<>& root);

/// The graph with `value` for each free occurrence of `variable`. A binder is renamed only if it
/// would capture a variable of `value`, or if a def would become a use, and always to the same new
/// name. It visits a node once for each way that it is renamed. Throws `Error` if `variable` is not
/// one, or if `value` is from another factory or does not fit where it would stand, as a
/// non-variable does not in a def.
template <class... Ts>
Ref<Ts...> substitute(const Ref<Ts...>& root, const Ref<>& variable, const Ref<>& value) {
  return pleach::cast<Ref<Ts...>>(detail::substituted(root, variable, value));
}

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/structure/detail/compiled/variables.hpp>
#endif
