// Field descriptors: the one list per struct from which everything else is derived.
#pragma once

#include <pleach/detail/config.hpp>
#include <pleach/reflect/detail/macro.hpp>

#include <boost/hana/accessors.hpp>
#include <boost/hana/concept/struct.hpp>
#include <boost/hana/flatten.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/pair.hpp>
#include <boost/hana/string.hpp>
#include <boost/hana/tuple.hpp>

#include <string_view>
#include <type_traits>

/// Describes the struct `T`, after it and in its namespace. Each member is listed once, in the
/// order in which it is to be visited: by its bare name, or as `ignore(f)`, `variable(f)`,
/// `bind(f)`, `def(f)`, `declare(f)` or `compare_as(f, fn)`; `scope(entries...)` groups entries. A
/// list holds up to 256 entries, a group counting as two more.
#define PLEACH_FIELDS(T, ...)                                                       \
  [[maybe_unused]] constexpr auto pleach_fields(::std::type_identity<T>) {          \
    using Described [[maybe_unused]] = T;                                           \
    return ::pleach::detail::Entries{PLEACH_DETAIL_ENTRIES(__VA_ARGS__)}.as_list(); \
  }                                                                                 \
  static_assert(true)

/// Gives the name under which the node type `T` is saved and digested, in place of its qualified
/// name. It follows the struct, in its namespace. Templates and anonymous types need one.
#define PLEACH_NAME(T, name)                                                           \
  [[maybe_unused]] constexpr ::std::string_view pleach_name(::std::type_identity<T>) { \
    return name;                                                                       \
  }                                                                                    \
  static_assert(true)

namespace pleach {

/// What a field means to the operations that compare graphs by structure.
enum class Role {
  ordinary,
  ignore,      ///< Kept, but invisible to them. A handle here may be null and is not a child.
  variable,    ///< The node is a variable, identified by its type and this field.
  bind,        ///< Binds its variables until the end of the struct or of its `scope` group.
  def,         ///< Binds its unbound variables until the end of the innermost open scope.
  compare_as,  ///< They see `view(field)` in its place.
  declare,     ///< Binds its variables anew until the end of the innermost open scope.
};

/// The descriptor of one field.
template <Role R, class Member, class View = std::nullptr_t>
struct FieldDescriptor {
  static constexpr Role role = R;  ///< How the field takes part in comparisons and scopes.
  std::string_view name;           ///< As paths and text spell it.
  Member member;   ///< A pointer to the member, or the accessor of an adapted Hana Struct.
  View view{};     ///< The function of `compare_as`.
  int opens = 0;   ///< How many `scope` groups start before this field.
  int closes = 0;  ///< How many end after it.

  /// This field of `object`.
  template <class T>
  constexpr decltype(auto) of(T& object) const {
    if constexpr (std::is_member_object_pointer_v<Member>) {
      return (object.*member);
    } else {
      return member(object);
    }
  }
};

/// A descriptor for `describe`.
template <Role R = Role::ordinary, class Member>
constexpr FieldDescriptor<R, Member> field(std::string_view name, Member member) {
  static_assert(R != Role::compare_as, "pleach: use pleach::compare_as(name, member, function)");
  return {name, member};
}

/// A descriptor for `describe`, of a field that structural operations see as `view(field)`.
template <class Member, class View>
constexpr FieldDescriptor<Role::compare_as, Member, View> compare_as(std::string_view name,
                                                                     Member member, View view) {
  return {name, member, view};
}

namespace detail {

namespace hana = boost::hana;

template <class Entry>
inline constexpr bool is_group = false;
template <class... Fields>
inline constexpr bool is_group<hana::tuple<Fields...>> = true;

template <class Entry>
constexpr auto as_group(const Entry& entry) {
  if constexpr (is_group<Entry>) {
    return entry;
  } else {
    return hana::tuple<Entry>{entry};
  }
}

}  // namespace detail

/// Joins descriptors and groups into a list. A template, which cannot use the macro, returns one
/// from a function that argument-dependent lookup finds:
///
///     template <class T> constexpr auto pleach_fields(std::type_identity<Box<T>>) {
///       return pleach::describe(pleach::field("value", &Box<T>::value));
///     }
template <class... Entries>
constexpr auto describe(const Entries&... entries) {
  if constexpr ((detail::is_group<Entries> || ...)) {
    return boost::hana::flatten(boost::hana::make_tuple(detail::as_group(entries)...));
  } else {
    return boost::hana::tuple<Entries...>{entries...};
  }
}

/// A group for `describe`: the bindings made inside it end with it.
template <class... Entries>
constexpr auto scope(const Entries&... entries) {
  auto group = pleach::describe(entries...);
  constexpr std::size_t size = decltype(boost::hana::length(group))::value;
  if constexpr (size > 0) {
    ++boost::hana::at_c<0>(group).opens;
    ++boost::hana::at_c<size - 1>(group).closes;
  }
  return group;
}

namespace detail {

// The macro writes its lists in braces, which allow a trailing comma.
template <class List>
struct Entries {
  List list;

  template <class... Items>
  constexpr explicit Entries(const Items&... items) : list(pleach::describe(items...)) {}
  constexpr List as_list() const { return list; }
  constexpr List as_scope() const { return pleach::scope(list); }
};
template <class... Items>
Entries(const Items&... items) -> Entries<decltype(pleach::describe(items...))>;

template <class T>
concept Described = requires {
  pleach_fields(std::type_identity<T>{});
};

// Hana wraps a pointer to member in an accessor's type. Unwrapping it shows whose member it is.
template <class Accessor>
constexpr auto unwrap_accessor(Accessor accessor) {
  return accessor;
}
template <template <class P, P> class Accessor, class Pointer, Pointer Member>
constexpr auto unwrap_accessor(Accessor<Pointer, Member>) {
  return Member;
}

template <class T>
constexpr auto find_fields() {
  if constexpr (Described<T>) {
    return pleach_fields(std::type_identity<T>{});
  } else {
    return hana::unpack(hana::accessors<T>(), [](auto... member) {
      return pleach::describe(pleach::field(hana::to<const char*>(hana::first(member)),
                                            detail::unwrap_accessor(hana::second(member)))...);
    });
  }
}

}  // namespace detail

/// A struct with descriptors: from `PLEACH_FIELDS`, a `pleach_fields` function, or Hana's macros.
template <class T>
concept Reflected = detail::Described<T> || boost::hana::Struct<T>::value;

/// The descriptors of `T`: a flat `hana::tuple` of `FieldDescriptor`s, in the order listed.
template <Reflected T>
inline constexpr auto fields = detail::find_fields<T>();

}  // namespace pleach
