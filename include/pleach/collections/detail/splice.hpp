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

// Elements that lie side by side.
template <class T>
struct Stretch {
  std::span<const Item<T>> items;
  const Node* leaf = nullptr;  // if they are all of one
};

// Appends the elements on one side of a seam, the nearest first, up to a cut that no edit there can
// move.
template <class T>
void take_near(Side& side, Side::Which which, Seam seam, std::vector<Stretch<T>>& stretches) {
  if (seam.root == nullptr) {
    return;
  }
  auto offset = static_cast<Count>(seam.position);
  const auto items = items_of<T>(side.descend(*seam.root, offset));
  stretches.push_back({which == Side::left ? items.first(offset) : items.subspan(offset)});
  for (std::size_t count = stretches.back().items.size(); count <= leaf_reach && !side.empty();) {
    const Node& leaf = side.take(0);
    stretches.push_back({items_of<T>(leaf), &leaf});
    count += stretches.back().items.size();
  }
}

// Takes the elements of some stretches in turn, and gives them to a tree as leaves.
template <class T>
class LeafMaker {
 public:
  LeafMaker(Factory& nodes, Builder& tree, Stretch<T>* stretches)
      : nodes_{nodes}, tree_{tree}, next_{stretches} {}

  void operator()(std::size_t first, std::size_t last) {
    const std::size_t size = last - first;
    while (size != 0 && next_->items.empty()) {
      ++next_;
    }
    if (next_->leaf != nullptr && next_->items.size() == size) {
      last_ = take(size);
      tree_.add(*next_->leaf, size);
    } else if (!last_.empty() && size <= next_->items.size() &&
               std::ranges::equal(next_->items.first(size), last_, EqualPart{})) {
      take(size);
      tree_.repeat_last();
    } else {
      make(size);
    }
    next_->leaf = nullptr;
  }

 private:
  std::span<const Item<T>> take(std::size_t size) {
    return std::exchange(next_->items, next_->items.subspan(size)).first(size);
  }

  void make(std::size_t size) {
    Elements<T> leaf;
    leaf.items.reserve(size);
    while (leaf.items.size() != size) {
      next_ += next_->items.empty() ? 1 : 0;
      for (const Item<T>& item : take(std::min(size - leaf.items.size(), next_->items.size()))) {
        leaf.items.push_back(item);
      }
    }
    auto made = nodes_.make(std::move(leaf));
    last_ = made->items;
    tree_.add_new(std::move(made), size);
  }

  Factory& nodes_;
  Builder& tree_;
  Stretch<T>* next_;
  std::span<const Item<T>> last_;
};

template <class T>
Ref<> splice(Factory& nodes, Seam start, std::span<const Item<T>> middle, Seam end) {
  if (start.position + middle.size() + (size_of<T>(end.root) - end.position) > most_elements) {
    throw LimitError{"a Seq or Map holds at most " + std::to_string(most_elements) + " elements"};
  }
  Builder tree{nodes};
  std::vector<Stretch<T>> stretches;
  stretches.reserve(8);
  take_near(tree.left, Side::left, start, stretches);
  std::reverse(stretches.begin(), stretches.end());
  stretches.push_back({middle});
  take_near(tree.right, Side::right, end, stretches);

  // Leaves are made a batch at a time, while their elements are still in cache.
  constexpr std::size_t batch = 1024;
  std::vector<std::uint64_t> hashes;
  hashes.reserve(std::min(middle.size(), batch) + 8 * leaf_reach);
  const CheckElement check{nodes};
  LeafMaker<T> leaves{nodes, tree, stretches.data()};
  bool starts_level = tree.left.empty();
  for (const Stretch<T>& stretch : stretches) {
    for (const Item<T>& item : stretch.items) {
      detail::for_each_held(item, false, check);
      push(hashes, detail::hash_into(hash_seed, item));
      if (hashes.size() % batch == 0) {
        const std::size_t done =
            cut<leaf_reach>(hashes, hashes.size() - leaf_reach, starts_level, leaves);
        hashes.erase(hashes.begin(), hashes.begin() + static_cast<std::ptrdiff_t>(done));
        starts_level = starts_level && done == 0;
      }
    }
  }
  const std::size_t size = hashes.size();
  if (!tree.right.empty()) {
    hashes.push_back(detail::hash_into(hash_seed, items_of<T>(tree.right.peek(0)).front()));
  }
  leaves(cut<leaf_reach>(hashes, size, starts_level, leaves), size);
  return std::move(tree).finish();
}

template <class T>
constinit const LeafOperations Elements<T>::operations{
    [](const Node& leaf) {
      return splice<T>(handle_of(leaf).factory(), {}, items_of<T>(leaf), {});
    },
    [](const Node& a, const Node& b) {
      return splice<T>(handle_of(a).factory(), {&a, size_of<T>(&a)}, {}, {&b, 0});
    }};

}  // namespace pleach::detail::chunks
