// Finds the handles in a value.
#pragma once

#include <pleach/node/ref.hpp>

namespace pleach::detail {

// Refuses to go on with a part of what an optional holds, which would lose the rest.
template <class Optional>
void require_whole(const Optional& optional, std::string_view action) {
  if (optional && detail::holds_derived(optional)) {
    const auto& held = *optional;
    throw Error{"a " + short_name(typeid(held)) + " cannot be " + std::string{action} +
                " through a pointer to its base; hold a std::variant of the derived types, or make "
                "them node types"};
  }
}

// Calls `visit(part, role)` on each direct part of `value`, in visiting order; keys are not parts.
// If `value` is not const the parts can be assigned to, and what is shared with others is copied
// first.
template <class T, class Visit>
void for_each_part(T& value, Visit&& visit) {
  using Plain = std::remove_const_t<T>;
  constexpr Shape shape = shape_of<Plain>;
  constexpr std::integral_constant<Role, Role::ordinary> ordinary;
  if constexpr (shape == Shape::optional) {
    if (!value) {
      return;
    }
    if constexpr (!std::is_const_v<T> && requires { typename T::element_type; }) {
      detail::require_whole(value, "copied");
      auto copy = std::make_shared<std::remove_const_t<typename T::element_type>>(*value);
      visit(*copy, ordinary);
      value = std::move(copy);
    } else {
      visit(*value, ordinary);
    }
  } else if constexpr (shape == Shape::variant) {
    detail::with_held(value, [&](auto, auto& held) { visit(held, ordinary); });
  } else if constexpr (shape == Shape::tuple) {
    detail::for_each_element(value, [&](auto, auto& part) { visit(part, ordinary); });
  } else if constexpr (shape == Shape::sequence) {
    for (auto& element : value) {
      visit(element, ordinary);
    }
  } else if constexpr (shape == Shape::map) {
    detail::for_each_in_order(value, [&](auto& entry) { visit(entry.second, ordinary); });
  } else {
    Fields<Plain>::for_each([&]<class F>(const F& field) {
      auto&& part = field.of(value);
      visit(part, std::integral_constant<Role, F::role>{});
    });
  }
}

// Calls `visit` on each handle in `value`, as `for_each_part` would reach it.
template <class T, class Visit>
void for_each_handle(T& value, bool ignored_too, Visit& visit) {
  if constexpr (shape_of<std::remove_const_t<T>> == Shape::handle) {
    visit(value);
  } else if constexpr (shape_of<std::remove_const_t<T>> == Shape::record) {
    // The common case, spelled out so that a field without handles compiles to nothing.
    Fields<std::remove_const_t<T>>::for_each([&]<class F>(const F& field) {
      if constexpr (holds_handle<FieldType<std::remove_const_t<T>, F>>) {
        if (F::role != Role::ignore || ignored_too) {
          detail::for_each_handle(field.of(value), ignored_too, visit);
        }
      }
    });
  } else if constexpr (holds_handle<std::remove_const_t<T>>) {
    detail::for_each_part(
        value, [&](auto& part, Role) { detail::for_each_handle(part, ignored_too, visit); });
  }
}

}  // namespace pleach::detail
