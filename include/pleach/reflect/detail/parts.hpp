// Takes a value apart. Whatever its shape, a value that has parts is a tag and a list of them, and
// two values with one tag have parts that correspond. Those of a map are its entries.
#pragma once

#include <pleach/detail/type_name.hpp>
#include <pleach/reflect/detail/shape.hpp>
#include <pleach/reflect/error.hpp>

namespace pleach::detail {

template <class T>
concept Tagged = holds_of<T>
== Holds::one || holds_of<T> == Holds::many;

template <class T>
std::size_t tag_of([[maybe_unused]] const T& value) {
  if constexpr (shape_of<T> == Shape::optional) {
    return value ? 1 : 0;
  } else if constexpr (shape_of<T> == Shape::variant) {
    return value.index();
  } else if constexpr (Tagged<T>) {
    return value.size();
  } else {
    return 0;
  }
}

// The part of the `I`th type that `T` is made of. A container's parts are its elements instead.
template <std::size_t I, class T>
decltype(auto) part_at(T& value) {
  using Plain = std::remove_const_t<T>;
  if constexpr (shape_of<Plain> == Shape::record) {
    return field_at<Plain, I>.of(value);
  } else if constexpr (shape_of<Plain> == Shape::optional) {
    return *value;
  } else if constexpr (shape_of<Plain> == Shape::variant) {
    return *std::get_if<I>(&value);
  } else if constexpr (shape_of<Plain> == Shape::complex) {
    return reinterpret_cast<const typename Plain::value_type*>(&value)[I];
  } else {
    return std::get<I>(value);
  }
}

template <class T>
concept Container = holds_of<T>
== Holds::many&& shape_of<T> != Shape::optional;

// An index for each type that `T` is made of.
template <class T>
using PartIndices = std::make_index_sequence<Container<T> ? 1 : mp11::mp_size<PartsOf<T>>::value>;

// Whether what a pointer leads to may be only part of an object, as when a `shared_ptr<const Base>`
// points to one of a derived class. A `Leaf::equal` is trusted to know of those.
template <class T>
concept MayBeDerived = std::is_polymorphic_v<T> && !TraitsEqual<T>;

// The class of the object that `value` is a base of, or null if it is whole.
template <class T>
const std::type_info* derived_type([[maybe_unused]] const T& value) {
  if constexpr (MayBeDerived<T>) {
    return typeid(value) != typeid(T) ? &typeid(value) : nullptr;
  } else {
    return nullptr;
  }
}

// Refuses to go on with only the base of a `derived`, which would lose the rest.
inline void require_whole(const std::type_info* derived, std::string_view action) {
  if (derived != nullptr) {
    throw Error{"a " + short_name(*derived) + " cannot be " + std::string{action} +
                " through a pointer to its base; hold a std::variant of the derived types, or make "
                "them node types"};
  }
}

template <class Visit, class T, class... Iterators>
bool all_elements(Visit& visit, T& container, Iterators... same) {
  using Element = typename T::value_type;  // A `vector<bool>` gives proxies.
  for (std::conditional_t<std::is_const_v<T>, const Element, Element>& element : container) {
    if (!visit(element, static_cast<const Element&>(*same++)...)) {
      return false;
    }
  }
  return true;
}

template <class Visit, std::size_t... I, class T, class... Same>
bool all_parts_at([[maybe_unused]] Visit& visit, std::index_sequence<I...>,
                  [[maybe_unused]] T& value, [[maybe_unused]] const Same&... same) {
  constexpr Holds holds = holds_of<std::remove_const_t<T>>;
  if constexpr (holds == Holds::each && sizeof...(Same) == 0) {
    return (visit(detail::part_at<I>(value)) && ...);
  } else if constexpr (holds == Holds::each) {
    return (visit(detail::part_at<I>(value), detail::part_at<I>(same...)) && ...);
  } else if constexpr (const std::size_t held = detail::tag_of(value) - (holds == Holds::many);
                       sizeof...(Same) == 0) {
    return ((held != I || visit(detail::part_at<I>(value))) && ...);
  } else {
    return ((held != I || visit(detail::part_at<I>(value), detail::part_at<I>(same...))) && ...);
  }
}

// Calls `visit` on each part of `value`, for as long as that returns true. Given a second value
// with the `same` tag, it passes the like part of that too. If `value` is not const its parts can
// be assigned to, and what it shares with others is copied first.
template <class Visit, class T, class... Same>
bool all_parts(Visit& visit, T& value, const Same&... same) {
  using Plain = std::remove_const_t<T>;
  if constexpr (Chunked<Plain> && !std::is_const_v<T>) {
    return T::edit_each(value, visit);
  } else if constexpr (Container<Plain>) {
    return detail::all_elements(visit, value, same.begin()...);
  } else if constexpr (shape_of<Plain> == Shape::optional && !std::is_const_v<T> &&
                       requires { typename T::element_type; }) {
    if (!value) {
      return true;
    }
    require_whole(detail::derived_type(*value), "copied");
    auto copy = std::make_shared<std::remove_const_t<typename T::element_type>>(*value);
    value = copy;
    return visit(*copy);
  } else {
    return detail::all_parts_at(visit, PartIndices<Plain>{}, value, same...);
  }
}

}  // namespace pleach::detail
