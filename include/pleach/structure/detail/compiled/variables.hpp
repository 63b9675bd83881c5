#pragma once

#include <pleach/structure/detail/substitution.hpp>
#include <pleach/structure/variables.hpp>

namespace pleach {
namespace detail {

PLEACH_DETAIL_DEFINE bool have_one_name(const Node& a, const Node& b) {
  return a.is_variable() && same_type(a, b) && name_of(a) == name_of(b);
}

PLEACH_DETAIL_DEFINE Ref<> substituted(const Ref<>& root, const Ref<>& variable,
                                       const Ref<>& value) {
  if (!node_of(variable).is_variable()) {
    throw Error{"cannot substitute for " + to_text(variable) +
                "; pass a node whose type lists variable(name)"};
  }
  if (node_of(value).kind->store != node_of(root).kind->store) {
    throw Error{"cannot substitute " + to_text(value) +
                ", a node from another factory; make it in that of the graph"};
  }
  return Substitution{node_of(variable), value}(node_of(root));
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

}  // namespace pleach
