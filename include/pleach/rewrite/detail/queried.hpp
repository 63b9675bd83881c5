// What the incremental rewrites share: a node, rebuilt with a query's value for each child.
#pragma once

#include <pleach/query/detail/fan.hpp>
#include <pleach/rewrite/detail/by_chunks.hpp>
#include <pleach/rewrite/detail/step.hpp>

namespace pleach::detail {

// From so many children on, a node's are a fan, which threads may share.
inline constexpr std::size_t wide_node = 8;

// Replaces each of the nodes with the value of the query `Whole` for it.
template <auto Whole, class... Keys>
bool query_at_once(Query& q, std::vector<Node*>& nodes, const Keys&... keys) {
  using Of = QueryOf<Whole>;
  Worker& worker = worker_of(q);
  before_read(worker);
  std::vector<Place> places;
  allocating(worker, [&] {
    for (const Node* const node : nodes) {
      places.push_back(Of::locate_converting(worker, Of::type, handle_of(*node), keys...));
    }
  });
  read_all<typename Of::Entry>(worker, places);
  const Place* place = places.data();
  return detail::replace_each(nodes, [&](const Node&) {
    return Access::node(static_cast<typename Of::Entry*>(place++->cell)->value);
  });
}

// The node with the value of the query `Whole` for each child. `Fields` is the query for what a
// binder keeps of its variable.
template <auto Whole, auto Fields, class... Keys>
Ref<> with_queried_children(Query& q, const Ref<>& ref, const Keys&... keys) {
  const Node& node = node_of(ref);
  std::vector<Node*> children;
  list_by_chunks(node, children);
  const bool changed = children.size() >= wide_node
                           ? query_at_once<Whole>(q, children, keys...)
                           : replace_each(children, [&](const Node& child) {
                               return Access::node(q.get<Whole>(handle_of(child), keys...));
                             });
  const auto kept = [&](const Node& variable) {
    return q.get<Fields>(handle_of(variable), keys...);
  };
  if (!changed || chunks::as_branch(node) != nullptr) {
    return changed ? joined_entries(node, children.data()) : ref;
  }
  Ref<> rebuilt = detail::with_results(node, children.data(), kept, true);
  return node.form().is_chunk ? node.type().leaf_operations->tree_of(node_of(rebuilt)) : rebuilt;
}

}  // namespace pleach::detail
