#pragma once

#include <pleach/collections/detail/collection.hpp>
#include <pleach/collections/detail/keys.hpp>

namespace pleach {

/// An immutable map, one pointer wide, that means what a `std::map<K, V>` does as a field. It is a
/// range of `std::pair<K, V>` in the order of the keys' content, which needs no `<`. A lookup takes
/// O(log n) time, and an edit returns a new map in O(log n) time and memory. Each function throws
/// `Error` for a null handle, and for a node or a collection from another factory. It also has
/// `size`, `empty`, `begin`, `end`, `factory`, `==` and `<<`.
template <class K, class V>
class Map : public detail::Collection<Map<K, V>, std::pair<K, V>> {
  using Entry = std::pair<K, V>;

 public:
  ///@{
  /// As in `std::map`.
  using key_type = K;
  using mapped_type = V;
  ///@}

  /// An empty one that cannot be edited. In a node, it becomes that factory's empty one.
  Map() = default;

  /// These entries, in any order, in `nodes`. Throws `Error` if a key comes twice.
  Map(Factory& nodes, std::vector<Entry> entries = {}) {
    static_assert(
        !detail::holds_handle<K>,
        "pleach: the key of a Map holds a Ref; use the variable's name, or a Seq of pairs");
    const auto is_less = [](const Entry& a, const Entry& b) {
      return detail::chunks::compare_keys(a.first, b.first) < 0;
    };
    const auto out_of_order = [&] {
      return std::adjacent_find(entries.begin(), entries.end(), std::not_fn(is_less));
    };
    if (out_of_order() != entries.end()) {
      std::sort(entries.begin(), entries.end(), is_less);
      if (const auto twice = out_of_order(); twice != entries.end()) {
        throw Error{"a Map is given the key " + to_text(twice->first) + " twice"};
      }
    }
    this->assign(nodes, entries);
  }

  /// The same for any range of pairs.
  template <std::ranges::forward_range Range>
  requires(!std::is_same_v<std::remove_cvref_t<Range>, std::vector<Entry>>)
      Map(Factory& nodes, Range&& entries)
      : Map{nodes, std::vector<Entry>(std::ranges::begin(entries), std::ranges::end(entries))} {}

  /// The value of `key`, or null.
  const V* find(const K& key) const { return detail::chunks::locate<V>(this->root(), key).value; }

  /// Whether `key` has a value.
  bool contains(const K& key) const { return find(key) != nullptr; }

  /// The value of `key`. Throws `Error` if there is none.
  const V& at(const K& key) const {
    const V* const value = find(key);
    return value != nullptr ? *value : throw Error{"the Map has no key " + to_text(key)};
  }

  /// With `value` for `key`, in place of any that it had.
  [[nodiscard]] Map set(K key, V value) const {
    const auto [index, old] = detail::chunks::locate<V>(this->root(), key);
    return this->replaced(index, index + (old != nullptr ? 1 : 0),
                          {Entry{std::move(key), std::move(value)}});
  }

  /// Without `key`, which need not be there.
  [[nodiscard]] Map erase(const K& key) const {
    const auto [index, old] = detail::chunks::locate<V>(this->root(), key);
    return old != nullptr ? this->replaced(index, index + 1, {}) : *this;
  }
};

template <class K, class V>
struct detail::Known<Map<K, V>> : Made<Shape::map, K, V> {};

}  // namespace pleach

template <class K, class V>
struct std::hash<pleach::Map<K, V>> {
  std::size_t operator()(const pleach::Map<K, V>& all) const { return hash_value(all); }
};
