// Where a leaf's equality and hash come from, and whether it has them at all.
#pragma once

#include <pleach/reflect/detail/own_equality.hpp>
#include <pleach/reflect/detail/standard_leaves.hpp>

#include <boost/container_hash/hash.hpp>

namespace pleach::detail {

// What a leaf is compared by in place of its `==`, which would take 0.0 for -0.0: the elements of a
// standard container, or the standard type that it inherits all from.
template <class T>
constexpr auto find_compared_parts() {
  if constexpr (shape_of<T> != Shape::leaf) {
    return find_parts<T>();
  } else if constexpr (TraitsEqual<T>) {
    return List<>{};
  } else if constexpr (!LacksOwnEquality<T>) {
    return typename Known<T>::Parts{};
  } else if constexpr (WholeBaseOf<TemplateBase<T>, T>) {
    using Base = TemplateBase<T>;
    return std::conditional_t<std::is_same_v<typename Known<Base>::Parts, List<>>, List<>,
                              List<Base>>{};
  } else {
    return List<>{};
  }
}
template <class T>
using ComparedParts = decltype(find_compared_parts<T>());
template <class T>
concept HasComparedParts = !std::is_same_v<ComparedParts<T>, List<>>;

template <class T>
concept ComparedWhole = TraitsEqual<T> || has_operator_equal<T>();

template <class T>
concept ComparableInTurn = (shape_of<T> != Shape::borrowed) &&
                           (shape_of<T> != Shape::leaf || HasComparedParts<T> || ComparedWhole<T>);
template <class... Ts>
constexpr bool all_comparable_in_turn(List<Ts...>) {
  return (ComparableInTurn<Ts> && ...);
}
template <class T>
concept ComparedByParts = HasComparedParts<T> &&
    detail::all_comparable_in_turn(typename Closure<ComparedParts, List<T>>::Type{});

template <class T>
concept LeafWithEquality = ComparedByParts<T> || ComparedWhole<T>;

// boost::hash<T> is a hard error for a type that it cannot hash, so ask what it would call.
namespace lookup {
using boost::hash_value;
template <class T>
concept BoostHash = requires(const T& value) {
  hash_value(value);
};
}  // namespace lookup

// Boost offers to hash a standard container whatever its elements, so look inside here too.
template <class T>
constexpr bool has_boost_hash() {
  if constexpr (requires(const T& value) { hash_value(value); }) {
    return true;
  } else if constexpr (lookup::BoostHash<T> && requires {
                         typename T::allocator_type;
                         typename T::value_type;
                       }) {
    return has_boost_hash<typename T::value_type>();
  } else {
    return lookup::BoostHash<T>;
  }
}

template <class T>
concept TraitsHash = requires(const T& value) {
  Leaf<T>::hash(value);
};
template <class T>
concept StandardHash = requires(const T& value) {
  StandardLeaf<T>::hash(value);
};
template <class T>
concept LeafWithHash = TraitsHash<T> || StandardHash<T> ||
    has_boost_hash<T>() || std::is_default_constructible_v<std::hash<T>>;

template <ComparedWhole T>
bool leaf_equal(const T& a, const T& b) {
  if constexpr (TraitsEqual<T>) {
    return Leaf<T>::equal(a, b);
  } else if constexpr (requires { StandardLeaf<T>::equal(a, b); }) {
    return StandardLeaf<T>::equal(a, b);
  } else {
    return static_cast<bool>(a == b);
  }
}

template <LeafWithHash T>
std::size_t leaf_hash(const T& value) {
  if constexpr (TraitsHash<T>) {
    return Leaf<T>::hash(value);
  } else if constexpr (StandardHash<T>) {
    return StandardLeaf<T>::hash(value);
  } else if constexpr (has_boost_hash<T>()) {
    return boost::hash<T>{}(value);
  } else {
    return std::hash<T>{}(value);
  }
}

template <class Traits, class T>
concept GivesBytes = requires(const T& value, std::string_view bytes) {
  Traits::to_bytes(value);
  T{Traits::from_bytes(bytes)};
};
template <class T>
using LeafBytes = std::conditional_t<GivesBytes<Leaf<T>, T>, Leaf<T>, StandardLeaf<T>>;
template <class T>
concept LeafWithBytes = GivesBytes<LeafBytes<T>, T>;

}  // namespace pleach::detail
