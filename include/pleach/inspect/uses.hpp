#pragma once

#include <pleach/inspect/detail/graph.hpp>

#include <unordered_map>

namespace pleach {

/// One edge into a node, which is `at(user, field)`.
struct Use {
  Ref<> user;
  Path field;

  friend bool operator==(const Use&, const Use&) = default;
};

/// Who uses each node under one root. It keeps the graph alive and never changes, so many threads
/// may read it. A node outside the graph, like a null handle, has no uses and no paths.
class Uses {
 public:
  /// Indexes the graph, in time linear in its distinct nodes and edges. Throws `Error` on a null
  /// handle.
  template <class = void>
  explicit Uses(const Ref<>& root) : graph_{root} {}

  /// Whether `node` is the root or lies below it, in O(1).
  bool contains(const Ref<>& node) const { return find(node).has_value(); }

  /// How many edges lead to `node`, in O(1): 2 for `x` in `x + x`, however often that sum is used,
  /// and 0 for the root.
  std::size_t count(const Ref<>& node) const {
    const std::optional<detail::Id> vertex = find(node);
    return vertex ? graph_.uses(*vertex).size() : 0;
  }

  /// Those edges, in the order that a walk from the root meets them. Costs their number.
  template <class = void>
  std::vector<Use> of(const Ref<>& node) const {
    std::vector<Use> uses;
    if (const std::optional<detail::Id> vertex = find(node)) {
      for (const std::size_t index : graph_.uses(*vertex)) {
        const detail::Graph::Edge& edge = graph_.edge(index);
        uses.push_back({detail::handle_of(graph_.node(edge.user)), Path{edge.field}});
      }
    }
    return uses;
  }

  /// The place where a `Cursor` would first meet `node`. Costs the length of that path. Throws
  /// `Error` if the node is not in the graph.
  template <class = void>
  Path first_path(const Ref<>& node) const {
    const std::optional<detail::Id> vertex = find(node);
    if (!vertex) {
      throw Error{"there is no path to " + to_text(node) +
                  ", which is not under this root; test it with `contains` first"};
    }
    return graph_.first_path(*vertex);
  }

  /// The first `limit` places of `node`, in a `Cursor`'s order; a small graph can have 2^64 of
  /// them. Costs a sort of the edges above the node, and the length of the result.
  template <class = void>
  std::vector<Path> paths(const Ref<>& node, std::size_t limit) const {
    const std::optional<detail::Id> target = find(node);
    if (!target) {
      return {};
    }
    const Ways ways = ways_to(*target);
    std::vector<Path> paths;
    std::vector<std::size_t> route;
    std::vector<std::span<const std::size_t>> untried;  // at each step of the route
    for (detail::Id vertex = 0; paths.size() != limit;) {
      if (vertex != *target) {
        untried.emplace_back(ways.at(vertex));
      } else {
        paths.push_back(graph_.path_along(route));
        while (!untried.empty() && untried.back().empty()) {
          untried.pop_back();
        }
        if (untried.empty()) {
          break;
        }
      }
      route.resize(untried.size());
      route.back() = untried.back().front();
      untried.back() = untried.back().subspan(1);
      vertex = graph_.edge(route.back()).child;
    }
    return paths;
  }

 private:
  // For each node above a target, its edges that lead there, in order. None is a dead end.
  using Ways = std::unordered_map<detail::Id, std::vector<std::size_t>>;

  template <class = void>
  Ways ways_to(detail::Id target) const {
    Ways ways;
    for (std::vector<detail::Id> pending{target}; !pending.empty();) {
      const detail::Id vertex = pending.back();
      pending.pop_back();
      for (const std::size_t index : graph_.uses(vertex)) {
        const auto [way, is_new] = ways.try_emplace(graph_.edge(index).user);
        way->second.push_back(index);
        if (is_new) {
          pending.push_back(way->first);
        }
      }
    }
    for (auto& [vertex, edges] : ways) {
      std::sort(edges.begin(), edges.end());
    }
    return ways;
  }

  std::optional<detail::Id> find(const Ref<>& node) const {
    return graph_.find(detail::Access::node(node));
  }

  detail::Graph graph_;
};

}  // namespace pleach
