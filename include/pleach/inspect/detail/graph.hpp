// The nodes and edges under one root, numbered as a depth-first walk meets them. So the numbers
// depend on content alone, the root is 0, and a node's first use lies on its first path.
#pragma once

#include <pleach/detail/id_map.hpp>
#include <pleach/node/path.hpp>

#include <span>

namespace pleach::detail {

class Graph {
 public:
  struct Edge {
    Id user, child;
    std::string field;
  };

  template <class = void>
  explicit Graph(const Ref<>& root) : root_{root} {
    struct Entered {
      Id vertex;
      std::size_t next;  // among all edges
    };
    std::vector<const Node*> targets;  // of each edge
    std::vector<Entered> frames;
    const auto enter = [&](const Node& node) {
      const auto vertex = static_cast<Id>(vertices_.size());
      const std::size_t first = edges_.size();
      for (ChildPlace& place : places_of(node.fields())) {
        edges_.push_back({vertex, 0, std::move(place.path)});
        targets.push_back(place.node);
      }
      vertices_.push_back({&node, first, edges_.size()});
      numbers_.make_room(node.id);
      numbers_.insert(node.id, vertex + 1);
      frames.push_back({vertex, first});
      return vertex;
    };
    enter(node_of(root));
    while (!frames.empty()) {
      if (Entered& frame = frames.back(); frame.next == vertices_[frame.vertex].end_edge) {
        post_order_.push_back(frame.vertex);
        frames.pop_back();
      } else {
        const std::size_t edge = frame.next++;
        const std::optional<Id> known = find(targets[edge]);
        const Id child = known ? *known : enter(*targets[edge]);
        edges_[edge].child = child;
        vertices_[child].uses.push_back(edge);
      }
    }
  }

  std::size_t size() const { return vertices_.size(); }
  const std::vector<Id>& post_order() const { return post_order_; }
  const Node& node(Id vertex) const { return *vertices_[vertex].node; }

  // Nothing for null, or for a node that is not in the graph. Ids repeat between factories.
  std::optional<Id> find(const Node* node) const {
    const Id number = node != nullptr ? numbers_.find(node->id) : 0;
    if (number == 0 || vertices_[number - 1].node != node) {
      return std::nullopt;
    }
    return number - 1;
  }

  // Whether each vertex is among `nodes`.
  std::vector<bool> among(const std::vector<Ref<>>& nodes) const {
    std::vector<bool> found(size());
    for (const Ref<>& ref : nodes) {
      if (const std::optional<Id> vertex = find(Access::node(ref))) {
        found[*vertex] = true;
      }
    }
    return found;
  }

  // The edges out of one vertex are adjacent, in the order of its fields.
  const Edge& edge(std::size_t index) const { return edges_[index]; }
  std::span<const Edge> children(Id vertex) const {
    const Vertex& at = vertices_[vertex];
    return std::span{edges_}.subspan(at.first_edge, at.end_edge - at.first_edge);
  }

  // The edges into a vertex, in the order met.
  const std::vector<std::size_t>& uses(Id vertex) const { return vertices_[vertex].uses; }

  Path path_along(const std::vector<std::size_t>& route) const {
    std::string path;
    for (const std::size_t index : route) {
      append_steps(path, edges_[index].field);
    }
    return Path{std::move(path)};
  }

  Path first_path(Id vertex) const {
    std::vector<std::size_t> route;
    for (; vertex != 0; vertex = edges_[route.back()].user) {
      route.push_back(uses(vertex).front());
    }
    std::reverse(route.begin(), route.end());
    return path_along(route);
  }

 private:
  struct Vertex {
    const Node* node;
    std::size_t first_edge, end_edge;
    std::vector<std::size_t> uses{};
  };

  Ref<> root_;  // keeps every node alive
  std::vector<Vertex> vertices_;
  std::vector<Edge> edges_;
  std::vector<Id> post_order_;
  IdMap numbers_;  // a node's vertex, from 1
};

}  // namespace pleach::detail
