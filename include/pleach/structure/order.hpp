#pragma once

#include <pleach/node/ref.hpp>

#include <compare>

namespace pleach {

/// A total order on nodes that depends only on their content, in any factory: by type name, then by
/// fields in the order listed, with variables by name. Ignored fields, and what `compare_as` hides,
/// only break ties, so operands sort alike wherever they were written. Costs the walk to the first
/// difference, passing over shared parts. Throws `Error` on a null handle.
PLEACH_DETAIL_DECLARE std::weak_ordering content_order(const Ref<>& a, const Ref<>& b);

/// `content_order` as a less-than, for `std::sort` and ordered maps.
struct ContentLess {
  /// Whether `a` sorts before `b`.
  PLEACH_DETAIL_DECLARE bool operator()(const Ref<>& a, const Ref<>& b) const;
};

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/structure/detail/compiled/order.hpp>
#endif
