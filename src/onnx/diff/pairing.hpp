#pragma once

#include "onnx/diff/vertices.hpp"

#include <optional>
#include <unordered_map>
#include <vector>

// Which parts of two graphs stand for each other. Hashes guide the choice, and never decide that
// two parts are equal: a poor pairing gives more causes than needed, but hides none.

namespace pleach::onnx {

struct Pairing {
  /// Those of the first graph, then those of the second, each after what it reads.
  std::vector<Vertex> vertices;
  std::size_t first_of_b = 0;
  /// By the vertex of the first graph, where operands may not go by position.
  std::unordered_map<std::size_t, Alignment> uneven;
  /// Whether it was made by `paired_by_layers`.
  bool is_layered = false;

  /// For a paired vertex of the first graph.
  Alignment alignment(std::size_t vertex) const;
};

/// Pairs the parts of two canonical graphs one to one, without a look at any name.
Pairing pair_up(const Ref<Graph>& a, const Ref<Graph>& b);

/// The same graphs paired again, as if one were fused or quantised: first their outlines, then what
/// lies between. An operator pairs only with one of its family.
Pairing paired_by_layers(const Pairing& plain);

/// How many operators have no partner of their family.
std::size_t count_strays(const Pairing& pairing);

/// The same graphs paired again in the same way, starting from the parts that have one name and one
/// operator or type. Nothing, if `blind` has kept all namesakes together.
std::optional<Pairing> paired_by_name(const Pairing& blind);

}  // namespace pleach::onnx
