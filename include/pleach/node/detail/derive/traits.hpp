// What the roles in a type add up to.
#pragma once

#include <pleach/node/detail/derive/roles.hpp>

namespace pleach::detail {

inline constexpr unsigned inexact_bits =
    bit_of(Role::ignore) | binding_roles | bit_of(Role::compare_as);

template <class T, std::size_t... I>
constexpr unsigned listed_bits(std::index_sequence<I...>) {
  if constexpr (shape_of<T> == Shape::record) {
    return (bit_of(field_at<T, I>.role) | ... | 0U) |
           (((field_at<T, I>.opens != 0 || field_at<T, I>.role == Role::bind) || ...) ? scope_bit
                                                                                      : 0);
  } else {
    return std::is_same_v<T, Identity> ? identity_bit : 0;
  }
}

template <class... Ts>
constexpr unsigned take_census(List<Ts...>) {
  return (detail::listed_bits<Ts>(PartIndices<Ts>{}) | ...);
}

// A bit for each thing that is anywhere in a `T`.
template <class T>
inline constexpr unsigned census = detail::take_census(Within<T>{});

template <class T, Role R>
inline constexpr bool holds_role = (census<T> & bit_of(R)) != 0;

// Whether structure sees in a `T` just what `Hash` and `Equal` do.
template <class T>
inline constexpr bool is_literal = shape_of<T> == Shape::set ||
                                   (!holds_handle<T> &&
                                    (census<T> & (inexact_bits | scope_bit | identity_bit)) == 0);

// A collection of which each chunk means what its elements do. Structure sees a map's key otherwise
// than the first of a pair, unless that is literal.
template <class T>
concept Divisible = Chunked<T> && holds_handle<T> &&
    (shape_of<T> == Shape::sequence || is_literal<typename T::key_type>);

template <class T, class... Fs>
constexpr std::uint64_t find_traits(const hana::tuple<Fs...>&) {
  const bool identities =
      ((Fs::role != Role::variable && (census<FieldType<T, Fs>> & identity_bit) != 0) || ...);
  return (is_variable_type<T>() ? trait::variables : 0) | (identities ? trait::identities : 0) |
         ((census<T> & (scope_bit | bit_of(Role::declare))) != 0 ? trait::scopes : 0) |
         ((census<T> & inexact_bits) != 0 || identities ? trait::inexact : 0);
}
template <class T>
inline constexpr std::uint64_t own_traits = detail::find_traits<T>(fields<T>);

// It opens a scope that ends with the struct. A bind inside a group needs none of its own, as the
// group's ends at the same place.
template <class T, std::size_t... I>
constexpr std::size_t find_ungrouped_bind(std::index_sequence<I...>) {
  struct Marks {
    Role role;
    int opens, closes;
  };
  std::size_t index = 0;
  int depth = 0;
  for (const Marks field :
       {Marks{field_at<T, I>.role, field_at<T, I>.opens, field_at<T, I>.closes}...}) {
    if (field.role == Role::bind && depth + field.opens == 0) {
      break;
    }
    depth += field.opens - field.closes;
    ++index;
  }
  return index;
}
template <class T>
inline constexpr std::size_t first_ungrouped_bind =
    detail::find_ungrouped_bind<T>(PartIndices<T>{});

template <class... Fs>
constexpr int find_name_field(const hana::tuple<Fs...>&) {
  int index = 0;
  return ((Fs::role == Role::variable || (++index, false)) || ...) ? index : -1;
}
template <class T>
inline constexpr int name_field_of = detail::find_name_field(fields<T>);

}  // namespace pleach::detail
