// Operations on variables that respect scopes. Each throws `Error` on a null handle.
#pragma once

#include <pleach/structure/detail/substitution.hpp>

namespace pleach {

/// Whether both are variables of one node type with one name, whatever their other fields.
inline bool same_variable(const Ref<>& a, const Ref<>& b) {
  const detail::Node& x = detail::node_of(a);
  const detail::Node& y = detail::node_of(b);
  return x.is_variable() && detail::same_type(x, y) && detail::name_of(x) == detail::name_of(y);
}

/// The first use of each variable that nothing in the graph binds, in visiting order, a variable's
/// own fields coming before it. Costs as a first `structural_hash` does, and shares its cache.
template <class = void>
std::vector<Ref<>> free_variables(const Ref<>& root) {
  detail::Mentions mentions;
  if (detail::node_of(root).has(detail::trait::variables)) {
    detail::Hasher{{}, &mentions}(detail::node_of(root));
  }
  std::vector<Ref<>> variables;
  variables.reserve(mentions.free.size());
  for (const detail::Node* const variable : mentions.free) {
    variables.push_back(detail::handle_of(*variable));
  }
  return variables;
}

/// The graph with `value` for each free occurrence of `variable`. A binder is renamed only if it
/// would capture a variable of `value`, or if a def would become a use, and always to the same new
/// name. It visits a node once for each way that it is renamed. Throws `Error` if `variable` is not
/// one, or if `value` is from another factory or does not fit where it would stand, as a
/// non-variable does not in a def.
template <class... Ts>
Ref<Ts...> substitute(const Ref<Ts...>& root, const Ref<>& variable, const Ref<>& value) {
  using detail::node_of;
  if (!node_of(variable).is_variable()) {
    throw Error{"cannot substitute for " + to_text(variable) +
                "; pass a node whose type lists variable(name)"};
  }
  if (node_of(value).kind->store != node_of(root).kind->store) {
    throw Error{"cannot substitute " + to_text(value) +
                ", a node from another factory; make it in that of the graph"};
  }
  return pleach::cast<Ref<Ts...>>(detail::Substitution{node_of(variable), value}(node_of(root)));
}

}  // namespace pleach
