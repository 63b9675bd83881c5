// What a value holds as its store sees it: handles, and each collection whole.
#pragma once

#include <pleach/node/detail/derive/handles.hpp>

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

}  // namespace pleach::detail
