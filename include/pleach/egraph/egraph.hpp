#pragma once

#include <pleach/egraph/analysis.hpp>
#include <pleach/egraph/saturation.hpp>
#include <pleach/node/path.hpp>
#include <pleach/rewrite/rules.hpp>

namespace pleach {
namespace detail::egraph {
struct State;
}

/// All the terms that an e-graph knows to equal one term. It is known by that term, so it stays
/// right as classes merge, and any handle converts to it. To compare two, ask `EGraph::equal`.
class EClass {
 public:
  /// The class of `term`.
  template <class... Ts>
  EClass(Ref<Ts...> term) : term_{std::move(term)} {}

  /// The term that it is known by.
  const Ref<>& term() const { return term_; }

 private:
  Ref<> term_;
};

/// The cost of a term, from its root and the costs of that node's children, which are the terms
/// already chosen for them. The cheapest is found if no node costs less than one of its children.
using Cost = std::function<double(const Ref<>& node, std::span<const double> children)>;

/// One link of an explanation.
struct ProofStep {
  /// The whole term after this step, stripped of its ignored fields.
  Ref<> term;
  /// The name of the rule, or the reason that `merge` was given. It is empty for the first term.
  std::string rule = {};
  /// Where this term differs from the one before.
  Path at = {};
  /// Whether the rule leads from this term to the one before.
  bool is_backwards = false;
};

/// Terms in classes of equals, with each node stored once. Nodes whose children are equal are
/// always in one class. One thread uses it at a time. While it saturates, rules may call only its
/// `const` members. Each member throws `Error` on a null handle.
class EGraph {
 public:
  /// What a graph records beyond its classes.
  struct Options {
    /// Whether to record what `explain` needs, at many times the time and memory.
    bool explanations = false;
  };

  ///@{
  /// `nodes` must outlive it.
  explicit EGraph(Factory& nodes) : EGraph{nodes, Options{}} {}
  EGraph(Factory& nodes, Options options) { open(nodes, options); }
  ///@}

  /// Adds a term and all its parts, in time linear in those that are new, and keeps them alive.
  /// Throws `Error` for a node of another factory, and as `strip` does.
  PLEACH_DETAIL_DECLARE EClass add(const Ref<>& term);

  /// Adds both, and makes them equal. `reason` is for `explain`.
  PLEACH_DETAIL_DECLARE void merge(const EClass& a, const EClass& b,
                                   std::string_view reason = "merge");

  /// Whether they are known to be equal. Neither need be in the graph, and neither is added.
  PLEACH_DETAIL_DECLARE bool equal(const EClass& a, const EClass& b) const;

  ///@{
  /// How many classes there are, and how many nodes in them all.
  PLEACH_DETAIL_DECLARE std::size_t class_count() const;
  PLEACH_DETAIL_DECLARE std::size_t node_count() const;
  ///@}

  /// Adds the result of every match of `rules` to the class that matched, round after round, until
  /// there is nothing to add or a limit is met. The graph is whole then, and after an exception.
  Saturation saturate(const Rules& rules, const SaturationLimits& limits = {}) {
    return run(nullptr, rules, limits);
  }

  /// The same inside a query. Rules can use `m.query()`, and it stops if the query is cancelled.
  Saturation saturate(Query& q, const Rules& rules, const SaturationLimits& limits = {}) {
    return run(&q, rules, limits);
  }

  /// The cheapest term of a class that fits `R`, counting a shared part at each use; by default,
  /// that with the fewest nodes. Ties go to fewer nodes, and then to the older. No variable ends
  /// up outside its scope. Throws `Error` if `root` is not in the graph or no term fits.
  template <class R = Ref<>>
  detail::Handle<R> extract(const EClass& root, const Cost& cost = {}) const {
    return pleach::cast<R>(choose({&root, 1}, accepts<R>, cost, false).front());
  }

  /// A term for each root, with a low sum of costs over all their distinct nodes, where `cost` is
  /// told that each child costs 0. The least sum is NP-hard, so this is a local search.
  template <class R = Ref<>>
  std::vector<detail::Handle<R>> extract_shared(const std::vector<EClass>& roots,
                                                const Cost& cost = {}) const {
    std::vector<detail::Handle<R>> terms;
    for (const Ref<>& term : choose(roots, accepts<R>, cost, true)) {
      terms.push_back(pleach::cast<R>(term));
    }
    return terms;
  }

  /// Keeps a value of `analysis` for each class, from now on.
  template <class T>
  void track(const Analysis<T>& analysis) {
    keep(std::make_unique<typename Analysis<T>::Values>(analysis));
  }

  /// What `analysis` says of a class. Throws `Error` if the one is not tracked or the other is not
  /// in the graph, and `LimitError` if values keep changing.
  template <class T>
  T value(const Analysis<T>& analysis, const EClass& of) const {
    return *static_cast<const T*>(fact(analysis.steps_.get(), of));
  }

  /// A chain of terms from `a` to `b`, each one rule or merge from the last; not always the
  /// shortest. It adds both. Throws `Error` if they are not equal or `explanations` is off.
  PLEACH_DETAIL_DECLARE std::vector<ProofStep> explain(const EClass& a, const EClass& b);

 private:
  friend detail::egraph::State;

  template <class R>
  static constexpr detail::Accepts accepts = detail::HandleTraits<detail::Handle<R>>::accepts;

  PLEACH_DETAIL_DECLARE void open(Factory& nodes, Options options);
  PLEACH_DETAIL_DECLARE Saturation run(Query* q, const Rules& rules,
                                       const SaturationLimits& limits);
  PLEACH_DETAIL_DECLARE std::vector<Ref<>> choose(std::span<const EClass> roots,
                                                  detail::Accepts fits, const Cost& cost,
                                                  bool is_shared) const;
  PLEACH_DETAIL_DECLARE void keep(std::unique_ptr<detail::egraph::Facts> facts);
  PLEACH_DETAIL_DECLARE const void* fact(const void* analysis, const EClass& of) const;

  std::unique_ptr<detail::egraph::State, void (*)(detail::egraph::State*)> state_{nullptr, nullptr};
};

/// The graph in Graphviz's `dot` language: a frame for each class, a box for each node, and an
/// arrow from each field to its class. Users' strings stay text.
PLEACH_DETAIL_DECLARE std::string graphviz(const EGraph& graph);

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/egraph/detail/compiled/egraph.hpp>
#include <pleach/egraph/detail/compiled/graphviz.hpp>
#endif
