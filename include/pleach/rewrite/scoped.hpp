// A rewrite whose rule can ask what a variable is bound to, and how often it is used. The scopes
// are those that the fields declare.
#pragma once

#include <pleach/rewrite/detail/step.hpp>
#include <pleach/structure.hpp>

#include <functional>

namespace pleach {
namespace detail {
class ScopedPass;
}

/// Where a variable is bound. It lasts until `rewrite_scoped` returns.
class Binding {
 public:
  /// The node with the `bind`, `def` or `declare` field, as it was before the rewrite.
  const Ref<>& binder() const { return binder_; }

  /// A field of the binder, with the rule applied throughout. Throws `Error` if the binder is no
  /// `T`, or if the field has children and is not listed before the variable.
  template <class T, class Field>
  Field rewritten(Field T::*member) const {
    if (!pleach::is<T>(binder_)) {
      throw Error{"cannot give a rewritten field of " + detail::short_name(typeid(T)) +
                  ", since the binder is " + to_text(binder_) + "; test binder() first"};
    }
    const T& fields = detail::value_of<T>(detail::node_of(binder_));
    std::string_view name;
    std::size_t first = 0;
    std::size_t end = 0;
    std::size_t children = 0;
    const auto count = [&](const auto&) { ++children; };
    detail::Fields<T>::for_each([&]<class F>(const F& field) {
      const std::size_t before = children;
      if constexpr (F::role != Role::ignore) {
        detail::for_each_handle(field.of(fields), false, count);
      }
      if constexpr (std::is_same_v<decltype(field.member), Field T::*>) {
        if (field.member == member) {
          name = field.name;
          first = before;
          end = children;
        }
      }
    });
    Field copy = fields.*member;
    if (first != end) {
      detail::ReplaceChild replace{detail::node_of(binder_), earlier(end, name), first};
      detail::for_each_handle(copy, false, replace);
    }
    return copy;
  }

 private:
  friend detail::ScopedPass;

  Binding(Ref<> binder, detail::ScopedPass& pass, detail::Id link)
      : binder_{std::move(binder)}, pass_{&pass}, link_{link} {}

  // The results for the binder's first `count` children, which end with `field`. They last until
  // the next call.
  PLEACH_DETAIL_DECLARE detail::Node* const* earlier(std::size_t count,
                                                     std::string_view field) const;

  Ref<> binder_;
  detail::ScopedPass* pass_;
  detail::Id link_;
};

/// The place of the node that a rule has been given. It lasts for that call.
class Scope {
 public:
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  /// What binds `variable` where the node starts, or null if it is free there. Throws `Error` if it
  /// is no variable.
  PLEACH_DETAIL_DECLARE const Binding* find(const Ref<>& variable) const;

  /// How often `variable` is still used where the node binds it, counted as in a tree, up to the
  /// greatest `std::size_t`. If the node binds that name several times, it is the sum. Throws
  /// `Error` unless such a binding ends within the node, so ask a block about its statements.
  PLEACH_DETAIL_DECLARE std::size_t uses(const Ref<>& variable) const;

 private:
  friend detail::ScopedPass;

  Scope(detail::ScopedPass& pass, const detail::Node& node, std::size_t depth)
      : pass_{pass}, node_{node}, depth_{depth} {}

  detail::ScopedPass& pass_;
  const detail::Node& node_;
  std::size_t depth_;
};

namespace detail {

struct ScopedRule {
  void* rule;
  bool (*takes)(const Node&);
  Ref<> (*apply)(void* rule, const Node&, const Scope&);
};

PLEACH_DETAIL_DECLARE Ref<> rewrite_with_scopes(const Node& root, ScopedRule rule);

// The handle that a rule takes. A generic one takes any.
template <class Rule>
std::type_identity<Ref<>> scoped_parameter(...);
template <class Result, class Takes, class... Rest>
std::type_identity<std::remove_cvref_t<Takes>> first_parameter(
    std::function<Result(Takes, Rest...)>);
template <class Rule>
auto scoped_parameter(int)
    -> decltype(detail::first_parameter(std::function{std::declval<Rule>()}));

}  // namespace detail

/// `rewrite`, for a rule `(const Ref<T>& node, const Scope& scope)`. Fields are visited in the
/// order listed, and the rule is shown the uses of variables but never those in a field that binds.
/// Its result is put in as it is, so call `unshadow` first if it moves terms that have variables.
/// A shared node is rewritten again only where the scope would give its rule other answers. Throws
/// as `rewrite` does, and `LimitError` if a graph is bound in too many ways.
template <class... Ts, class Rule>
Ref<Ts...> rewrite_scoped(const Ref<Ts...>& root, Rule&& rule) {
  using namespace detail;
  using Takes = typename decltype(detail::scoped_parameter<std::decay_t<Rule>>(0))::type;
  constexpr bool is_rule =
      is_ref<Takes> && std::is_invocable_r_v<Ref<>, Rule&, const Takes&, const Scope&>;
  static_assert(is_rule,
                "pleach: rewrite_scoped takes a rule (const Ref<T>& node, const pleach::Scope& "
                "scope) that returns a handle");
  if constexpr (is_rule) {
    auto call = [&](const Node& node, const Scope& scope) -> Ref<> {
      const Takes taken = handle_of<Takes>(node);
      return rule(taken, scope);
    };
    const auto apply = [](void* erased, const Node& node, const Scope& scope) {
      return (*static_cast<decltype(call)*>(erased))(node, scope);
    };
    return as_root<Ref<Ts...>>(
        rewrite_with_scopes(node_of(root), {&call, HandleTraits<Takes>::accepts, apply}));
  } else {
    return root;
  }
}

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/rewrite/detail/compiled/scoped.hpp>
#endif
