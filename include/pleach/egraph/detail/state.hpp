#pragma once

#include <pleach/egraph/detail/analyses.hpp>
#include <pleach/egraph/detail/snapshot.hpp>
#include <pleach/egraph/detail/terms.hpp>
#include <pleach/egraph/egraph.hpp>

namespace pleach::detail::egraph {

// All that an `EGraph` holds.
struct State {
  explicit State(Factory& nodes) : operators{nodes} {}

  static State& of(const EGraph& graph) {
    if (graph.state_ == nullptr) {
      throw Error{"this e-graph has been moved from"};
    }
    return *graph.state_;
  }

  static State& to_change(const EGraph& graph) {
    if (of(graph).readers != 0) {
      throw Error{"a rule, an analysis or a cost cannot change the e-graph that calls it"};
    }
    return of(graph);
  }

  // Raises one of the counts below for as long as it lasts.
  struct Hold {
    explicit Hold(int& raised) : count{++raised} {}
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { --count; }

    int& count;
  };

  std::shared_ptr<const Snapshot> snapshot() {
    if (latest == nullptr || !latest->is_of(classes)) {
      latest.reset();
      latest = std::make_shared<const Snapshot>(classes, operators.end());
    }
    return latest;
  }

  Id class_of(const EClass& given) {
    const Id id = terms.find(given.term());
    if (id == 0) {
      throw Error{to_text(given.term()) + " is not in this e-graph; add it first"};
    }
    return id;
  }

  void merge(const Ref<>& a, const Ref<>& b, std::string_view reason) {
    const Id first = terms.add(a);
    classes.unite(first, terms.add(b), [&] {
      return Proofs::Equality{a, b, classes.proofs->name(reason)};
    });
  }

  Operators operators;
  Classes classes;
  Terms terms{operators, classes};
  Analyses analyses{classes};
  std::shared_ptr<const Snapshot> latest;
  std::vector<Ref<>> brought_in;  // terms that were merged, and variables that rules made
  int readers = 0;                // calls under way that run a user's code
  int sweeps = 0;  // rounds and updates under way, during which analyses make no values
  bool may_lack_terms = false;  // Some rows may have come from recipes.
};

}  // namespace pleach::detail::egraph
