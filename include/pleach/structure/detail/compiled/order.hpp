#pragma once

#include <pleach/structure/detail/atom.hpp>
#include <pleach/structure/detail/pairing.hpp>
#include <pleach/structure/order.hpp>

namespace pleach {
namespace detail {

// The sign of the first difference between two graphs, read as trees in visiting order. A pair that
// is met again was equal the first time.
PLEACH_DETAIL_DECLARE int compare_graphs(const Node& a, const Node& b, Pairing<>::Sees sees);
PLEACH_DETAIL_DEFINE int compare_graphs(const Node& a, const Node& b, Pairing<>::Sees sees) {
  // A mismatch of fields waits on the stack for the children listed before it.
  static constexpr int less = -1, greater = 1;
  std::vector<ItemPair> pending;
  pending.push_back({Op::use, &a, &b});
  std::unordered_set<std::pair<const void*, const void*>,
                     boost::hash<std::pair<const void*, const void*>>>
      seen;
  while (!pending.empty()) {
    const ItemPair item = pending.back();
    pending.pop_back();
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
      Pairing<> pairing{pending, sees};
      if (!pairing(*x, *y) && pairing.order != 0) {
        pending.push_back({Op::hidden, pairing.order < 0 ? &less : &greater});
      }
      std::reverse(pending.begin() + first, pending.end());
    }
  }
  return 0;
}

}  // namespace detail

PLEACH_DETAIL_DEFINE std::weak_ordering content_order(const Ref<>& a, const Ref<>& b) {
  using namespace detail;
  const int order = compare_graphs(node_of(a), node_of(b), Pairing<>::Sees::names);
  return (order != 0 ? order : compare_graphs(node_of(a), node_of(b), Pairing<>::Sees::content)) <=>
         0;
}

PLEACH_DETAIL_DEFINE bool ContentLess::operator()(const Ref<>& a, const Ref<>& b) const {
  return std::is_lt(content_order(a, b));
}

}  // namespace pleach
