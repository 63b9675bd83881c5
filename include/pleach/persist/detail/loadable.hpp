// The table of node types that `load` knows.
#pragma once

#include <pleach/persist/detail/decoder.hpp>
#include <pleach/persist/linkage.hpp>

#include <span>

namespace pleach::detail {

struct Loadable {
  Schema (*schema)();
  Ref<> (*read)(Factory&, Decoder&);
};

Ref<> load(Factory& nodes, std::string_view bytes, std::span<const Loadable> known);

template <class T>
struct NamedTypes {
  using Type = List<>;
};
template <class... Ts>
struct NamedTypes<Ref<Ts...>> {
  using Type = List<Ts...>;
};

// The node types in `Pending`, and all that their handles name in turn.
template <class Seen, class Pending>
struct Reachable {
  using Type = Seen;
};
template <class... Seen, class T, class... Rest>
requires is_among<T, Seen...>
struct Reachable<List<Seen...>, List<T, Rest...>> : Reachable<List<Seen...>, List<Rest...>> {
};

template <class... Ts>
auto named_in(List<Ts...>) -> Union<typename NamedTypes<Ts>::Type...>;

template <class... Seen, class T, class... Rest>
requires(!is_among<T, Seen...>) struct Reachable<List<Seen...>, List<T, Rest...>>
    : Reachable<List<Seen..., T>, Union<List<Rest...>, decltype(detail::named_in(Within<T>{}))>> {
};

template <class... Ts>
std::array<Loadable, sizeof...(Ts)> loadables(List<Ts...>) {
  return {Loadable{Schema::of<Ts>, [](Factory& nodes, Decoder& in) -> Ref<> {
                     return nodes.make(in.read<Ts>());
                   }}...};
}

}  // namespace pleach::detail
