// Finds the handles in a value.
#pragma once

#include <pleach/node/ref.hpp>

namespace pleach::detail {

// Calls `visit` on each handle in `value`, in visiting order. If `value` is not const they can be
// assigned to, and what it shares with others is copied first.
template <class T, class Visit>
void for_each_handle(T&& value, bool ignored_too, Visit& visit);

// The same in any order, but with each collection in place of what it holds. It is defined in
// collections/detail/held.hpp.
template <class T, class Visit>
void for_each_held(const T& value, bool ignored_too, Visit& visit);

template <class T, class Visit, std::size_t... I>
void for_each_handle_in_fields(T& record, bool ignored_too, Visit& visit,
                               std::index_sequence<I...>) {
  using Plain = std::remove_const_t<T>;
  ((holds_handle<std::remove_cvref_t<decltype(detail::part_at<I>(record))>> &&
            (field_at<Plain, I>.role != Role::ignore || ignored_too)
        ? detail::for_each_handle(detail::part_at<I>(record), ignored_too, visit)
        : void()),
   ...);
}

template <class T, class Visit>
void for_each_handle([[maybe_unused]] T&& value, [[maybe_unused]] bool ignored_too,
                     [[maybe_unused]] Visit& visit) {
  using Plain = std::remove_cvref_t<T>;
  if constexpr (shape_of<Plain> == Shape::handle) {
    visit(value);
  } else if constexpr (!holds_handle<Plain>) {
    return;
  } else if constexpr (shape_of<Plain> == Shape::record) {
    detail::for_each_handle_in_fields(value, ignored_too, visit, PartIndices<Plain>{});
  } else if constexpr (shape_of<Plain> == Shape::map) {
    detail::for_each_in_order(
        value, [&](auto& entry) { detail::for_each_handle(entry.second, ignored_too, visit); });
  } else {
    const auto look_in = [&](auto& part) {
      detail::for_each_handle(part, ignored_too, visit);
      return true;
    };
    detail::all_parts(look_in, value);
  }
}

}  // namespace pleach::detail
