#pragma once

#include <pleach/structure/compare.hpp>
#include <pleach/structure/detail/hasher.hpp>
#include <pleach/structure/detail/matcher.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE std::size_t structural_hash(const Ref<>& root, const Compare& options) {
  using namespace detail;
  const Node& node = node_of(root);
  if (options == Compare{} && !node.has(trait::inexact)) {
    return hash_value(root);
  }
  const int key = topic(options.map_free_variables ? Topic::mapped_root_hash : Topic::root_hash,
                        options.variable_fields);
  if (const std::size_t* const known = Notes{node}.find<std::size_t>(key)) {
    return *known;
  }
  const auto hash = static_cast<std::size_t>(Hasher{options}(node));
  add_note(node, key, hash);
  return hash;
}

PLEACH_DETAIL_DEFINE bool structural_equal(const Ref<>& a, const Ref<>& b, const Compare& options) {
  using namespace detail;
  const Node& x = node_of(a);
  const Node& y = node_of(b);
  if (options == Compare{} && !(x.has(trait::inexact) && y.has(trait::inexact)) &&
      (x.kind->store == y.kind->store || x.hash != y.hash)) {
    return a == b;
  }
  return a == b || Matcher{options}(x, y);
}

PLEACH_DETAIL_DEFINE std::optional<Difference> first_difference(const Ref<>& a, const Ref<>& b,
                                                                const Compare& options) {
  detail::Matcher matcher{options};
  if (&detail::node_of(a) == &detail::node_of(b) ||
      matcher(detail::node_of(a), detail::node_of(b))) {
    return std::nullopt;
  }
  detail::Mismatch found = matcher.explain();
  return Difference{Path{std::move(found.path)}, std::move(found.a), std::move(found.b)};
}

PLEACH_DETAIL_DEFINE std::size_t StructuralHash::operator()(const Ref<>& root) const {
  return structural_hash(root, options);
}

PLEACH_DETAIL_DEFINE bool StructuralEqual::operator()(const Ref<>& a, const Ref<>& b) const {
  return structural_equal(a, b, options);
}

}  // namespace pleach
