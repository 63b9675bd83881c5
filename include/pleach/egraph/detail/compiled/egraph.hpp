#pragma once

#include <pleach/egraph/egraph.hpp>
// What the definitions need.
#include <pleach/egraph/detail/explanation.hpp>
#include <pleach/egraph/detail/extraction.hpp>
#include <pleach/egraph/detail/saturator.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE void EGraph::open(Factory& nodes, Options options) {
  state_ = {new detail::egraph::State{nodes}, [](detail::egraph::State* state) { delete state; }};
  if (options.explanations) {
    state_->classes.proofs.emplace();
  }
}

PLEACH_DETAIL_DEFINE EClass EGraph::add(const Ref<>& term) {
  detail::egraph::State::to_change(*this).terms.add(term);
  return term;
}

PLEACH_DETAIL_DEFINE void EGraph::merge(const EClass& a, const EClass& b, std::string_view reason) {
  detail::egraph::State& state = detail::egraph::State::to_change(*this);
  state.merge(a.term(), b.term(), reason);
  state.brought_in.insert(state.brought_in.end(), {a.term(), b.term()});
}

PLEACH_DETAIL_DEFINE bool EGraph::equal(const EClass& a, const EClass& b) const {
  detail::egraph::Terms& terms = detail::egraph::State::of(*this).terms;
  detail::egraph::Terms::Strangers strangers;
  return terms.number(a.term(), strangers) == terms.number(b.term(), strangers);
}

PLEACH_DETAIL_DEFINE std::size_t EGraph::class_count() const {
  return detail::egraph::State::of(*this).classes.class_count();
}

PLEACH_DETAIL_DEFINE std::size_t EGraph::node_count() const {
  return detail::egraph::State::of(*this).classes.row_count();
}

PLEACH_DETAIL_DEFINE Saturation EGraph::run(Query* q, const Rules& rules,
                                            const SaturationLimits& limits) {
  return detail::egraph::Saturator{*this, q, rules, limits}.run();
}

PLEACH_DETAIL_DEFINE std::vector<Ref<>> EGraph::choose(std::span<const EClass> roots,
                                                       detail::Accepts fits, const Cost& cost,
                                                       bool is_shared) const {
  return detail::egraph::Extraction{detail::egraph::State::of(*this), roots, fits, cost, is_shared}
      .run();
}

PLEACH_DETAIL_DEFINE void EGraph::keep(std::unique_ptr<detail::egraph::Facts> facts) {
  detail::egraph::State& state = detail::egraph::State::to_change(*this);
  if (state.analyses.find(facts->analysis.get()) == nullptr) {
    state.analyses.add(std::move(facts));
    state.may_lack_terms = true;
  }
}

PLEACH_DETAIL_DEFINE const void* EGraph::fact(const void* analysis, const EClass& of) const {
  detail::egraph::State& state = detail::egraph::State::of(*this);
  const detail::egraph::Facts* const facts = state.analyses.find(analysis);
  if (facts == nullptr) {
    throw Error{"this e-graph does not track that analysis; call track(analysis) first"};
  }
  detail::egraph::update_analyses(state);
  const void* const value = facts->address_of(state.class_of(of));
  if (value == nullptr) {
    throw Error{to_text(of.term()) +
                " is too new to have been analysed; ask only about what has matched"};
  }
  return value;
}

PLEACH_DETAIL_DEFINE std::vector<ProofStep> EGraph::explain(const EClass& a, const EClass& b) {
  detail::egraph::State& state = detail::egraph::State::to_change(*this);
  if (!state.classes.proofs) {
    throw Error{
        "this e-graph keeps no explanations; make it as EGraph{nodes, {.explanations = true}}"};
  }
  if (!equal(a, b)) {
    throw Error{"cannot explain why " + to_text(a.term()) + " equals " + to_text(b.term()) +
                ": it is not known to"};
  }
  state.terms.add(a.term());
  state.terms.add(b.term());
  return detail::egraph::Explanation{*state.classes.proofs}.between(a.term(), b.term());
}

}  // namespace pleach
