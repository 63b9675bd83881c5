#pragma once

#include "onnx/diff/vertices.hpp"

#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

// Which parts of two graphs stand for each other. Hashes guide the choice, and never decide that
// two parts are equal: a poor pairing gives more causes than needed, but hides none.

namespace pleach::onnx {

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

/// The same graphs paired again, starting from the parts that have one name and one operator or
/// type. Nothing, if `blind` has kept all namesakes together.
std::optional<Pairing> paired_by_name(const Pairing& blind);

}  // namespace pleach::onnx
