#pragma once

#include "onnx/graph.hpp"

#include <limits>
#include <utility>
#include <vector>

// A graph as a flat list, whose parts refer to each other by position.

namespace pleach::onnx {

/// No vertex, or no position.
inline constexpr std::size_t absent = std::numeric_limits<std::size_t>::max();

/// What a node or a graph's output reads. An omitted input has no vertex.
struct Operand {
  std::size_t vertex = absent;
  std::uint32_t port = 0;
};

/// Positions in two lists of operands that go together. One of a pair may be absent.
using Alignment = std::vector<std::pair<std::size_t, std::size_t>>;

/// An input, an initializer, a node or a graph.
struct Vertex {
  Ref<> part;
  const Input* input = nullptr;
  const Node* node = nullptr;
  const Graph* graph = nullptr;
  /// Of an initializer, a Constant node or an input's default.
  const Data* weight = nullptr;
  /// A node's inputs, or a graph's outputs.
  std::vector<Operand> operands = {};
  /// A node's subgraphs, or a graph's inputs. Those are in ascending order.
  std::vector<std::size_t> members = {};
  /// The graph that defines it.
  std::size_t owner = absent;
  std::size_t readers = 0;
  std::size_t partner = absent;
  /// Whether a view leaves it out.
  bool is_hidden = false;

  bool is_leaf() const { return input != nullptr || weight != nullptr; }
  bool is_operator() const { return node != nullptr && weight == nullptr; }
  bool is_paired() const { return partner != absent; }
};

/// What the file calls an input, an initializer, or an output of a node.
std::string value_name(const Vertex& vertex, std::uint32_t port = 0);

/// Appends the parts of `root`, each after what it reads, and so `root` itself last.
void add_vertices(const Ref<Graph>& root, std::vector<Vertex>& vertices);

}  // namespace pleach::onnx
