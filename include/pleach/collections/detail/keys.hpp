// The search for a key in the tree of a map, whose elements are in the order of their keys.
#pragma once

#include <pleach/collections/detail/leaves.hpp>

namespace pleach::detail::chunks {

// A leaf with neither `<` nor bytes is ordered by its hash.
template <class K>
int compare_keys(const K& a, const K& b) {
  const int order = detail::compare_values(a, b);
  if (order == 0 && !Erased<K>::has_same_content(std::addressof(a), std::addressof(b))) {
    throw Error{"two keys of a Map differ, but have no order; give their type a <"};
  }
  return order;
}

template <class V>
struct Found {
  std::size_t index = 0;  // of the first key that is not less
  const V* value = nullptr;
};

template <class V, class K>
Found<V> locate(const Node* chunk, const K& key) {
  using Pair = std::pair<K, V>;
  if (chunk == nullptr) {
    return {};
  }
  std::size_t index = 0;
  while (const Branch* const branch = as_branch(*chunk)) {
    const auto starts_by_key = [&](const Entry& entry) {
      const Ref<>& leaf =
          branch->height == 1 ? entry.chunk : value_of<Branch>(node_of(entry.chunk)).first_leaf;
      return chunks::compare_keys(items_of<Pair>(node_of(leaf)).front().first, key) <= 0;
    };
    const Entry& entry =
        std::partition_point(branch->entries.begin() + 1, branch->entries.end(), starts_by_key)[-1];
    index += start_of(*branch, entry);
    chunk = Access::node(entry.chunk);
  }
  const std::span<const Pair> pairs = items_of<Pair>(*chunk);
  const auto at = std::partition_point(pairs.begin(), pairs.end(), [&](const Pair& pair) {
    return chunks::compare_keys(pair.first, key) < 0;
  });
  const bool is_there = at != pairs.end() && chunks::compare_keys(at->first, key) == 0;
  return {index + static_cast<std::size_t>(at - pairs.begin()),
          is_there ? std::addressof(at->second) : nullptr};
}

}  // namespace pleach::detail::chunks
