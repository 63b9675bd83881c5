// The two ways through a value that stop at its collections.
#pragma once

#include <pleach/node/detail/chunk.hpp>
#include <pleach/node/detail/derive/edit.hpp>

namespace pleach::detail {

template <class T, class Visit>
void for_each_held(const T& value, [[maybe_unused]] bool ignored_too,
                   [[maybe_unused]] Visit& visit) {
  if constexpr (Chunked<T> || shape_of<T> == Shape::handle) {
    visit(value);
  } else if constexpr (!holds_handle<T> && !holds_collection<T>) {
    return;
  } else if constexpr (shape_of<T> == Shape::record) {
    Fields<T>::for_each([&]<class F>(const F& field) {
      if (F::role != Role::ignore || ignored_too) {
        detail::for_each_held(field.of(value), ignored_too, visit);
      }
    });
  } else {
    const auto look_in = [&](const auto& part) {
      return detail::for_each_held(part, ignored_too, visit), true;
    };
    detail::all_parts(look_in, value);
  }
}

// It takes a root for just the collections that `Outliner` lists as a chunk.
template <class T>
void replace_by_chunks(T& value, ReplaceChild& replace) {
  if constexpr (Divisible<T>) {
    if (value.size() > chunks::most_to_list) {
      value = T::with_root(handle_of(*replace.children[replace.index++]));
      replace.is_flat = false;
      return;
    }
  }
  if constexpr (!holds_collection<T> || !holds_handle<T>) {
    detail::for_each_handle(value, false, replace);
  } else if constexpr (shape_of<T> == Shape::record) {
    Fields<T>::for_each([&]<class F>(const F& field) {
      if constexpr (holds_handle<FieldType<T, F>> && F::role == Role::ordinary) {
        detail::replace_by_chunks(field.of(value), replace);
      } else if constexpr (F::role != Role::ignore) {
        detail::for_each_handle(field.of(value), false, replace);
      }
    });
  } else if constexpr (shape_of<T> == Shape::map) {
    detail::for_each_in_order(
        value, [&](auto& entry) { detail::replace_by_chunks(entry.second, replace); });
  } else {
    const auto look_in = [&](auto& part) { return detail::replace_by_chunks(part, replace), true; };
    detail::all_parts(look_in, value);
  }
}

}  // namespace pleach::detail
