// Rules applied until nothing changes. Results fit their fields as in `rewrite`. Rules that lead
// from a node back to it throw `Error`, and those that go on past their `step_limit` throw
// `LimitError`; both name the rules.
#pragma once

#include <pleach/rewrite/rules.hpp>

namespace pleach {
namespace detail {

// `is_normal` may know that no rule applies anywhere in a node, and then it is not entered.
PLEACH_DETAIL_DECLARE Ref<> normal_form(const Ref<>& root, const Rules& rules, Query* q,
                                        std::function<bool(const Ref<>&)> is_normal);

// A replacement is normalized by the same query one generation on, so that its parts are cached
// too. After a few generations a plain loop takes over. So looping rules are never a cycle of
// queries, and that loop can name them.
template <auto RulesOf, class... Keys>
struct Normalizing {
  static constexpr int generations = 8;

  static Ref<> normalize(Query& q, const Ref<>& node, int generation, const Keys&... keys) {
    if (node_of(node).form().is_chunk) {
      return normalize_children(q, node, generation, keys...);
    }
    const auto known_normal = [&](const Ref<>& part) { return q.get<is_normal>(part, keys...); };
    if (generation != 0 && known_normal(node)) {
      return node;
    }
    if (generation == generations) {
      return detail::normal_form(node, RulesOf(keys...), &q, known_normal);
    }
    const Ref<> rebuilt = normalize_children(q, node, generation, keys...);
    const Ref<> replacement = RulesOf(keys...)(q, rebuilt);
    checked_result(rebuilt, replacement);
    return replacement == rebuilt ? rebuilt
                                  : q.get<normalize>(replacement, generation + 1, keys...);
  }

  static Ref<> normalize_children(Query& q, const Ref<>& node, int generation,
                                  const Keys&... keys) {
    return detail::with_queried_children<normalize, normalize_children>(q, node, generation,
                                                                        keys...);
  }

  static bool is_normal(Query& q, const Ref<>& node, const Keys&... keys) {
    std::vector<Node*> children;
    list_by_chunks(node_of(node), children);
    for (const Node* const child : children) {
      if (!q.get<is_normal>(handle_of(*child), keys...)) {
        return false;
      }
    }
    return node_of(node).form().is_chunk || RulesOf(keys...)(q, node) == node;
  }
};

template <auto RulesOf, class... Keys>
Normalizing<RulesOf, std::remove_cvref_t<Keys>...> normalizing(const Rules& (*)(Keys...));

}  // namespace detail

/// The graph after `rules` have been applied, innermost first, until none applies anywhere. Linear
/// in the distinct nodes of the graph and of the replacements.
template <class... Ts>
Ref<Ts...> normalize(const Ref<Ts...>& root, const Rules& rules) {
  return detail::as_root<Ref<Ts...>>(detail::normal_form(root, rules, nullptr, {}));
}

/// The same with cached results, for a function `const Rules& rules(keys...)` that always gives the
/// same set for the same keys. After an edit it works only along the edit. `q` is a `Query` or an
/// `Engine`.
template <auto RulesOf, class Context, class... Ts, class... Keys>
Ref<Ts...> normalize(Context& q, const Ref<Ts...>& root, Keys&&... keys) {
  using Steps = decltype(detail::normalizing<RulesOf>(RulesOf));
  return detail::as_root<Ref<Ts...>>(
      q.template get<Steps::normalize>(root, 0, std::forward<Keys>(keys)...));
}

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/rewrite/detail/compiled/normalize.hpp>
#endif
