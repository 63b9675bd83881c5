// Finds the views and pointers in a type, which may outlive what they refer to. It sees into
// containers, described structs and aggregates, and takes any other class at its word.
#pragma once

#include <pleach/reflect/detail/check.hpp>

namespace pleach::detail {

// `Outer` are the types that are being looked into, because a struct may hold a vector of itself.
template <class T, class... Outer>
constexpr bool holds_view();

template <class T>
inline constexpr bool is_view = std::ranges::enable_borrowed_range<T> || requires {
  typename T::iterator_category;
};
template <class T>
inline constexpr bool is_view<T*> = !std::is_function_v<T>;
template <class T>
inline constexpr bool is_view<std::reference_wrapper<T>> = !std::is_function_v<T>;
template <class T>
inline constexpr bool is_view<std::initializer_list<T>> = true;

// Initialises any member of an aggregate, as `AnyMember` does, but one that holds a view. That
// conversion is private, and not absent, so that the compiler tries no other way in its place.
template <class... Outer>
class OwningMember {
 public:
  template <class U>
  [[noreturn]] operator U() const&& {
    std::terminate();
  }

 private:
  template <class U>
  requires(holds_view<std::remove_cv_t<U>, Outer...>()) operator U() &&;
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wconversion"
template <class T, class Member, std::size_t... I>
constexpr bool is_made_of(std::index_sequence<I...>) {
  return requires { T{(void(I), Member{})...}; };
}
#pragma GCC diagnostic pop

template <class T, class Member, std::size_t Count>
concept MadeOf = detail::is_made_of<T, Member>(std::make_index_sequence<Count>{});

// It counts the members first. Each element of a C array counts as one, hence the bound.
template <class T, class Owning, std::size_t Count = 0>
constexpr bool member_holds_view() {
  if constexpr (MadeOf<T, AnyMember, Count> && (Count == 64 || !MadeOf<T, AnyMember, Count + 1>)) {
    return !MadeOf<T, Owning, Count>;
  } else if constexpr (Count != 64) {
    return member_holds_view<T, Owning, Count + 1>();
  } else {
    return false;
  }
}

template <class... Outer, class... Parts>
constexpr bool part_holds_view(List<Parts...>) {
  return (holds_view<Parts, Outer...>() || ...);
}

template <class T, class... Outer>
constexpr bool holds_view() {
  if constexpr (std::is_array_v<T>) {
    return holds_view<std::remove_cv_t<std::remove_all_extents_t<T>>, Outer...>();
  } else if constexpr ((std::is_same_v<T, Outer> || ...) || !requires { sizeof(T); }) {
    return false;
  } else if constexpr (is_view<T>) {
    return true;
  } else if constexpr (shape_of<T> != Shape::leaf) {
    return detail::part_holds_view<T, Outer...>(find_parts<T>());
  } else if constexpr (std::is_aggregate_v<T>) {
    return detail::member_holds_view<T, OwningMember<T, Outer...>>();
  } else if constexpr (requires(T & container) {
                         container.get_allocator();
                         typename T::value_type;
                       }) {
    return holds_view<typename T::value_type, T, Outer...>();
  } else {
    return false;
  }
}

template <class... Ts>
constexpr bool leaf_holds_view(List<Ts...>) {
  return ((shape_of<Ts> == Shape::leaf && holds_view<Ts>()) || ...);
}

// Whether comparing two could read through a view. A bare view is never compared, but a leaf's own
// `==` does as it likes.
template <class T>
concept ComparesThroughView = holds_view<T>() && detail::leaf_holds_view(Within<T>{});

template <class T>
[[deprecated(
    "pleach: the engine keeps this type, and a view or pointer in it may outlive what it refers "
    "to; hold a std::string, std::vector or std::shared_ptr<const T> instead, or for static text "
    "write pleach::Static<std::string_view>")]] constexpr void
may_dangle() {}

template <class T>
constexpr void warn_of_views() {
  if constexpr (holds_view<T>()) {
    may_dangle<T>();
  }
}

}  // namespace pleach::detail
