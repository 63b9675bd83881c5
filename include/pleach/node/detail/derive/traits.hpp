// What the roles in a type add up to.
#pragma once

#include <pleach/node/detail/derive/roles.hpp>

namespace pleach::detail {

template <Role R, class T>
constexpr bool lists_role() {
  if constexpr (shape_of<T> == Shape::record) {
    return detail::count_role<R>(fields<T>) != 0;
  } else {
    return false;
  }
}

template <class T>
constexpr bool opens_scope() {
  if constexpr (shape_of<T> == Shape::record) {
    return hana::unpack(fields<T>, [](const auto&... field) {
      return ((field.opens != 0 || field.role == Role::bind) || ...);
    });
  } else {
    return false;
  }
}

template <class Types>
struct Census;
template <class... Ts>
struct Census<List<Ts...>> {
  template <Role R>
  static constexpr bool role = (lists_role<R, Ts>() || ...);
  static constexpr bool scope = (opens_scope<Ts>() || ...);
  static constexpr bool identity = is_among<Identity, Ts...>;
  static constexpr bool inexact =
      role<Role::ignore> || role<Role::bind> || role<Role::def> || role<Role::compare_as>;
};

template <class T, Role R>
inline constexpr bool holds_role = Census<Within<T>>::template role<R>;

// Whether structure sees in a `T` just what `Hash` and `Equal` do.
template <class T>
inline constexpr bool is_literal =
    shape_of<T> == Shape::set || !(holds_handle<T> || Census<Within<T>>::identity ||
                                   Census<Within<T>>::inexact || Census<Within<T>>::scope);

template <class T, class... Fs>
constexpr std::uint64_t find_traits(const hana::tuple<Fs...>&) {
  const bool identities =
      ((Fs::role != Role::variable && Census<Within<FieldType<T, Fs>>>::identity) || ...);
  return (is_variable_type<T>() ? trait::variables : 0) | (identities ? trait::identities : 0) |
         (Census<Within<T>>::scope ? trait::scopes : 0) |
         (Census<Within<T>>::inexact || identities ? trait::inexact : 0);
}
template <class T>
inline constexpr std::uint64_t own_traits = detail::find_traits<T>(fields<T>);

template <class T>
constexpr bool lists_def_among_children() {
  return lists_role<Role::def, T>() && hana::unpack(fields<T>, []<class... Fs>(const Fs&...) {
           return ((Fs::role != Role::def && Fs::role != Role::ignore &&
                    holds_handle<FieldType<T, Fs>>) ||
                   ...);
         });
}

// Calls `visit` on the descriptor of a variable's name, if `T` has one.
template <class T, class Visit>
constexpr void with_name_field(Visit&& visit) {
  if constexpr (is_variable_type<T>()) {
    Fields<T>::for_each([&]<class F>(const F& field) {
      if constexpr (F::role == Role::variable) {
        visit(field);
      }
    });
  }
}

template <class T>
constexpr Naming naming_of() {
  Naming naming = Naming::none;
  with_name_field<T>([&]<class F>(const F&) {
    using Name = FieldType<T, F>;
    naming = std::is_integral_v<Name>         ? Naming::integer
             : std::is_same_v<Name, Identity> ? Naming::identity
                                              : Naming::string;
  });
  return naming;
}

template <class T>
std::string_view name_bytes(const T& value) {
  std::string_view bytes;
  with_name_field<T>([&]<class F>(const F& field) {
    if constexpr (std::is_same_v<FieldType<T, F>, std::string>) {
      bytes = field.of(value);
    } else {
      bytes = {reinterpret_cast<const char*>(&field.of(value)), sizeof(FieldType<T, F>)};
    }
  });
  return bytes;
}

}  // namespace pleach::detail
