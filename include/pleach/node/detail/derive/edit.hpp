// The changes that can be made to a copy of a node without knowing its type.
#pragma once

#include <pleach/node/detail/derive/handles.hpp>
#include <pleach/node/detail/derive/traits.hpp>

#include <cstring>

namespace pleach::detail {

struct Edit {
  Node* const* children;                   // one for each that the node has
  bool strip = false;                      // whether to value-initialise ignored fields
  std::optional<std::string_view> name{};  // the bytes of a variable's new name
};

[[noreturn]] inline void throw_fixed(const std::type_info& type) {
  throw Error{"cannot rebuild a node that holds a " + short_name(type) +
              "; give that type a default constructor, a copy constructor and an assignment"};
}

template <class T>
void clear_ignored(T& value) {
  if constexpr (holds_role<std::remove_const_t<T>, Role::ignore> &&
                shape_of<std::remove_const_t<T>> != Shape::set) {
    detail::for_each_part(value, []<class Part>(Part& part, auto role) {
      if constexpr (role() != Role::ignore) {
        detail::clear_ignored(part);
      } else if constexpr (std::is_default_constructible_v<Part> &&
                           std::is_move_assignable_v<Part>) {
        part = Part();
      } else {
        throw_fixed(typeid(Part));
      }
    });
  }
}

template <class T>
void apply_edit(T& value, const Edit& edit) {
  if (edit.strip) {
    detail::clear_ignored(value);
  }
  if (edit.name) {
    with_name_field<T>([&]<class F>(const F& field) {
      if constexpr (std::is_const_v<Declared<T, F>>) {
        throw_fixed(typeid(T));
      } else if constexpr (std::is_same_v<Declared<T, F>, std::string>) {
        field.of(value) = *edit.name;
      } else {
        std::memcpy(static_cast<void*>(&field.of(value)), edit.name->data(),
                    sizeof(Declared<T, F>));
      }
    });
  }
}

}  // namespace pleach::detail
