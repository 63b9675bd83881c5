#pragma once

#include <pleach/node/detail/walk.hpp>
#include <pleach/node/views.hpp>

namespace pleach::detail {

// Handles that hold no counts of their own, because the root keeps all their nodes alive.
struct Borrowed {
  Ref<> root;
  std::vector<Ref<>> nodes;

  explicit Borrowed(Ref<> owner) : root{std::move(owner)} {}
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() {
    for (Ref<>& node : nodes) {
      Access::leak(node);
    }
  }

  // The room comes first: if growing threw, a handle made before it would drop a count.
  void add(Node* node) {
    Ref<>& slot = nodes.emplace_back();
    slot = Access::adopt<Ref<>>(node);
  }
};

PLEACH_DETAIL_DEFINE Listing list_children(const Ref<>& ref) {
  std::vector<Node*> nodes;
  node_of(ref).append_children(nodes);
  const auto list = std::make_shared<Borrowed>(ref);
  list->nodes.reserve(nodes.size());
  for (Node* const node : nodes) {
    list->add(node);
  }
  return {{list, list->nodes.data()}, list->nodes.size()};
}

PLEACH_DETAIL_DEFINE Listing list_post_order(const Ref<>& root) {
  const auto list = std::make_shared<Borrowed>(root);
  IdSet seen;
  walk_post_order(
      node_of(root), [&](const Node& node) { return seen.insert(node.id); },
      [&](Node& node) { list->add(&node); });
  return {{list, list->nodes.data()}, list->nodes.size()};
}

PLEACH_DETAIL_DEFINE std::vector<Ref<>> list_entered(const std::vector<Ref<>>& roots,
                                                     Callback<bool, const Node&> enter) {
  std::vector<Ref<>> order;
  IdSet seen;
  for (const Ref<>& root : roots) {
    walk_post_order(
        node_of(root), [&](const Node& node) { return seen.insert(node.id) && enter(node); },
        [&](const Node& node) { order.push_back(handle_of(node)); });
  }
  return order;
}

}  // namespace pleach::detail
