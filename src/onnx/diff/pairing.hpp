#pragma once

#include "onnx/graph.hpp"

#include <limits>
#include <unordered_map>
#include <utility>
#include <vector>

// Which parts of two graphs stand for each other. Hashes guide the choice, and never decide that
// two parts are equal: a poor pairing gives more causes than needed, but hides none.

namespace pleach::onnx {

/// No vertex, or no position.
inline constexpr std::size_t absent = std::numeric_limits<std::size_t>::max();

/// What a node or a graph's output reads. An omitted input has no vertex.
struct Operand {
  std::size_t vertex = absent;
  std::uint32_t port = 0;
};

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
  /// A node's subgraphs, or a graph's inputs.
  std::vector<std::size_t> members = {};
  /// The graph that defines it.
  std::size_t owner = absent;
  std::size_t readers = 0;
  std::size_t partner = absent;

  bool is_leaf() const { return input != nullptr || weight != nullptr; }
  bool is_operator() const { return node != nullptr && weight == nullptr; }
  bool is_paired() const { return partner != absent; }
};

/// Positions in two lists of operands that go together. One of a pair may be absent.
using Alignment = std::vector<std::pair<std::size_t, std::size_t>>;

struct Pairing {
  /// Those of the first graph, then those of the second, each after what it reads.
  std::vector<Vertex> vertices;
  std::size_t first_of_b = 0;
  /// By the vertex of the first graph, where its partner has another number of operands.
  std::unordered_map<std::size_t, Alignment> uneven;

  /// For a paired vertex of the first graph.
  Alignment alignment(std::size_t vertex) const;
};

/// Pairs the parts of two canonical graphs one to one, without a look at any name.
Pairing pair_up(const Ref<Graph>& a, const Ref<Graph>& b);

}  // namespace pleach::onnx
