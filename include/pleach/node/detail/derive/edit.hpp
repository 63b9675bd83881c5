// The changes that can be made to a copy of a node without knowing its type.
#pragma once

#include <pleach/node/detail/derive/handles.hpp>
#include <pleach/node/detail/derive/traits.hpp>

#include <cstring>

namespace pleach::detail {

// Whether a handle of some type can hold the node.
using Accepts = bool (*)(const Node&);

struct Edit {
  Node* const* children;              // one for each that the node has
  bool strip = false;                 // whether to value-initialise ignored fields
  const std::string* name = nullptr;  // the bytes of a variable's new name
  bool by_chunks = false;     // whether a large collection is one child, as in an outline by chunks
  Accepts* places = nullptr;  // If set, any child is taken, and this gets what each place is for.
};

// The node that `edit` makes of this one. Throws if its factory has ended.
inline Ref<> edited(const Node& node, const Edit& edit) {
  handle_of(node).factory();
  return Access::adopt<Ref<>>(node.type().rebuild(node, edit));
}

PLEACH_DETAIL_DECLARE [[noreturn]] void throw_fixed(const std::type_info& type);
PLEACH_DETAIL_DECLARE [[noreturn]] void throw_misfit(const Node& parent, std::size_t index,
                                                     const Node& child,
                                                     const std::string& accepted);
// For a child that is null, or not of `store`.
PLEACH_DETAIL_DECLARE [[noreturn]] void throw_bad_child(AnyValue parent, const Store& store);

struct ReplaceChild {
  const Node& parent;
  Node* const* children;
  std::size_t index = 0;
  bool is_flat = true;  // If not, the index says nothing of the place.
  Accepts* places = nullptr;

  template <class R>
  void operator()(R& slot) {
    Node* const child = children[index];
    if (places != nullptr) {
      places[index] = HandleTraits<R>::accepts;
    } else if (child != nullptr && !HandleTraits<R>::accepts(*child)) {
      throw_misfit(parent, is_flat ? index : SIZE_MAX, *child, HandleTraits<R>::accepted());
    }
    slot = Access::share<R>(child);
    ++index;
  }
};

// It is defined in collections/detail/held.hpp.
template <class T>
void replace_by_chunks(T& value, ReplaceChild& replace);

template <class T>
void reset(T& field) {
  if constexpr (std::is_default_constructible_v<T> && std::is_move_assignable_v<T>) {
    field = T();
  } else {
    throw_fixed(typeid(T));
  }
}

// Keys are left as they are.
template <class T>
void clear_ignored([[maybe_unused]] T& value) {
  using Plain = std::remove_const_t<T>;
  if constexpr (!holds_role<Plain, Role::ignore> || shape_of<Plain> == Shape::set) {
    return;
  } else if constexpr (shape_of<Plain> == Shape::record) {
    Fields<Plain>::for_each([&]<class F>(const F& field) {
      auto&& part = field.of(value);
      if constexpr (F::role == Role::ignore) {
        detail::reset(part);
      } else {
        detail::clear_ignored(part);
      }
    });
  } else if constexpr (shape_of<Plain> == Shape::map) {
    const auto clear = [](auto& entry) { return detail::clear_ignored(entry.second), true; };
    detail::all_parts(clear, value);
  } else {
    const auto clear = [](auto& part) { return detail::clear_ignored(part), true; };
    detail::all_parts(clear, value);
  }
}

template <class T>
void apply_edit(const Node& node, [[maybe_unused]] T& copy, const Edit& edit) {
  if constexpr (holds_handle<T>) {
    ReplaceChild replace{.parent = node, .children = edit.children, .places = edit.places};
    if constexpr (holds_collection<T>) {
      edit.by_chunks ? detail::replace_by_chunks(copy, replace)
                     : detail::for_each_handle(copy, false, replace);
    } else {
      detail::for_each_handle(copy, false, replace);
    }
  }
  if constexpr (holds_role<T, Role::ignore>) {
    edit.strip ? detail::clear_ignored(copy) : void();
  }
  if constexpr (name_field_of<T> >= 0) {
    if (edit.name != nullptr) {
      auto&& name = detail::part_at<name_field_of<T>>(copy);
      using Name = std::remove_reference_t<decltype(name)>;
      if constexpr (std::is_const_v<Name>) {
        throw_fixed(typeid(T));
      } else if constexpr (std::is_same_v<Name, std::string>) {
        name = *edit.name;
      } else {
        std::memcpy(static_cast<void*>(&name), edit.name->data(), sizeof name);
      }
    }
  }
}

}  // namespace pleach::detail

#if !defined(PLEACH_COMPILED)
#include <pleach/node/detail/compiled/edit.hpp>
#endif
