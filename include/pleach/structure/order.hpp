#pragma once

#include <pleach/node/detail/derive/pairing.hpp>
#include <pleach/structure/detail/atom.hpp>

#include <compare>

namespace pleach {
namespace detail {

// The sign of the first difference between two graphs, read as trees in visiting order. A pair that
// is met again was equal the first time.
template <class = void>
int compare_graphs(const Node& a, const Node& b, Pairing::Sees sees) {
  // A mismatch of fields waits on the stack for the children listed before it.
  static constexpr int less = -1, greater = 1;
  Stack<ItemPair> pending;
  pending.push({Op::use, &a, &b});
  std::unordered_set<std::pair<const void*, const void*>,
                     boost::hash<std::pair<const void*, const void*>>>
      seen;
  while (!pending.empty()) {
    const ItemPair item = pending.back();
    pending.pop();
    const auto* const x = static_cast<const Node*>(item.a);
    const auto* const y = static_cast<const Node*>(item.b);
    if (item.a == item.b) {
      continue;
    }
    if (item.op == Op::hidden) {
      return *static_cast<const int*>(item.a);
    }
    if (item.op == Op::identity) {
      if (const int order = compare_by_less(*static_cast<const Identity*>(item.a),
                                            *static_cast<const Identity*>(item.b))) {
        return order;
      }
    } else if (x == nullptr || y == nullptr) {
      return x == nullptr ? less : greater;
    } else if (!same_type(*x, *y)) {
      return x->kind->name.compare(y->kind->name);
    } else if (seen.emplace(x, y).second) {
      const auto first = static_cast<std::ptrdiff_t>(pending.size());
      Pairing pairing{pending, sees};
      if (!x->type().pair(x->value(), y->value(), pairing) && pairing.order != 0) {
        pending.push({Op::hidden, pairing.order < 0 ? &less : &greater});
      }
      std::reverse(pending.begin() + first, pending.end());
    }
  }
  return 0;
}

}  // namespace detail

/// A total order on nodes that depends only on their content, in any factory: by type name, then by
/// fields in the order listed, with variables by name. Ignored fields, and what `compare_as` hides,
/// only break ties, so operands sort alike wherever they were written. Costs the walk to the first
/// difference, passing over shared parts. Throws `Error` on a null handle.
template <class = void>
std::weak_ordering content_order(const Ref<>& a, const Ref<>& b) {
  using namespace detail;
  const int order = compare_graphs(node_of(a), node_of(b), Pairing::Sees::names);
  return (order != 0 ? order : compare_graphs(node_of(a), node_of(b), Pairing::Sees::content)) <=>
         0;
}

/// `content_order` as a less-than, for `std::sort` and ordered maps.
struct ContentLess {
  template <class = void>
  bool operator()(const Ref<>& a, const Ref<>& b) const {
    return std::is_lt(content_order(a, b));
  }
};

}  // namespace pleach
