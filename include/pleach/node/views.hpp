// Traversals, as views that work with range-v3 and the standard ranges.
#pragma once

#include <pleach/detail/id_map.hpp>
#include <pleach/node/ref.hpp>

#include <range/v3/range_fwd.hpp>

namespace pleach {
namespace detail {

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

// Calls `visit` on each node under `root` that `enter` accepts, children first and left to right.
// `enter` is asked each time that a node is reached; it refuses one to skip all that is below.
template <class Enter, class Visit>
void walk_post_order(Node& root, Enter&& enter, Visit&& visit, bool ignored_too = false) {
  // A null above a node means that its children are done.
  std::vector<Node*> stack{&root};
  while (!stack.empty()) {
    Node* const node = stack.back();
    if (node == nullptr) {
      stack.pop_back();
      visit(*stack.back());
      stack.pop_back();
    } else if (enter(*node)) {
      stack.push_back(nullptr);
      const auto first = static_cast<std::ptrdiff_t>(stack.size());
      node->type().children(node->value(), stack, ignored_too);
      std::reverse(stack.begin() + first, stack.end());
    } else {
      stack.pop_back();
    }
  }
}

}  // namespace detail

/// A contiguous view of `const Ref<>`, which keeps its nodes alive and is cheap to copy.
class NodeView : public ranges::view_base {
 public:
  NodeView() = default;

  const Ref<>* begin() const { return list_ ? list_->nodes.data() : nullptr; }
  const Ref<>* end() const { return begin() + size(); }
  std::size_t size() const { return list_ ? list_->nodes.size() : 0; }
  bool empty() const { return size() == 0; }
  const Ref<>* data() const { return begin(); }
  const Ref<>& operator[](std::size_t index) const { return begin()[index]; }
  const Ref<>& front() const { return *begin(); }
  const Ref<>& back() const { return end()[-1]; }

 private:
  friend NodeView children(const Ref<>&);
  friend NodeView post_order(const Ref<>&);
  explicit NodeView(std::shared_ptr<const detail::Borrowed> list) : list_{std::move(list)} {}

  std::shared_ptr<const detail::Borrowed> list_;
};

/// The children of a node, in the order that its fields are listed, a repeated one each time.
/// Handles in ignored fields are not children. Throws `Error` on a null handle.
inline NodeView children(const Ref<>& ref) {
  std::vector<detail::Node*> nodes;
  detail::node_of(ref).append_children(nodes);
  auto list = std::make_shared<detail::Borrowed>(ref);
  list->nodes.reserve(nodes.size());
  for (detail::Node* const node : nodes) {
    list->add(node);
  }
  return NodeView{std::move(list)};
}

/// Each distinct node under `root` once, after its children, ending with `root`. The walk is done
/// at once, in time linear in the nodes and edges, at any depth. Throws `Error` on a null handle.
inline NodeView post_order(const Ref<>& root) {
  auto list = std::make_shared<detail::Borrowed>(root);
  detail::IdSet seen;
  detail::walk_post_order(
      detail::node_of(root), [&](const detail::Node& node) { return seen.insert(node.id); },
      [&](detail::Node& node) { list->add(&node); });
  return NodeView{std::move(list)};
}

/// The same from each of `roots` in turn, but only through the nodes that `enter` accepts. It is
/// asked once about each node that is reached. So the cost is that of the part which is entered.
template <std::predicate<const Ref<>&> Enter>
std::vector<Ref<>> post_order(const std::vector<Ref<>>& roots, Enter&& enter) {
  using detail::Access;
  std::vector<Ref<>> order;
  detail::IdSet seen;
  for (const Ref<>& root : roots) {
    detail::walk_post_order(
        detail::node_of(root),
        [&](detail::Node& node) {
          return seen.insert(node.id) && enter(Access::share<Ref<>>(&node));
        },
        [&](detail::Node& node) { order.push_back(Access::share<Ref<>>(&node)); });
  }
  return order;
}

}  // namespace pleach

template <>
inline constexpr bool std::ranges::enable_view<pleach::NodeView> = true;
