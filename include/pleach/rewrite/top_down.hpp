// A rule applied to each node before its children. Results fit their fields as in `rewrite`.
#pragma once

#include <pleach/rewrite/rules.hpp>

namespace pleach {
namespace detail {

PLEACH_DETAIL_DECLARE Ref<> top_down(const Ref<>& root, const Rules& rules);

}  // namespace detail

/// Applies `rule` to the root until it stops changing, and then does the same to each child of what
/// it became. A node is not looked at again once its children have changed. The rule is any that
/// `rewrite` takes, and is called once for each distinct node that is reached or returned, so the
/// cost is linear in those.
///
/// Throws `Error` if the rule leads from a node back to it. Throws `LimitError` if one replacement
/// leads to more than four for each distinct node of `root`, plus the `step_limit` of a `Rules`,
/// which for any other rule is a million.
template <class... Ts, class Applied>
Ref<Ts...> rewrite_top_down(const Ref<Ts...>& root, Applied&& rule) {
  using Kind = std::remove_cvref_t<Applied>;
  if constexpr (std::is_base_of_v<Rules, Kind>) {
    return detail::as_root<Ref<Ts...>>(detail::top_down(root, rule));
  } else if constexpr (std::is_same_v<Kind, Rule>) {
    return pleach::rewrite_top_down(root, Rules{rule});
  } else {
    // A `Rule` may return null to pass, which a function may not.
    const auto checked = [&rule](const Ref<>& node) {
      Ref<> result = detail::apply_if_taken<detail::Parameter<Applied>>(node, rule);
      detail::checked_result(node, result);
      return result;
    };
    return pleach::rewrite_top_down(root, Rule{"", checked});
  }
}

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/rewrite/detail/compiled/top_down.hpp>
#endif
