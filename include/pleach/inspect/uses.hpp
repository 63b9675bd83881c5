#pragma once

#include <pleach/inspect/detail/graph.hpp>

#include <unordered_map>

namespace pleach {

/// One edge into a node, which is `at(user, field)`.
struct Use {
  Ref<> user;  ///< The node that holds the handle.
  Path field;  ///< Where it holds it.

  friend bool operator==(const Use&, const Use&) = default;
};

/// Who uses each node under one root. It keeps the graph alive and never changes, so many threads
/// may read it. A node outside the graph, like a null handle, has no uses and no paths.
class Uses {
 public:
  /// Indexes the graph, in time linear in its distinct nodes and edges. Throws `Error` on a null
  /// handle.
  PLEACH_DETAIL_DECLARE explicit Uses(const Ref<>& root);

  /// Whether `node` is the root or lies below it, in O(1).
  bool contains(const Ref<>& node) const { return find(node).has_value(); }

  /// How many edges lead to `node`, in O(1): 2 for `x` in `x + x`, however often that sum is used,
  /// and 0 for the root.
  std::size_t count(const Ref<>& node) const {
    const std::optional<detail::Id> vertex = find(node);
    return vertex ? graph_.uses(*vertex).size() : 0;
  }

  /// Those edges, in the order that a walk from the root meets them. Costs their number.
  PLEACH_DETAIL_DECLARE std::vector<Use> of(const Ref<>& node) const;

  /// The place where a `Cursor` would first meet `node`. Costs the length of that path. Throws
  /// `Error` if the node is not in the graph.
  PLEACH_DETAIL_DECLARE Path first_path(const Ref<>& node) const;

  /// The first `limit` places of `node`, in a `Cursor`'s order; a small graph can have 2^64 of
  /// them. Costs a sort of the edges above the node, and the length of the result.
  PLEACH_DETAIL_DECLARE std::vector<Path> paths(const Ref<>& node, std::size_t limit) const;

 private:
  // For each node above a target, its edges that lead there, in order. None is a dead end.
  using Ways = std::unordered_map<detail::Id, std::vector<std::size_t>>;

  PLEACH_DETAIL_DECLARE Ways ways_to(detail::Id target) const;

  std::optional<detail::Id> find(const Ref<>& node) const {
    return graph_.find(detail::Access::node(node));
  }

  detail::Graph graph_;
};

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/inspect/detail/compiled/uses.hpp>
#endif
