#pragma once

#include "onnx/diff/vertices.hpp"

#include <array>
#include <vector>

// The evidence that two vertices stand for each other. Scores run from 0 to 1.

namespace pleach::onnx {

/// How many steps upstream a score looks, which keeps its cost constant.
inline constexpr int lookahead = 4;

/// What is taken off a score for supposing that nodes were inserted or removed.
inline constexpr double skip_penalty = 0.25;

inline std::size_t combine(std::size_t a, std::size_t b) { return Hash{}(std::array{a, b}); }

/// What the label of a vertex tells apart.
enum class Grain {
  /// Operators, and the types of weights.
  operators,
  /// Families of operators, and the types of weights.
  families,
  /// Families of operators, and how many elements weights have.
  outline,
};

struct Traits {
  // Hashes of more and more: the operator, or a leaf's type; its attributes, or a leaf's elements;
  // the weights that it reads; all that is upstream.
  std::size_t label = 0;
  std::size_t local = 0;
  std::size_t near = 0;
  std::size_t exact = 0;
  // A hash of all the labels upstream.
  std::size_t blind = 0;
  // The longest path to a leaf.
  std::size_t height = 0;
  // The vertex of the other graph with which it alone shares `near` or `exact`.
  std::size_t twin = absent;
  // Whether it is `near` that they share, which no edit upstream can bring about.
  bool is_landmark = false;
};

/// Scores a vertex of the first graph against one of the second, given the pairs made so far.
class Likeness {
 public:
  /// Refers to `vertices`. Inputs that are paired by now get the same traits.
  Likeness(const std::vector<Vertex>& vertices, std::size_t first_of_b, Grain grain);

  const Traits& traits(std::size_t at) const { return traits_[at]; }
  bool has_twin(std::size_t at) const { return traits_[at].twin != absent; }

  /// How alike two vertices are, with what they read up to `depth` steps away.
  double of(std::size_t a, std::size_t b, int depth = lookahead, bool may_skip = true) const;

  /// Whether the two operands of a node seem to have traded places.
  bool are_crossed(const Vertex& x, const Vertex& y, int depth) const;

 private:
  void add_traits(std::size_t at, Grain grain);
  void find_twins(std::size_t Traits::*hash, std::size_t first_of_b);
  double loosely(std::size_t a, std::size_t b, int depth) const;
  std::size_t first_like(std::size_t model, std::size_t start) const;
  double of_operands(const Vertex& x, const Vertex& y, int depth, bool may_skip) const;

  const std::vector<Vertex>& all_;
  std::vector<Traits> traits_;
};

}  // namespace pleach::onnx
