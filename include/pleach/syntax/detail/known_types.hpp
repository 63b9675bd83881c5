// What `load_text` knows of types beyond their forms.
#pragma once

#include <pleach/node/detail/bytes/loadable.hpp>

#include <boost/mp11/algorithm.hpp>

namespace pleach::detail::syntax {

// A form cannot say this, since it may be made while the node types are incomplete.
struct HandleType {
  const std::type_info* type;
  std::span<const std::type_info* const> takes;  // empty for any node
};

struct KnownTypes {
  std::span<const Loadable> nodes;
  std::span<const HandleType> handles;  // The first is the root's.
};

template <class... Ts>
inline constexpr std::array<const std::type_info*, sizeof...(Ts)> type_infos{&typeid(Ts)...};

template <class... Ts>
constexpr HandleType handle_type(const Ref<Ts...>*) {
  return {&typeid(Ref<Ts...>), type_infos<Ts...>};
}

template <class... Rs>
constexpr std::array<HandleType, sizeof...(Rs)> each_handle_type(List<Rs...>) {
  return {syntax::handle_type(static_cast<const Rs*>(nullptr))...};
}

template <class T>
using IsRef = std::bool_constant<is_ref<T>>;

// `Root`, and those within these node types.
template <class Root, class... Ts>
constexpr auto handle_types(List<Ts...>) {
  return syntax::each_handle_type(Union<List<Root>, mp11::mp_copy_if<Within<Ts>, IsRef>...>{});
}

}  // namespace pleach::detail::syntax
