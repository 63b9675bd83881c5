// What differs between two maps.
#pragma once

#include <pleach/collections/map.hpp>

namespace pleach {

/// A key whose value differs between two maps. A side is empty where the key is absent.
template <class K, class V>
struct MapChange {
  K key;  ///< The key that changed.
  ///@{
  /// Its value in the earlier map, and in the later.
  std::optional<V> before, after;
  ///@}
};

template <class K, class V>
constexpr auto pleach_fields(std::type_identity<MapChange<K, V>>) {
  using Change = MapChange<K, V>;
  return describe(field("key", &Change::key), field("before", &Change::before),
                  field("after", &Change::after));
}

namespace detail::chunks {

// The entries of a map that are yet to be compared: some of one leaf, and then whole chunks.
template <class T>
struct Unread {
  explicit Unread(const Ref<>& whole) {
    const Node* const root = Access::node(whole);
    if (const Branch* const branch = root != nullptr ? as_branch(*root) : nullptr;
        size_of<T>(root) != 0) {
      later.push({root, 1, 0, branch != nullptr ? branch->height : 0});
    }
  }

  bool is_at_chunk() const { return entries.empty() && !later.empty(); }

  void open() {
    later.top().height != 0 ? later.open() : void(entries = items_of<T>(later.take(0)));
  }

  const T& take() { return std::exchange(entries, entries.subspan(1)).front(); }

  std::span<const T> entries;
  Side later{Side::right};
};

// Passes over the chunks that both have next, until each is at an entry or at its end.
template <class T>
void skip_common(Unread<T>& a, Unread<T>& b) {
  while (a.is_at_chunk() || b.is_at_chunk()) {
    if (!a.is_at_chunk() || !b.is_at_chunk()) {
      (a.is_at_chunk() ? a : b).open();
    } else if (const Run x = a.later.top(), y = b.later.top(); x.chunk == y.chunk) {
      a.later.take(x.height);
      b.later.take(y.height);
    } else {
      (x.height >= y.height ? a : b).open();
    }
  }
}

}  // namespace detail::chunks

/// The keys that were added, removed or given another value, in order. Each costs O(log n), however
/// the two maps were made. Throws `Error` if they are from two factories.
template <class K, class V>
std::vector<MapChange<K, V>> changes(const Map<K, V>& before, const Map<K, V>& after) {
  Map<K, V>::require_one_factory(before, after, "list the changes between a Map and one");
  detail::chunks::Unread<std::pair<K, V>> a{Map<K, V>::root_of(before)};
  detail::chunks::Unread<std::pair<K, V>> b{Map<K, V>::root_of(after)};
  std::vector<MapChange<K, V>> found;
  for (skip_common(a, b); !a.entries.empty() || !b.entries.empty(); skip_common(a, b)) {
    const int order = a.entries.empty() ? 1
                      : b.entries.empty()
                          ? -1
                          : detail::chunks::compare_keys(a.entries[0].first, b.entries[0].first);
    const auto* const old = order <= 0 ? &a.take() : nullptr;
    const auto* const now = order >= 0 ? &b.take() : nullptr;
    if (order != 0 || !detail::equal_values(old->second, now->second)) {
      const auto value = [](const auto* entry) {
        return entry != nullptr ? std::optional<V>{std::in_place, entry->second} : std::nullopt;
      };
      found.push_back({(order <= 0 ? old : now)->first, value(old), value(now)});
    }
  }
  return found;
}

}  // namespace pleach
