// The one way to make a tree: the start of one, new elements, and the end of another.
#pragma once

#include <pleach/collections/detail/held.hpp>
#include <pleach/collections/detail/leaves.hpp>

namespace pleach::detail::chunks {

inline constexpr std::size_t most_elements = std::numeric_limits<Count>::max();

// A place between two elements of a tree, which may be null.
struct Seam {
  const Node* root = nullptr;
  std::size_t position = 0;
};

// Refuses a handle or a collection that `nodes` did not make.
struct CheckElement {
  const Factory& nodes;

  void operator()(const untyped::AnyHandle& handle) const {
    const Node* const node = Access::node(handle);
    if (node == nullptr) {
      throw Error{"a Seq or Map cannot hold a null handle; make its elements std::optional"};
    }
    if (node->kind->store->factory() != &nodes) {
      throw Error{
          "a Seq or Map cannot hold a node or a collection from another factory; make both in one"};
    }
  }
  template <Chunked Collection>
  void operator()(const Collection& collection) const {
    const Ref<>& root = Collection::root_of(collection);
    root ? (*this)(root) : void();
  }
};

// The elements of whole leaves, or of the rest of one, up to a cut that no edit at the seam can
// move. The nearest come first.
template <class T>
auto near_elements(Side& side, Side::Which which, Seam seam) {
  std::vector<std::span<const Item<T>>> spans;
  if (seam.root != nullptr) {
    auto offset = static_cast<Count>(seam.position);
    const auto items = items_of<T>(side.descend(*seam.root, offset));
    spans.push_back(which == Side::left ? items.first(offset) : items.subspan(offset));
    for (std::size_t count = spans[0].size(); count <= leaf_reach && !side.empty();) {
      count += spans.emplace_back(items_of<T>(side.take(0))).size();
    }
  }
  return spans;
}

template <class T>
void add_leaves(Factory& nodes, std::vector<Item<T>>& items, Builder& tree) {
  std::vector<std::uint64_t> hashes;
  hashes.reserve(items.size() + 1);
  for (const Item<T>& item : items) {
    hashes.push_back(detail::hash_into(hash_seed, item));
  }
  if (!tree.right.empty()) {
    hashes.push_back(detail::hash_into(hash_seed, items_of<T>(tree.right.peek(0)).front()));
  }
  std::span<const Item<T>> last_leaf;
  cut<leaf_reach>(
      hashes, items.size(), tree.left.empty(), [&](std::size_t first, std::size_t last) {
        const auto own = std::span{items}.subspan(first, last - first);
        if (first != 0 &&
            std::equal(own.begin(), own.end(), last_leaf.begin(), last_leaf.end(), EqualPart{})) {
          return tree.repeat_last();
        }
        auto leaf = nodes.make(Elements<T>{
            {std::make_move_iterator(own.begin()), std::make_move_iterator(own.end())}});
        last_leaf = leaf->items;
        tree.add(std::move(leaf), own.size());
      });
}

template <class T>
Ref<> splice(Factory& nodes, Seam start, std::vector<Item<T>> middle, Seam end) {
  if (start.position + middle.size() + (size_of<T>(end.root) - end.position) > most_elements) {
    throw LimitError{"a Seq or Map holds at most " + std::to_string(most_elements) + " elements"};
  }
  const CheckElement check{nodes};
  detail::for_each_held(middle, false, check);
  Builder tree{nodes};
  const auto before = near_elements<T>(tree.left, Side::left, start);
  const auto after = near_elements<T>(tree.right, Side::right, end);
  if (!before.empty() || !after.empty()) {
    std::vector<Item<T>> all;
    all.reserve(middle.size() + 8 * leaf_reach);
    const auto append = [&](auto span) {
      std::copy(span.begin(), span.end(), std::back_inserter(all));
    };
    std::for_each(before.rbegin(), before.rend(), append);
    std::move(middle.begin(), middle.end(), std::back_inserter(all));
    std::for_each(after.begin(), after.end(), append);
    middle = std::move(all);
  }
  add_leaves<T>(nodes, middle, tree);
  return std::move(tree).finish();
}

}  // namespace pleach::detail::chunks
