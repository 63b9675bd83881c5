// What a pattern has captured, and how a set of rules can tell that it will not match.
#pragma once

#include <pleach/node/match.hpp>
#include <pleach/query/query.hpp>
#include <pleach/rewrite/detail/search.hpp>

namespace pleach::detail {

template <class... Patterns>
using CapturesOf = Union<typename Patterns::Captures...>;

template <class T>
concept Pattern = requires {
  typename T::Captures;
  typename T::IsPattern;
};

// The nodes that a rule can match: those of one type, perhaps with one value in one field.
struct RuleKey {
  const TypeId* type = nullptr;                  // null for any
  std::uint64_t (*read)(const Node&) = nullptr;  // hashes that field; null for any value
  std::uint64_t hash = 0;
};

inline Query& required_query(Query* q) {
  if (q == nullptr) {
    throw Error{
        "this rule needs an engine; apply it with normalize<rules>(q, root) or rules(q, node)"};
  }
  return *q;
}

template <class Captures>
class Captured;

/// What a guard or a result is given.
template <class... Captures>
class Captured<List<Captures...>> {
 public:
  Captured(const Ref<>& root, Query* query, ClassSearch* search)
      : root_{root}, query_{query}, search_{search} {}

  /// What `capture` matched: a handle, or a reference to a field.
  template <class Capture>
  decltype(auto) operator[](const Capture&) const {
    static_assert(is_among<Capture, Captures...>,
                  "pleach: this capture is not in the pattern; use it there, or put the guard "
                  "around a larger part");
    using T = typename Capture::Type;
    if constexpr (is_ref<T>) {
      return detail::handle_of<T>(*static_cast<const Node*>(slots_[index<Capture>]));
    } else {
      return *static_cast<const T*>(slots_[index<Capture>]);
    }
  }

  /// The node that the rule is applied to, and its factory.
  const Ref<>& root() const { return root_; }
  Factory& factory() const { return root_.factory(); }

  /// The query that applies the rule. Throws `Error` if there is none.
  Query& query() const { return required_query(query_); }

  /// The e-graph that applies the rule, for its analyses. Throws `Error` if there is none.
  const EGraph& graph() const {
    if (search_ == nullptr) {
      throw Error{"this rule needs an e-graph; apply it with EGraph::saturate"};
    }
    return search_->graph();
  }

 private:
  template <class>
  friend class Captured;
  friend struct Slots;

  template <class Capture>
  static constexpr std::size_t index = first_true({std::is_same_v<Capture, Captures>...});

  const Ref<>& root_;
  Query* query_;
  ClassSearch* search_;
  std::array<const void*, sizeof...(Captures)> slots_{};  // nodes or fields; null until matched
};

// The patterns' way into a `Captured`.
struct Slots {
  template <class Capture, class M>
  static const void*& of(M& captured) {
    return captured.slots_[M::template index<Capture>];
  }

  template <class M>
  static std::span<const void*> all(M& captured) {
    return captured.slots_;
  }

  template <class M>
  static ClassSearch* search(const M& captured) {
    return captured.search_;
  }

  // Whether a test that needs real terms is to be taken as passed for now.
  template <class M>
  static bool defer(const M& captured) {
    return captured.search_ != nullptr && captured.search_->defer();
  }

  template <class... Captures, class M>
  static Captured<List<Captures...>> only(List<Captures...>, M& captured) {
    Captured<List<Captures...>> part{captured.root_, captured.query_, captured.search_};
    ((of<Captures>(part) = of<Captures>(captured)), ...);
    return part;
  }
};

}  // namespace pleach::detail
