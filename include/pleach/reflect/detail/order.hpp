// An order on values that depends on their content alone. It fixes the order in which unordered
// containers are visited.
#pragma once

#include <pleach/reflect/detail/leaf_operations.hpp>
#include <pleach/reflect/detail/parts.hpp>

#include <algorithm>
#include <functional>

namespace pleach::detail {

template <class T>
int compare_values(const T& a, const T& b);

template <class T>
constexpr int compare_by_less(const T& a, const T& b) {
  return a < b ? -1 : static_cast<int>(b < a);
}

template <class... Ts>
constexpr bool follows_sign_of_char(List<Ts...>) {
  return (std::is_same_v<Underlying<Ts>, char> || ...) &&
         ((shape_of<Ts> != Shape::record && shape_of<Ts> != Shape::leaf) && ...);
}

// A container whose own order would be another where `char` is signed.
template <class T, template <class> class Order>
concept OrderedByUnsignedChar = std::is_unsigned_v<char> &&
    (std::is_same_v<typename T::key_compare, Order<typename T::key_type>> ||
     std::is_same_v<typename T::key_compare,
                    Order<void>>)&&detail::follows_sign_of_char(Within<typename T::key_type>{});

template <class T>
concept NeedsSorting =
    Unordered<T> || OrderedByUnsignedChar<T, std::less> || OrderedByUnsignedChar<T, std::greater>;

// Pointers to the elements of such a container, in the order that it has on every machine.
template <class Container>
auto sorted_elements(Container& container) {
  using T = std::remove_const_t<Container>;
  std::vector<decltype(&*container.begin())> elements;
  elements.reserve(container.size());
  for (auto& element : container) {
    elements.push_back(&element);
  }
  std::stable_sort(elements.begin(), elements.end(), [](auto* a, auto* b) {
    if constexpr (Unordered<T>) {
      return detail::compare_values(*a, *b) < 0;
    } else {
      const int order = detail::compare_values(key_of<T>(*a), key_of<T>(*b));
      return OrderedByUnsignedChar<T, std::greater> ? order > 0 : order < 0;
    }
  });
  return elements;
}

// Calls `visit` on each element of a set or map, in key order.
template <class T, class Visit>
void for_each_in_order(T& container, Visit&& visit) {
  if constexpr (NeedsSorting<std::remove_const_t<T>>) {
    for (auto* element : detail::sorted_elements(container)) {
      visit(*element);
    }
  } else if constexpr (Chunked<T>) {
    const auto each = [&](auto& element) { return visit(element), true; };
    detail::all_parts(each, container);
  } else {
    for (auto& element : container) {
      visit(element);
    }
  }
}

template <class T>
int compare_leaves(const T& a, const T& b) {
  // A container declares `<` even when its elements have none.
  if constexpr (std::totally_ordered<T> && !TraitsEqual<T> &&
                !requires { typename T::allocator_type; }) {
    if (const int order = detail::compare_by_less(a, b)) {
      return order;
    }
  }
  if constexpr (LeafWithBytes<T>) {
    return compare_by_less(LeafBytes<T>::to_bytes(a), LeafBytes<T>::to_bytes(b));
  } else if constexpr (LeafWithHash<T>) {
    return compare_by_less(detail::leaf_hash(a), detail::leaf_hash(b));
  } else {
    return 0;
  }
}

template <class T>
int compare_containers(const T& a, const T& b) {
  const auto compare = [](const auto& x, const auto& y, auto element) {
    for (auto i = x.begin(), j = y.begin(); i != x.end() && j != y.end(); ++i, ++j) {
      if (const int order =
              detail::compare_values<typename T::value_type>(element(i), element(j))) {
        return order;
      }
    }
    return compare_by_less(x.size(), y.size());
  };
  if constexpr (NeedsSorting<T>) {
    return compare(detail::sorted_elements(a), detail::sorted_elements(b),
                   [](auto at) -> decltype(auto) { return **at; });
  } else {
    return compare(a, b, [](auto at) -> decltype(auto) { return *at; });
  }
}

struct ComparePart {
  int order;

  template <class T>
  bool operator()(const T& a, const T& b) {
    order = detail::compare_values(a, b);
    return order == 0;
  }
};

// Negative, zero or positive. Leaves with neither `<` nor bytes, and handles, are ordered by their
// hashes, so two that differ may tie.
template <class T>
int compare_values(const T& a, const T& b) {
  constexpr Shape shape = shape_of<T>;
  if constexpr (shape == Shape::integer && std::is_same_v<Underlying<T>, char>) {
    return compare_by_less(static_cast<signed char>(a), static_cast<signed char>(b));
  } else if constexpr (shape == Shape::integer) {
    return detail::compare_by_less(a, b);
  } else if constexpr (shape == Shape::floating) {
    static constexpr T infinity = std::numeric_limits<T>::infinity();
    return compare_floats(detail::value_bytes(a), detail::value_bytes(b),
                          detail::value_bytes(infinity));
  } else if constexpr (shape == Shape::string) {
    return a.compare(b);
  } else if constexpr (shape == Shape::handle) {
    return compare_by_less(HandleTraits<T>::hash(a), HandleTraits<T>::hash(b));
  } else if constexpr (shape == Shape::leaf) {
    return detail::compare_leaves(a, b);
  } else if constexpr (shape == Shape::borrowed) {
    return 0;
  } else if constexpr (Container<T>) {
    return detail::compare_containers(a, b);
  } else {
    ComparePart compare{compare_by_less(detail::tag_of(a), detail::tag_of(b))};
    if (compare.order == 0) {
      detail::all_parts(compare, a, b);
    }
    return compare.order;
  }
}

}  // namespace pleach::detail
