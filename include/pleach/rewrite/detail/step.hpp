// The steps that every kind of rewrite shares.
#pragma once

#include <pleach/node/detail/transform.hpp>
#include <pleach/node/rebuild.hpp>
#include <pleach/structure/detail/outline.hpp>

namespace pleach::detail {

// The node with `results` for its children, of which some is new. A binding field takes only a
// variable; in place of anything else it gets `kept(variable)`, its own with its fields rewritten.
template <class Kept>
Ref<> with_results(const Node& node, Node* const* results, Kept&& kept, bool by_chunks = false) {
  if (!node.form().binds()) {
    return edited(node, {.children = results, .by_chunks = by_chunks});
  }
  std::vector<Item> items;
  Outliner(items, by_chunks)(node);
  std::vector<Ref<>> held;
  std::vector<Node*> children;
  for (const Item& item : items) {
    if (item.has_node()) {
      Node* child = results[children.size()];
      if (item.is_binder() && !child->is_variable()) {
        child = Access::node(held.emplace_back(kept(item.node())));
      }
      children.push_back(child);
    }
  }
  return edited(node, {.children = children.data(), .by_chunks = by_chunks});
}

// Remembers the variables that a rule has turned into something else, for `with_results`.
class KeptVariables {
 public:
  void note(const Node& original, const Ref<>& rebuilt, const Node& result) {
    if (original.is_variable() && !result.is_variable() && Access::node(rebuilt) != &original) {
      rebuilt_.emplace(&original, rebuilt);
    }
  }

  Ref<> operator()(const Node& variable) const {
    const auto found = rebuilt_.find(&variable);
    return found != rebuilt_.end() ? found->second : handle_of(variable);
  }

 private:
  std::unordered_map<const Node*, Ref<>> rebuilt_;
};

// Checks what a rule made of `given`.
inline Node& checked_result(const Ref<>& given, const Ref<>& result) {
  Node* const node = Access::node(result);
  if (node == nullptr || node->kind->store != Access::node(given)->kind->store) {
    throw Error{"a rule turned " + to_text(given) + " into " +
                (node == nullptr ? "a null handle; to leave a node, return it"
                                 : "a node of another factory; make it with the node's factory()")};
  }
  return *node;
}

template <class R>
R as_root(Ref<> result) {
  if (!pleach::is<R>(result)) {
    throw Error{"the root became " + to_text(result) + ", but its handle takes " +
                HandleTraits<R>::accepted() + "; pass the root as a wider handle, such as Ref<>"};
  }
  return Access::adopt<R>(Access::leak(result));
}

}  // namespace pleach::detail
