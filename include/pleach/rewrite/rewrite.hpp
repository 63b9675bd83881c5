// One bottom-up pass of a rule over a graph.
//
// These know nothing of scopes, and a rule sees no context: for those, see scoped.hpp. Each returns
// the handle type that it was given, and throws `Error` if a result is null, is from another
// factory, or does not fit its field. But a field that binds keeps its variable unless the result
// is a variable too.
#pragma once

#include <pleach/rewrite/detail/queried.hpp>
#include <pleach/rewrite/detail/step.hpp>

namespace pleach {
namespace detail {

// A rule that takes a narrower handle than `Ref<>` leaves all other nodes alone.
template <class Takes, class Apply>
Ref<> apply_if_taken(const Ref<>& node, Apply&& apply) {
  static_assert(is_ref<Takes> || std::is_same_v<Takes, Generic>,
                "pleach: a rule takes a handle, so that it can return it; write const Ref<T>& in "
                "place of const T&");
  if constexpr (!is_ref<Takes> && !std::is_same_v<Takes, Generic>) {
    return node;
  } else if constexpr (is_ref<Takes> && !std::is_same_v<Takes, Ref<>>) {
    const Takes taken = pleach::as<Takes>(node);
    return taken ? Ref<>{apply(taken)} : node;
  } else {
    return apply(node);
  }
}

template <auto Rule, class Takes, class... Keys>
struct Incremental {
  static Ref<> rewrite(Query& q, const Ref<>& node, const Keys&... keys) {
    Ref<> rebuilt = rewrite_children(q, node, keys...);
    if (node_of(node).form().is_chunk) {
      return rebuilt;
    }
    Ref<> result = detail::apply_if_taken<Takes>(
        rebuilt, [&](const auto& taken) { return Rule(q, taken, keys...); });
    checked_result(rebuilt, result);
    return result;
  }

  static Ref<> rewrite_children(Query& q, const Ref<>& node, const Keys&... keys) {
    return detail::with_queried_children<rewrite, rewrite_children>(q, node, keys...);
  }
};

template <auto Rule, class Result, class Takes, class... Keys>
Incremental<Rule, std::remove_cvref_t<Takes>, std::remove_cvref_t<Keys>...> incremental(
    Result (*)(Query&, Takes, Keys...));

}  // namespace detail

/// Calls `rule` once on each distinct node, children first, and returns what became of the root.
/// The rule sees a node whose children are already rewritten, and returns its replacement, or the
/// node to leave it. It takes a `const Ref<>&`, or a narrower handle to see only those nodes.
/// Linear in the distinct nodes; if nothing changes, no node is made.
template <class... Ts, class Rule>
Ref<Ts...> rewrite(const Ref<Ts...>& root, Rule&& rule) {
  using namespace detail;
  KeptVariables kept;
  return as_root<Ref<Ts...>>(detail::transform(
      node_of(root), [](const Node&) { return true; },
      [&](const Node& node, Node* const* children, bool changed) {
        const Ref<> rebuilt = changed ? with_results(node, children, kept) : handle_of(node);
        Ref<> result = detail::apply_if_taken<Parameter<Rule>>(rebuilt, rule);
        if (Access::node(result) == &node) {
          return Ref<>{};
        }
        kept.note(node, rebuilt, checked_result(rebuilt, result));
        return result;
      }));
}

/// The same for a function `Ref<> rule(Query&, const Ref<>&, keys...)`, with one cached result for
/// each node: after an edit to the graph, or to an input that the rule reads, it works only along
/// the edit. `q` is a `Query` or an `Engine`.
template <auto Rule, class Context, class... Ts, class... Keys>
Ref<Ts...> rewrite(Context& q, const Ref<Ts...>& root, Keys&&... keys) {
  constexpr bool is_rule = requires { detail::incremental<Rule>(Rule); };
  static_assert(is_rule,
                "pleach: rewrite<rule> takes a plain function Ref<> rule(pleach::Query&, const "
                "pleach::Ref<>&, keys...)");
  if constexpr (is_rule) {
    using Steps = decltype(detail::incremental<Rule>(Rule));
    return detail::as_root<Ref<Ts...>>(
        q.template get<Steps::rewrite>(root, std::forward<Keys>(keys)...));
  } else {
    return root;
  }
}

/// The graph with `replacement` wherever it had exactly the node `old`. Nothing inside the
/// replacement is replaced, nor is a node that only becomes equal to `old` on the way. Linear in
/// the distinct nodes.
template <class... Ts>
Ref<Ts...> replace(const Ref<Ts...>& root, const Ref<>& old, const Ref<>& replacement) {
  using namespace detail;
  const Node& target = node_of(old);
  return as_root<Ref<Ts...>>(detail::transform(
      node_of(root), [](const Node&) { return true; },
      [&](const Node& node, Node* const* children, bool changed) {
        if (&node == &target) {
          return handle_of(checked_result(old, replacement));
        }
        return changed ? with_results(node, children, KeptVariables{}) : nullptr;
      }));
}

}  // namespace pleach
