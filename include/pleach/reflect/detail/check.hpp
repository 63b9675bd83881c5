// Compile-time checks of field types and descriptor lists. Looking for a problem never fails; the
// entry point that asked reports the first one and compiles nothing more, which keeps the
// compiler's output to one message and a short trace.
#pragma once

#include <pleach/reflect/detail/leaf_operations.hpp>
#include <pleach/reflect/detail/shape.hpp>

namespace pleach::detail {

enum class Flaw { none, listed_twice, left_out, borrowed, opaque, partial_equality, handle_in_key };

template <class Member, class T>
struct OwnerOf {
  using Type = T;
};
template <class M, class C, class T>
struct OwnerOf<M C::*, T> {
  using Type = C;
};

// How many of the descriptors of `T` name a member declared in `Owner` itself.
template <class Owner, class T, class... Fs>
constexpr std::size_t count_listed(const hana::tuple<Fs...>&) {
  return (std::is_same_v<typename OwnerOf<decltype(Fs::member), T>::Type, Owner> + ... + 0U);
}

template <class Owner, class T>
constexpr bool lists_every_member();

// An aggregate's members are counted by how many initialisers it takes. Its bases come first, and
// take one only when their own members are listed too.
struct AnyMember {
  // As `const&&` it never ties with a constructor template that takes a reference.
  template <class U>
  [[noreturn]] operator U() const&& {
    std::terminate();
  }
};
template <class Derived, class T>
struct ListedBase {
  template <class U>
  requires(std::is_base_of_v<U, Derived> && !std::is_same_v<U, Derived> &&
           lists_every_member<U, T>()) [[noreturn]]
  operator U() const {
    std::terminate();
  }
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wconversion"
template <class Owner, class T, std::size_t... Base, std::size_t... Member>
constexpr bool takes(std::index_sequence<Base...>, std::index_sequence<Member...>) {
  return requires {
    Owner{(void(Base), ListedBase<Owner, T>{})..., (void(Member), AnyMember{})...};
  };
}
#pragma GCC diagnostic pop

template <class Owner, class T, std::size_t Bases = 0>
constexpr bool takes_exactly_listed() {
  constexpr std::size_t listed = detail::count_listed<Owner, T>(fields<T>);
  constexpr std::make_index_sequence<Bases> bases;
  if constexpr (detail::takes<Owner, T>(bases, std::make_index_sequence<listed>{}) &&
                !detail::takes<Owner, T>(bases, std::make_index_sequence<listed + 1>{})) {
    return true;
  } else if constexpr (Bases < 8) {
    return takes_exactly_listed<Owner, T, Bases + 1>();
  } else {
    return false;
  }
}

template <class T, class First, class... Fs>
constexpr bool lists_more_than_a_base(const hana::tuple<First, Fs...>&) {
  using Base = typename OwnerOf<decltype(First::member), T>::Type;
  return std::is_same_v<Base, T> || detail::count_listed<Base, T>(fields<T>) <= sizeof...(Fs) ||
         WholeBaseOf<Base, T>;
}

// A class with constructors cannot be counted, and is taken at its word. But Hana's macros are
// inherited, and speak only for the base.
template <class Owner, class T>
constexpr bool lists_every_member() {
  if constexpr (std::is_aggregate_v<Owner>) {
    return takes_exactly_listed<Owner, T>();
  } else if constexpr (!Described<T> &&
                       requires { detail::lists_more_than_a_base<T>(fields<T>); }) {
    return detail::lists_more_than_a_base<T>(fields<T>);
  } else {
    return true;
  }
}

// An empty key repeats nothing.
template <class Key, std::size_t N>
constexpr bool has_repeat(const std::array<Key, N>& keys) {
  const Key* const end = keys.data() + N;
  for (const Key* key = keys.data(); key != end; ++key) {
    for (const Key* later = key + 1; later != end; ++later) {
      if (*key == *later && *key != Key{}) {
        return true;
      }
    }
  }
  return false;
}

// Null for a member of another type, or an accessor.
template <class Pointer, class Member>
constexpr Pointer as_pointer(Member member) {
  if constexpr (std::is_convertible_v<Member, Pointer>) {
    return member;
  } else {
    return nullptr;
  }
}

// A constant of its own, since compilers bound the steps that one may take.
template <class T, class Pointer>
inline constexpr bool repeats_a_pointer = hana::unpack(fields<T>, [](const auto&... field) {
  return detail::has_repeat(
      std::array<Pointer, sizeof...(field)>{detail::as_pointer<Pointer>(field.member)...});
});

template <class T, class... Members>
constexpr bool lists_a_member_twice(List<Members...>) {
  return (repeats_a_pointer<T, const Members T::*> || ...) ||
         hana::unpack(fields<T>, [](const auto&... field) {
           return detail::has_repeat(std::array<std::string_view, sizeof...(field)>{field.name...});
         });
}

template <class... Ts>
constexpr bool has_array(List<Ts...>) {
  return (std::is_array_v<Ts> || ...);
}

template <class T>
constexpr Flaw listing_flaw() {
  if constexpr (shape_of<T> != Shape::record) {
    return Flaw::none;
  } else if constexpr (detail::lists_a_member_twice<T>(find_parts<T>())) {
    return Flaw::listed_twice;
  } else if constexpr (detail::has_array(find_parts<T>())) {
    return Flaw::borrowed;  // Its elements would be counted as members.
  } else {
    return lists_every_member<T, T>() ? Flaw::none : Flaw::left_out;
  }
}

template <class T>
constexpr Flaw own_flaw() {
  if constexpr (shape_of<T> == Shape::borrowed) {
    return Flaw::borrowed;
  } else if constexpr (shape_of<T> == Shape::leaf) {
    if (!LeafWithEquality<T> && SeemsComparable<T> && LacksOwnEquality<T>) {
      return Flaw::partial_equality;
    }
    return LeafWithEquality<T> && LeafWithHash<T> ? Flaw::none : Flaw::opaque;
  } else if constexpr (shape_of<T> == Shape::set || shape_of<T> == Shape::map) {
    return holds_handle<typename T::key_type> ? Flaw::handle_in_key : Flaw::none;
  } else {
    return listing_flaw<T>();
  }
}

// Instantiating this fails, and the trace names the type at fault.
template <class T, Flaw P>
struct Unsupported {
  static_assert(P != Flaw::listed_twice,
                "pleach: a member is listed twice; list each member once in PLEACH_FIELDS");
  static_assert(P != Flaw::left_out,
                "pleach: a member is left out; list every member in PLEACH_FIELDS, as "
                "ignore(member) if structural comparison should not see it");
  static_assert(P != Flaw::borrowed,
                "pleach: unsupported field type: a pointer, view or C array; hold the value "
                "instead, in a std::string, std::vector, std::array, std::shared_ptr<const T> or "
                "pleach::Ref");
  static_assert(P != Flaw::opaque,
                "pleach: unsupported field type: it lacks an equality or a hash; describe it with "
                "PLEACH_FIELDS, give it == and hash_value, or specialise pleach::Leaf");
  static_assert(P != Flaw::partial_equality,
                "pleach: unsupported field type: its == is that of a base or of what it converts "
                "to, and may miss members; give it its own ==, or a pleach::Leaf with equal");
  static_assert(P != Flaw::handle_in_key,
                "pleach: the key of a set or map holds a Ref; use a std::vector of pairs instead");
};

template <class... Ts>
constexpr bool all_supported(List<Ts...>) {
  return ((own_flaw<Ts>() == Flaw::none) && ...);
}
template <class T>
inline constexpr bool is_supported = detail::all_supported(Within<T>{});

template <class T, class... Rest>
auto first_unsupported(List<T, Rest...>) {
  if constexpr (own_flaw<T>() != Flaw::none) {
    return std::type_identity<Unsupported<T, own_flaw<T>()>>{};
  } else {
    return detail::first_unsupported(List<Rest...>{});
  }
}

// `if constexpr (!is_supported<T>) { Reject<T>{}; }` reports why.
template <class T>
using Reject = typename decltype(detail::first_unsupported(Within<T>{}))::type;

}  // namespace pleach::detail
