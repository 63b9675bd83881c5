// The table of node types that `load` and `load_text` know.
#pragma once

#include <pleach/node/detail/bytes/decoder.hpp>

namespace pleach::detail {

struct Loadable {
  const Form* form;
  Ref<> (*read)(Factory&, Decoder&);
};

template <class T>
struct NamedTypes {
  using Type = List<>;
};
template <class... Ts>
struct NamedTypes<Ref<Ts...>> {
  using Type = List<Ts...>;
};

template <class... Ts>
auto named_in(List<Ts...>) -> Union<typename NamedTypes<Ts>::Type...>;
template <class T>
using NamedIn = decltype(detail::named_in(Within<T>{}));

template <class... Ts>
std::array<Loadable, sizeof...(Ts)> loadables(List<Ts...>) {
  return {Loadable{node_type<Ts>().form, [](Factory& nodes, Decoder& in) -> Ref<> {
                     in.factory = &nodes;
                     return nodes.make(in.read<Ts>());
                   }}...};
}

// Those that these types reach through handle types.
template <class... Ts>
using ReachedFrom = typename Closure<NamedIn, Union<NamedIn<Ts>...>>::Type;

template <class... Ts>
auto loadables_in() {
  return detail::loadables(ReachedFrom<Ts...>{});
}

}  // namespace pleach::detail
