// Rebuilds a graph bottom-up, once for each distinct node.
#pragma once

#include <pleach/node/detail/derive/edit.hpp>
#include <pleach/node/detail/walk.hpp>

namespace pleach::detail {

// Replaces each child with `result_of` it. Returns whether any is new.
template <class ResultOf>
bool replace_each(std::vector<Node*>& children, ResultOf&& result_of) {
  bool changed = false;
  for (Node*& child : children) {
    Node* const result = result_of(*child);
    changed = std::exchange(child, result) != result || changed;
  }
  return changed;
}

// The same for the children of `node`, with which it fills `children`.
template <class ResultOf>
bool child_results(const Node& node, std::vector<Node*>& children, ResultOf&& result_of) {
  children.clear();
  node.append_children(children);
  return detail::replace_each(children, result_of);
}

// What has become of each node of one factory: itself, unless something else is set.
class Replacements {
 public:
  Node* operator()(Node& node) const {
    const Id at = held_.empty() ? 0 : index_.find(node.id);
    return at != 0 ? Access::node(held_[at - 1]) : &node;
  }

  void set(const Node& node, Ref<> result) {
    index_.make_room(node.id);
    held_.push_back(std::move(result));
    index_.insert(node.id, static_cast<Id>(held_.size()));
  }

 private:
  IdMap index_;  // from 1
  std::vector<Ref<>> held_;
};

// Calls `remake(node, children, changed)` on each node that `enter` accepts, with the results for
// its children, and whether any of those is new. It returns the node's result, or null to keep the
// node.
template <class Enter, class Remake>
Ref<> transform(Node& root, Enter&& enter, Remake&& remake) {
  IdSet seen;
  Replacements result_of;
  std::vector<Node*> children;
  walk_post_order(
      root, [&](const Node& node) { return enter(node) && seen.insert(node.id); },
      [&](Node& node) {
        const bool changed = child_results(node, children, result_of);
        if (Ref<> result = remake(node, children.data(), changed)) {
          result_of.set(node, std::move(result));
        }
      });
  return Access::share<Ref<>>(result_of(root));
}

}  // namespace pleach::detail
