#pragma once

#include <pleach/rewrite/detail/by_chunks.hpp>
#include <pleach/structure/detail/outline.hpp>

namespace pleach::detail {

PLEACH_DETAIL_DEFINE void list_by_chunks(const Node& node, std::vector<Node*>& children) {
  if (const chunks::Branch* const branch = chunks::as_branch(node)) {
    for (const chunks::Entry& entry : branch->entries) {
      children.push_back(Access::node(entry.chunk));
    }
  } else if (node.type().holds_collection()) {
    std::vector<Item> items;
    Outliner(items, true)(node);
    for (const Item& item : items) {
      item.has_node() ? children.push_back(const_cast<Node*>(&item.node())) : void();
    }
  } else {
    node.append_children(children);
  }
}

// A join cuts anew all that is near its seam, so a chunk that is unchanged serves as a tree.
PLEACH_DETAIL_DEFINE Ref<> joined_entries(const Node& branch, Node* const* results) {
  const auto& fields = value_of<chunks::Branch>(branch);
  const auto join = node_of(fields.first_leaf).type().leaf_operations->join;
  Ref<> all;
  for (const chunks::Entry& entry : fields.entries) {
    Ref<> doubled = handle_of(**results++);
    for (chunks::Count left = entry.repeat; left != 0; left /= 2) {
      if (left % 2 == 1) {
        all = all ? join(node_of(all), node_of(doubled)) : doubled;
      }
      doubled = left != 1 ? join(node_of(doubled), node_of(doubled)) : nullptr;
    }
  }
  return all;
}

}  // namespace pleach::detail
