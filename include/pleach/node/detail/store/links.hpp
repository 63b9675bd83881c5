// A node's link to another of its store, which it does not keep alive. A node has one, and `strip`
// uses it. The other node must follow from the first, so that all threads would set it alike.
//
// A collection breaks each link to a node that it frees. Whoever follows a link counts its node
// inside the gate, just as `make` does with a node that it finds.
#pragma once

#include <pleach/node/detail/store/notes.hpp>
#include <pleach/node/ref.hpp>

namespace pleach::detail {

// The node that this one is linked to, or null. It is safe to read only while a handle holds it.
inline Node* peek_link(const Node& node) {
  const NodeLink* const link = Notes{node}.find<NodeLink>(link_topic);
  return link != nullptr ? link->load() : nullptr;
}

// The same as a handle. Once the factory has ended nothing breaks links, so none leads away.
inline Ref<> follow_link(const Node& node) {
  const NodeLink* const link = Notes{node}.find<NodeLink>(link_topic);
  if (link != nullptr && link->load() == &node) {
    return handle_of(node);
  }
  Store& store = *node.kind->store;
  return link != nullptr && store.factory() != nullptr
             ? Access::adopt<Ref<>>(Interner::of(store).retain_linked(*link))
             : nullptr;
}

inline void set_link(const Node& node, const Ref<>& to) {
  if (const NodeLink* const link = Notes{node}.find<NodeLink>(link_topic)) {
    link->store(Access::node(to));
  } else {
    arena_of(node).expect_links();
    add_note(node, link_topic, NodeLink{Access::node(to)});
  }
}

}  // namespace pleach::detail
