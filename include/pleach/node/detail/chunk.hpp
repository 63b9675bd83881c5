// The nodes in which a `Seq` or `Map` keeps its elements, for the walks that go through a large one
// a chunk at a time. All others see only the elements. collections/detail/ makes these.
#pragma once

#include <pleach/node/ref.hpp>

namespace pleach::detail::chunks {

using Count = std::uint32_t;

// A collection of more elements is walked by chunks, if its form says that it may be.
inline constexpr std::size_t most_to_list = 64;

// A chunk, one or more times over.
struct Entry {
  Ref<> chunk;
  Count repeat;
  Count end;  // how many elements the branch has up to here
};

struct Branch {
  using IsPleachChunk = void;

  Count height;      // A leaf's is 0.
  Ref<> first_leaf;  // for a search by key
  std::vector<Entry> entries;
};

// What takes the type of the elements. A leaf's `NodeType` has it.
struct LeafOperations {
  Ref<> (*tree_of)(const Node& leaf);           // whose elements have changed
  Ref<> (*join)(const Node& a, const Node& b);  // Each is a tree, or a chunk of one.
};

inline const Branch* as_branch(const Node& node) {
  return node.form().is_chunk && node.type().leaf_operations == nullptr ? &value_of<Branch>(node)
                                                                        : nullptr;
}

// A collection's only member is the handle of its root.
inline Node* root_in(AnyValue collection) { return node_in(collection); }

// Those of a leaf, or of a branch's first.
inline AnyValue elements_in(const Node& chunk) {
  const Branch* const branch = as_branch(chunk);
  const Node& leaf = branch != nullptr ? node_of(branch->first_leaf) : chunk;
  Keep unused;
  return leaf.form().slots->of(leaf.fields(), unused);
}

}  // namespace pleach::detail::chunks
