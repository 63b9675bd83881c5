#pragma once

#include <pleach/reflect/detail/check.hpp>
#include <pleach/reflect/detail/parts.hpp>

#include <algorithm>

namespace pleach {
namespace detail {

template <class T>
bool equal_values(const T& a, const T& b);

struct EqualPart {
  template <class T>
  bool operator()(const T& a, const T& b) const {
    return detail::equal_values(a, b);
  }
};

template <class T>
bool equal_unordered(const T& a, const T& b) {
  const EqualPart equal;
  // A container cannot look up a key that is unequal to itself, as a NaN is.
  const auto lost = [&](const auto& element) {
    return !a.key_eq()(key_of<T>(element), key_of<T>(element));
  };
  for (auto at = a.begin(); at != a.end();) {
    if (lost(*at)) {
      const auto same = [&](const auto& other) { return equal(*at, other); };
      const auto copies = std::count_if(a.begin(), a.end(), same);
      if (copies == 0 || copies != std::count_if(b.begin(), b.end(), same)) {
        return false;
      }
      ++at;
      continue;
    }
    const auto [first, last] = a.equal_range(key_of<T>(*at));
    const auto [other_first, other_last] = b.equal_range(key_of<T>(*at));
    if (!std::is_permutation(first, last, other_first, other_last, equal)) {
      return false;
    }
    at = last;
  }
  return true;
}

template <class T, class Part>
bool equal_parts(const T& a, const T& b, List<Part>) {
  if constexpr (LacksOwnEquality<T>) {
    return detail::equal_values<Part>(a, b);
  } else if constexpr (requires { typename T::container_type; }) {
    struct Opened : T {
      static const Part& container(const T& adaptor) { return adaptor.*&Opened::c; }
    };
    return detail::equal_values(Opened::container(a), Opened::container(b));
  } else {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), equal_values<Part>);
  }
}

// Takes any type. What has no equality, or no trustworthy one, is never equal: the engine relies
// on this to count such a value as changed.
template <class T>
bool equal_values(const T& a, const T& b) {
  constexpr Shape shape = shape_of<T>;
  if constexpr (shape == Shape::integer || shape == Shape::string || shape == Shape::handle) {
    return a == b;
  } else if constexpr (Chunked<T>) {
    return T::root_of(a) == T::root_of(b);
  } else if constexpr (shape == Shape::floating) {
    return detail::value_bytes(a) == detail::value_bytes(b);
  } else if constexpr (shape == Shape::optional) {
    if (!a || !b) {
      return !a && !b;
    }
    return std::addressof(*a) == std::addressof(*b) ||
           (detail::derived_type(*a) == nullptr && detail::derived_type(*b) == nullptr &&
            detail::equal_values(*a, *b));
  } else if constexpr (listing_flaw<T>() == Flaw::left_out) {
    return sizeof(Unsupported<T, Flaw::left_out>) == 0;
  } else if constexpr (shape == Shape::borrowed) {
    return false;
  } else if constexpr (shape == Shape::leaf) {
    if constexpr (ComparedByParts<T>) {
      return detail::equal_parts(a, b, ComparedParts<T>{});
    } else if constexpr (ComparedWhole<T>) {
      return detail::leaf_equal(a, b);
    } else {
      return false;
    }
  } else if constexpr (Container<T> && Unordered<T>) {
    return a.size() == b.size() && detail::equal_unordered(a, b);
  } else {
    EqualPart equal;
    return detail::tag_of(a) == detail::tag_of(b) && detail::all_parts(equal, a, b);
  }
}

template <class... Ts>
constexpr bool all_comparable(List<Ts...>) {
  return ((shape_of<Ts> == Shape::leaf ? LeafWithEquality<Ts> : own_flaw<Ts>() == Flaw::none) &&
          ...);
}

template <class T>
concept IsHandle = Known<T>::shape == Shape::handle;

}  // namespace detail

/// Compares any two supported values of one type exactly, ignored fields included, in time linear
/// in their size. Floats compare by their bits, and handles and collections by identity.
struct Equal {
  /// Whether `a` and `b` are the same.
  template <class T>
  bool operator()(const T& a, const T& b) const {
    if constexpr (detail::all_comparable(detail::Within<T>{})) {
      return detail::equal_values(a, b);
    } else {
      return sizeof(detail::Reject<T>) == 0;
    }
  }

  /// Two handles need not be of one type.
  template <detail::IsHandle A, detail::IsHandle B>
  requires(!std::is_same_v<A, B>) bool operator()(const A& a, const B& b) const { return a == b; }
};

}  // namespace pleach
