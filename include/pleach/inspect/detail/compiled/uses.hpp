#pragma once

#include <pleach/inspect/uses.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE Uses::Uses(const Ref<>& root) : graph_{root} {}

PLEACH_DETAIL_DEFINE std::vector<Use> Uses::of(const Ref<>& node) const {
  std::vector<Use> uses;
  if (const std::optional<detail::Id> vertex = find(node)) {
    for (const std::size_t index : graph_.uses(*vertex)) {
      const detail::Graph::Edge& edge = graph_.edge(index);
      uses.push_back({detail::handle_of(graph_.node(edge.user)), Path{edge.field}});
    }
  }
  return uses;
}

PLEACH_DETAIL_DEFINE Path Uses::first_path(const Ref<>& node) const {
  const std::optional<detail::Id> vertex = find(node);
  if (!vertex) {
    throw Error{"there is no path to " + to_text(node) +
                ", which is not under this root; test it with `contains` first"};
  }
  return graph_.first_path(*vertex);
}

PLEACH_DETAIL_DEFINE std::vector<Path> Uses::paths(const Ref<>& node, std::size_t limit) const {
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

PLEACH_DETAIL_DEFINE Uses::Ways Uses::ways_to(detail::Id target) const {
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

}  // namespace pleach
