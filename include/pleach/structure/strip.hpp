#pragma once

#include <pleach/node/ref.hpp>

namespace pleach {
namespace detail {

PLEACH_DETAIL_DECLARE Ref<> stripped(Node& root);

}  // namespace detail

/// The graph with its ignored fields value-initialised, except in keys, so that two which differ
/// only in those are one node. At first it is linear in the distinct nodes. Each remembers its
/// result until `collect` frees that, so after an edit it costs only the new ones. Throws `Error`
/// on a null handle, for an ignored field that has no default constructor or assignment, or as
/// `make` does.
template <class... Ts>
Ref<Ts...> strip(const Ref<Ts...>& root) {
  Ref<> stripped = detail::stripped(detail::node_of(root));
  return detail::Access::adopt<Ref<Ts...>>(detail::Access::leak(stripped));
}

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/structure/detail/compiled/strip.hpp>
#endif
