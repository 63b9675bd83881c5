#pragma once

#include <pleach/structure/detail/renaming.hpp>
#include <pleach/structure/detail/substitution.hpp>
#include <pleach/structure/variables.hpp>

namespace pleach {
namespace detail {

PLEACH_DETAIL_DEFINE bool have_one_name(const Node& a, const Node& b) {
  return a.is_variable() && same_type(a, b) && name_of(a) == name_of(b);
}

PLEACH_DETAIL_DEFINE Ref<> substituted(const Ref<>& root, std::span<const NodePair> pairs) {
  Substitution<> substitution;
  for (const auto& [variable, value] : pairs) {
    variable_in(variable, "substitute for");
    if (node_of(value).kind->store != node_of(root).kind->store) {
      throw Error{"cannot substitute " + to_text(value) +
                  ", a node from another factory; make it in that of the graph"};
    }
    substitution.add(variable, value);
  }
  return substitution(root);
}

PLEACH_DETAIL_DEFINE Ref<> freshened(const Ref<>& like, std::span<const Ref<>> avoid) {
  const Node& variable = variable_in(like, "make a fresh variable like");
  FreshNames<> fresh;
  fresh.avoid_all_in(like);
  for (const Ref<>& graph : avoid) {
    fresh.avoid_all_in(graph);
  }
  return with_name(variable, fresh.after(variable));
}

PLEACH_DETAIL_DEFINE Ref<> unshadowed(const Ref<>& root) {
  return node_of(root).has(trait::scopes) ? Unshadowing<>{}(root, free_variables(root)) : root;
}

PLEACH_DETAIL_DEFINE Ref<> canonically_named(const Ref<>& root) {
  return node_of(root).has(trait::scopes) ? CanonicalNaming<>{}(root, free_variables(root)) : root;
}

}  // namespace detail

PLEACH_DETAIL_DEFINE std::vector<Ref<>> free_variables(const Ref<>& root) {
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

PLEACH_DETAIL_DEFINE bool occurs_free(const Ref<>& root, const Ref<>& variable) {
  detail::variable_in(variable, "look for the free uses of");
  const std::vector<Ref<>> free = free_variables(root);
  return std::any_of(free.begin(), free.end(),
                     [&](const Ref<>& other) { return same_variable(variable, other); });
}

}  // namespace pleach
