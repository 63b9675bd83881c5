// Compile-time checks of what only a node needs: that its roles make sense, and that it can be
// rebuilt. They run at the first `make<T>`, when the types that `T` refers to are complete.
#pragma once

#include <pleach/node/identity.hpp>
#include <pleach/node/ref.hpp>
#include <pleach/reflect/detail/check.hpp>

namespace pleach::detail {

enum class Misuse {
  none,
  undescribed,
  uncopyable,
  fixed_handle,
  hidden_handle,
  variable_name,
  not_a_variable,
  def_after_bind,
  bad_view
};

template <Role R, class... Fs>
constexpr int count_role(const hana::tuple<Fs...>&) {
  return (static_cast<int>(Fs::role == R) + ... + 0);
}

template <class T>
constexpr bool is_variable_type() {
  if constexpr (Reflected<T>) {
    return detail::count_role<Role::variable>(fields<T>) != 0;
  } else {
    return false;
  }
}

// True of any other type, and of a handle that can hold nothing but variables.
template <class T>
inline constexpr bool only_variables = true;
template <class... Ts>
inline constexpr bool only_variables<Ref<Ts...>> = sizeof...(Ts) != 0 &&
                                                   (is_variable_type<Ts>() && ...);
template <class... Ts>
inline constexpr bool only_variables<List<Ts...>> = (only_variables<Ts> && ...);

template <class Type, class F>
constexpr bool has_usable_view() {
  if constexpr (std::is_invocable_v<const decltype(F::view)&, const Type&>) {
    using Seen = std::remove_cvref_t<std::invoke_result_t<const decltype(F::view)&, const Type&>>;
    return is_supported<Seen> && !holds_handle<Seen>;
  } else {
    return false;
  }
}

template <class T, class F>
constexpr Misuse field_misuse() {
  using Type = FieldType<T, F>;
  using Reached = decltype(std::declval<F>().of(std::declval<T&>()));
  if constexpr (holds_handle<Type> && !std::is_same_v<Reached, Type&>) {
    return Misuse::fixed_handle;
  } else if constexpr (F::role == Role::variable) {
    const bool named = (std::is_integral_v<Type> && !std::is_same_v<Type, bool>) ||
                       is_among<Type, std::string, Identity>;
    return named && count_role<Role::variable>(fields<T>) == 1 ? Misuse::none
                                                               : Misuse::variable_name;
  } else if constexpr ((bit_of(F::role) & binding_roles) != 0) {
    return holds_handle<Type> && only_variables<Within<Type>> ? Misuse::none
                                                              : Misuse::not_a_variable;
  } else if constexpr (F::role == Role::compare_as) {
    return has_usable_view<Type, F>() ? Misuse::none : Misuse::bad_view;
  } else {
    return Misuse::none;
  }
}

template <class T>
constexpr Misuse record_misuse() {
  Misuse found = Misuse::none;
  int depth = 0;
  bool bound = false;
  Fields<T>::for_each([&]<class F>(const F& field) {
    depth += field.opens;
    if (found == Misuse::none) {
      const bool escapes = (bit_of(F::role) & escaping_roles) != 0;
      found = depth == 0 && bound && escapes ? Misuse::def_after_bind : field_misuse<T, F>();
    }
    bound = bound || (depth == 0 && F::role == Role::bind);
    depth -= field.closes;
  });
  return found;
}

template <class T>
constexpr Misuse own_misuse();
template <class... Ts>
constexpr bool all_well_used(List<Ts...>) {
  return ((own_misuse<Ts>() == Misuse::none) && ...);
}

template <class T>
constexpr Misuse own_misuse() {
  if constexpr (shape_of<T> == Shape::record) {
    return holds_handle<T> && !std::is_copy_constructible_v<T> ? Misuse::uncopyable
                                                               : record_misuse<T>();
  } else if constexpr (shape_of<T> == Shape::leaf && !HasLeafTraits<T> && requires {
                         typename T::allocator_type;
                         typename T::value_type;
                       }) {
    // A container that Pleach does not look into, such as a std::list.
    return holds_handle<typename T::value_type> ? Misuse::hidden_handle : Misuse::none;
  } else {
    return Misuse::none;
  }
}

// Instantiating this fails, and the trace names the type at fault.
template <class T, Misuse M>
struct Misused {
  static_assert(M != Misuse::undescribed,
                "pleach: this type has no descriptors; write PLEACH_FIELDS(T, members...) after "
                "the struct, in its namespace");
  static_assert(M != Misuse::uncopyable,
                "pleach: a struct that holds a Ref cannot be copied, so the node could not be "
                "rebuilt; hold the move-only member in a std::shared_ptr<const T>");
  static_assert(M != Misuse::fixed_handle,
                "pleach: a field that holds a Ref cannot be assigned, so the node could not be "
                "rebuilt; make it a plain member without const (nodes are immutable anyway)");
  static_assert(M != Misuse::hidden_handle,
                "pleach: a leaf in a node holds a Ref, which traversals would miss; use a "
                "std::vector, or a struct described with PLEACH_FIELDS");
  static_assert(M != Misuse::variable_name,
                "pleach: a variable has one name; list a single std::string, integer or "
                "pleach::Identity as variable(member)");
  static_assert(
      M != Misuse::not_a_variable,
      "pleach: bind, def or declare on something that is not a variable; give the field a "
      "type such as Ref<Var> or std::vector<Ref<Var>>, where Var lists variable(name)");
  static_assert(
      M != Misuse::def_after_bind,
      "pleach: a def or declare listed after an ungrouped bind would end with that bind's "
      "scope; list it first, or put the bind and its body in scope(...)");
  static_assert(M != Misuse::bad_view,
                "pleach: compare_as(member, fn) needs a function that takes the member and "
                "returns a supported value that holds no Ref");
};

template <class T>
constexpr bool is_node_type() {
  if constexpr (shape_of<T> != Shape::record) {
    return false;
  } else if constexpr (!is_supported<T>) {
    return false;
  } else {
    return detail::all_well_used(Within<T>{});
  }
}

template <class T, class... Rest>
auto first_misused(List<T, Rest...>) {
  if constexpr (own_misuse<T>() != Misuse::none) {
    return std::type_identity<Misused<T, own_misuse<T>()>>{};
  } else {
    return detail::first_misused(List<Rest...>{});
  }
}

template <class T>
auto why_not_a_node() {
  if constexpr (shape_of<T> != Shape::record) {
    return std::type_identity<Misused<T, Misuse::undescribed>>{};
  } else if constexpr (!is_supported<T>) {
    return std::type_identity<Reject<T>>{};
  } else {
    return detail::first_misused(Within<T>{});
  }
}
template <class T>
using RejectNode = typename decltype(detail::why_not_a_node<T>())::type;

}  // namespace pleach::detail
