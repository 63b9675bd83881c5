// From classes back to terms. Scopes make the search larger, and seldom matter, so they are
// followed only if the terms that are chosen without them have a stray variable.
#pragma once

#include <pleach/egraph/detail/sharing.hpp>
#include <pleach/egraph/detail/visibility.hpp>

namespace pleach::detail::egraph {

// So that one walk finds the free variables of many terms.
struct Bundle {
  std::vector<Ref<>> terms;
};
PLEACH_FIELDS(Bundle, terms);

struct Extraction {
  State& state;
  std::span<const EClass> roots;
  Accepts fits;
  const Cost& cost;
  bool is_shared;

  // The roots are first taken to share one scope, which is true of what nothing binds.
  std::vector<Ref<>> run() const {
    const State::Hold reading{state.readers};
    std::vector<Ref<>> terms = in_one_scope();
    const bool has_scopes = roots.size() > 1 && state.operators.any_binds();
    for (std::size_t at = 0; has_scopes && at != roots.size(); ++at) {
      if (!Visibility{state, roots[at].term()}.admits(terms[at])) {
        terms[at] = Extraction{state, roots.subspan(at, 1), fits, cost, is_shared}.run().front();
      }
    }
    return terms;
  }

  std::vector<Ref<>> in_one_scope() const {
    std::vector<Ref<>> terms = choose({});
    if (terms == given()) {
      return terms;
    }
    Visibility visibility{state, bundled(given())};
    const auto are_right = [&] {
      const auto does_fit = [&](const Ref<>& term) { return term && fits(node_of(term)); };
      return std::all_of(terms.begin(), terms.end(), does_fit) && visibility.admits(bundled(terms));
    };
    const bool has_terms = std::find(terms.begin(), terms.end(), nullptr) == terms.end();
    if (are_right() || (has_terms && (terms = choose(std::ref(visibility)), are_right())) ||
        (terms = given(), are_right())) {
      return terms;
    }
    throw Error{"no term that equals " + (terms.size() == 1 ? to_text(terms[0]) : to_text(terms)) +
                " fits the handle type; extract it as a wider one"};
  }

  static Ref<> bundled(const std::vector<Ref<>>& terms) {
    return terms.size() == 1 ? terms[0] : terms[0].factory().make(Bundle{terms});
  }

  std::vector<Ref<>> given() const {
    std::vector<Ref<>> terms;
    for (const EClass& root : roots) {
      terms.push_back(root.term());
    }
    return terms;
  }

  // A term is null where there is none.
  std::vector<Ref<>> choose(Choices::Scoping scoping) const {
    Choices choices{state, std::move(scoping)};
    std::vector<Id> needs;
    for (const EClass& root : roots) {
      needs.push_back(choices.require(state.class_of(root), fits));
    }
    const Choices::Price price = [&](Id offer, std::span<const double> children) {
      const Ref<> node = choices.term_of(offer);
      const double given = cost(node, children);
      if (std::bit_cast<std::uint64_t>(given) << 1U > std::uint64_t{0x7ff} << 53U) {
        throw Error{"the cost of " + to_text(node) + " is NaN; to avoid a node, give it infinity"};
      }
      return given;
    };
    choices.settle(1, cost && !is_shared ? price : nullptr);
    const auto is_met = [&](Id need) { return choices.needs[need].is_settled; };
    if (is_shared && std::all_of(needs.begin(), needs.end(), is_met)) {
      std::vector<double> own(choices.offers.size(), 1);
      for (Id offer = 1; cost && offer != own.size(); ++offer) {
        const std::span<const Id> below = choices.children(offer);
        if (std::all_of(below.begin(), below.end(), is_met)) {
          own[offer] = std::min(price(offer, std::vector<double>(below.size())), dearest);
        }
      }
      SharedSearch{choices, needs, std::move(own)}.run();
    }
    std::vector<Ref<>> terms(needs.size());
    std::transform(needs.begin(), needs.end(), terms.begin(),
                   [&](Id need) { return choices.term(need); });
    return terms;
  }

  // The search subtracts costs, which infinity would not bear.
  static constexpr double dearest = 1e100;
};

}  // namespace pleach::detail::egraph
