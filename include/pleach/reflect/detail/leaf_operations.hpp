// Where a leaf's equality and hash come from, and whether it has them at all.
#pragma once

#include <pleach/reflect/detail/shape.hpp>

#include <boost/container_hash/hash.hpp>

#include <concepts>

namespace pleach::detail {

// A container declares `==` even when its elements have none, so look inside as well.
template <class T>
constexpr bool has_operator_equal() {
  if constexpr (!requires(const T& a) { static_cast<bool>(a == a); }) {
    return false;
  } else if constexpr (requires { typename T::second_type; }) {
    return has_operator_equal<std::remove_cv_t<typename T::first_type>>() &&
           has_operator_equal<std::remove_cv_t<typename T::second_type>>();
  } else if constexpr (
      requires { requires !std::is_same_v<typename T::value_type, T>; } &&
      requires { typename T::allocator_type; }) {
    return has_operator_equal<typename T::value_type>();
  } else if constexpr (requires { typename T::container_type; }) {
    return has_operator_equal<typename T::container_type>();
  } else {
    return true;
  }
}

template <class T>
concept TraitsEqual = requires(const T& a) {
  Leaf<T>::equal(a, a);
};
template <class T>
concept LeafWithEquality = TraitsEqual<T> || has_operator_equal<T>();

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
  } else if constexpr (lookup::BoostHash<T> && requires { typename T::allocator_type; }) {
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
concept LeafWithHash = TraitsHash<T> ||
    has_boost_hash<T>() || std::is_default_constructible_v<std::hash<T>>;

template <LeafWithEquality T>
bool leaf_equal(const T& a, const T& b) {
  if constexpr (TraitsEqual<T>) {
    return Leaf<T>::equal(a, b);
  } else {
    return static_cast<bool>(a == b);
  }
}

template <LeafWithHash T>
std::size_t leaf_hash(const T& value) {
  if constexpr (TraitsHash<T>) {
    return Leaf<T>::hash(value);
  } else if constexpr (has_boost_hash<T>()) {
    return boost::hash<T>{}(value);
  } else {
    return std::hash<T>{}(value);
  }
}

template <class T>
concept LeafWithBytes = requires(const T& value, std::string_view bytes) {
  Leaf<T>::to_bytes(value);
  T{Leaf<T>::from_bytes(bytes)};
};

}  // namespace pleach::detail
