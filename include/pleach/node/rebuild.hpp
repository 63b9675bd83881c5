// Nodes never change: an edit makes the node that differs.
#pragma once

#include <pleach/node/factory.hpp>
#include <pleach/node/match.hpp>
#include <pleach/node/views.hpp>

namespace pleach {
namespace detail {

template <class... Ts>
Ref<Ts...> handle_to(std::tuple<Ts*...>);

// A pointer to an inherited member names the base, which may be no node type, or that of several.
template <class Owner, class... Ts>
auto owners(const Ref<Ts...>&) -> decltype(detail::handle_to(
    std::tuple_cat(std::conditional_t<derives<Ts, Owner>, std::tuple<Ts*>, std::tuple<>>{}...)));
template <class Owner>
Ref<Owner> owners(const Ref<>&);

// Narrows `ref` to the handle type that `fn` takes.
template <class Fn>
Ref<> call_with_handle(Fn& fn, const Ref<>& ref) {
  if constexpr (is_ref<Parameter<Fn>> && !std::is_same_v<Parameter<Fn>, Ref<>>) {
    return fn(pleach::cast<Parameter<Fn>>(ref));
  } else {
    return fn(ref);
  }
}

}  // namespace detail

/// The node like `ref` with each child replaced by `fn(child)`, called in the order of `children`;
/// `fn` takes and returns any handle type. If no child changes, it is `ref` itself. Throws `Error`
/// if `fn` cannot take a child, or, naming the field, if a result does not fit there.
template <class... Ts, class Fn>
Ref<Ts...> map_children(const Ref<Ts...>& ref, Fn&& fn) {
  using detail::Access;
  const detail::Node& node = detail::node_of(ref);
  std::vector<detail::Node*> children;
  node.append_children(children);
  std::vector<Ref<>> replaced;
  for (detail::Node*& child : children) {
    const auto old = Access::share<Ref<>>(child);
    if (Ref<> result = detail::call_with_handle(fn, old); result != old) {
      child = Access::node(replaced.emplace_back(std::move(result)));
    }
  }
  if (replaced.empty()) {
    return ref;
  }
  Ref<> rebuilt = detail::edited(node, {children.data()});
  return Access::adopt<Ref<Ts...>>(Access::leak(rebuilt));
}

/// The node like `ref` with one member set to `value`; it keeps any `Identity`. The result is a
/// handle to those of `ref`'s types that have the member, or to `T` for a `Ref<>`. Costs a copy of
/// the node's own fields. Throws `Error` if the node is of another type, and as `make` does.
template <class... Ts, class Member, class T>
auto with(const Ref<Ts...>& ref, Member T::*member, std::type_identity_t<Member> value) {
  using Result = decltype(detail::owners<T>(ref));
  constexpr bool owned = !std::is_same_v<Result, Ref<>>;
  static_assert(owned,
                "pleach: with names a member that none of the handle's types has; pass a member "
                "of one of them, as in &Add::lhs");
  if constexpr (owned) {
    return pleach::match(pleach::cast<Result>(ref), [&](auto copy) -> Result {
      copy.*member = std::move(value);
      return ref.factory().make(std::move(copy));
    });
  } else {
    return ref;
  }
}

}  // namespace pleach
