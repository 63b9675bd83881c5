// Lets an incremental rewrite take each chunk of a large collection for a node of its own, to which
// no rule is applied. A chunk's result is a tree of its elements' results.
#pragma once

#include <pleach/node/ref.hpp>

namespace pleach::detail {

// Appends the node's children, with the root of each large collection in place of its elements.
PLEACH_DETAIL_DECLARE void list_by_chunks(const Node& node, std::vector<Node*>& children);

// The result for a branch, given those for its entries.
PLEACH_DETAIL_DECLARE Ref<> joined_entries(const Node& branch, Node* const* results);

}  // namespace pleach::detail

#if !defined(PLEACH_COMPILED)
#include <pleach/rewrite/detail/compiled/by_chunks.hpp>
#endif
