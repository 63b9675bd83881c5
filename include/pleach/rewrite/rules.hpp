// Named rules, and sets of them. Threads can apply one at the same time. Both are rules in the
// sense of `rewrite`: called on a node, they return its replacement or the node.
#pragma once

#include <pleach/rewrite/patterns.hpp>
#include <pleach/rewrite/rewrite.hpp>

namespace pleach {

class Rules;

namespace detail {

namespace egraph {
class Saturator;
}
template <class>
class RuleWalk;

template <class... Captures>
constexpr bool all_take_nodes(List<Captures...>) {
  return (is_ref<typename Captures::Type> && ...);
}

}  // namespace detail

/// One way to replace a node, with a name for messages.
class Rule {
 public:
  /// Replaces what matches `pattern` by `result`: a pattern made of its captures, or a function of
  /// the match, as a guard is, which returns a handle, or null to pass.
  template <detail::Pattern P, class Result>
  Rule(std::string name, P pattern, Result result) : name_{std::move(name)}, key_{pattern.key()} {
    has_pattern_ = true;
    if constexpr (detail::Pattern<Result>) {
      has_fixed_result_ = detail::all_take_nodes(typename Result::Captures{});
    }
    apply_ = [pattern = std::move(pattern), result = std::move(result)](
                 const Ref<>& node, Query* q, detail::ClassSearch* search) {
      detail::Captured<typename P::Captures> captured{node, q, search};
      Ref<> made;
      pattern.match(node, captured, [&] {
        if (search != nullptr && !search->wants_result(detail::Slots::all(captured))) {
          return false;
        }
        if constexpr (detail::Pattern<Result>) {
          made = result.template build<Ref<>>(captured);
        } else {
          constexpr bool is_handle =
              std::is_convertible_v<decltype(result(std::as_const(captured))), Ref<>>;
          static_assert(is_handle,
                        "pleach: a rule's result returns a handle; make the node with "
                        "m.factory().make(...)");
          if constexpr (is_handle) {
            made = result(std::as_const(captured));
          }
        }
        return search != nullptr ? search->take(made) : made && made != node;
      });
      return made;
    };
  }

  /// A rule written by hand, as for `rewrite`. If it takes a handle of one type, it is indexed by
  /// that.
  template <class Function>
  Rule(std::string name, Function function) : name_{std::move(name)} {
    using Takes = detail::Parameter<Function>;
    key_.type = only_type(std::type_identity<Takes>{});
    apply_ = [function = std::move(function)](const Ref<>& node, Query*, detail::ClassSearch*) {
      return detail::apply_if_taken<Takes>(node, function);
    };
  }

  /// The same for a rule that reads the engine, and so throws `Error` if it is applied without one.
  template <class Result, class Takes>
  Rule(std::string name, Result (*function)(Query&, const Takes&)) : name_{std::move(name)} {
    key_.type = only_type(std::type_identity<Takes>{});
    apply_ = [function](const Ref<>& node, Query* q, detail::ClassSearch*) {
      return detail::apply_if_taken<Takes>(
          node, [&](const auto& taken) { return function(detail::required_query(q), taken); });
    };
  }

  /// What reports and explanations call it.
  const std::string& name() const { return name_; }

  /// What it makes of `node`, or `node` itself if it does not match.
  Ref<> operator()(const Ref<>& node) const {
    detail::node_of(node);
    Ref<> result = apply_(node, nullptr, nullptr);
    return result ? std::move(result) : node;
  }

 private:
  friend Rules;
  friend detail::egraph::Saturator;

  static const detail::TypeId* only_type(auto) { return nullptr; }
  template <class T>
  static const detail::TypeId* only_type(std::type_identity<Ref<T>>) {
    return &detail::type_id<T>();
  }

  std::string name_;
  detail::RuleKey key_;
  std::function<Ref<>(const Ref<>&, Query*, detail::ClassSearch*)> apply_;
  bool has_pattern_ = false;
  bool has_fixed_result_ = false;  // Only its captured nodes differ between matches.
};

/// Applies to a node the first of its rules that changes it. Rules are indexed by the type of their
/// root, and by its first plain value, such as an operator; so those for other nodes cost nothing.
class Rules {
 public:
  Rules() = default;
  ///@{
  /// These rules, which are tried in order.
  Rules(std::initializer_list<Rule> rules) : Rules{std::vector<Rule>(rules)} {}
  explicit Rules(std::vector<Rule> rules) : rules_{std::move(rules)} { index(); }
  ///@}

  /// The rules of `a` and then those of `b`, in time linear in their number. It has the
  /// `step_limit` that either was given, or the greater if both were given one.
  friend Rules operator+(Rules a, const Rules& b) {
    a.rules_.insert(a.rules_.end(), b.rules_.begin(), b.rules_.end());
    if (b.step_limit != usual_step_limit) {
      a.step_limit = std::max(a.step_limit != usual_step_limit ? a.step_limit : 0, b.step_limit);
    }
    a.index();
    return a;
  }
  friend Rules operator+(Rules a, const Rule& b) { return std::move(a) + Rules{b}; }
  ///@{
  /// Adds `other` after its own.
  Rules& operator+=(const Rules& other) { return *this = *this + other; }
  Rules& operator+=(const Rule& other) { return *this = *this + other; }
  ///@}

  /// How many rules it has.
  std::size_t size() const { return rules_.size(); }

  /// What the first rule that changes `node` makes of it, or else `node` itself.
  Ref<> operator()(const Ref<>& node) const { return first(node, nullptr).result; }

  /// The same, for rules that use `m.query()`.
  Ref<> operator()(Query& q, const Ref<>& node) const { return first(node, &q).result; }

  /// How many replacements `normalize` lets one replacement lead to, before it takes them for
  /// endless. `rewrite_top_down` adds four for each node of its graph.
  std::size_t step_limit = usual_step_limit;

 private:
  template <class>
  friend class detail::RuleWalk;
  friend detail::egraph::Saturator;

  static constexpr std::size_t usual_step_limit = 1'000'000;

  using Read = decltype(detail::RuleKey::read);
  using Candidates = std::vector<std::size_t>;  // positions in `rules_`, ascending

  struct ForType {
    const detail::TypeId* type;
    Read read;                              // the field that its rules are told apart by
    detail::IdTable by_value{};             // positions in `candidates`
    std::vector<Candidates> candidates{1};  // the first is for all other values
  };

  struct Applied {
    const Rule* rule;  // null if none changed the node
    Ref<> result;
  };

  Applied first(const Ref<>& node, Query* q) const {
    for (const std::size_t at : candidates_for(detail::node_of(node))) {
      if (Ref<> result = rules_[at].apply_(node, q, nullptr); result && result != node) {
        return {&rules_[at], std::move(result)};
      }
    }
    return {nullptr, node};
  }

  // Values whose hashes share a tag share a list, which only adds candidates.
  static detail::Id find(const ForType& group, std::uint64_t hash) {
    return group.by_value.find(static_cast<std::uint32_t>(hash), [](detail::Id) { return true; });
  }

  const Candidates& candidates_for(const detail::Node& node) const {
    for (const ForType& group : by_type_) {
      if (*group.type == node.kind->id) {
        return group.candidates[group.read != nullptr ? find(group, group.read(node)) : 0];
      }
    }
    return for_any_type_;
  }

  PLEACH_DETAIL_DECLARE void index();

  // The field that most of a type's rules have a value for.
  PLEACH_DETAIL_DECLARE Read commonest_field(const detail::TypeId& type) const;

  PLEACH_DETAIL_DECLARE void add(ForType& group, std::size_t at) const;

  std::vector<Rule> rules_;
  std::vector<ForType> by_type_;
  Candidates for_any_type_;
};

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/rewrite/detail/compiled/rules.hpp>
#endif
