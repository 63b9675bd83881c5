// Queries that may need their own results.
#pragma once

#include <pleach/query/query.hpp>

namespace pleach {

/// Specialise this for a query that may be on a cycle, between its declaration and its first use,
/// so that every file which uses the query sees it. The members are static:
///
/// - `V initial(keys...)`: the cycle is iterated from here until no value changes. Each loop in it
///   needs one such query. If all its queries are monotone, they get the least fixed point.
/// - `int max_rounds`, optional: how often the value for one key may change. It is 1,000 otherwise.
/// - `V widen(const V& before, const V& next, int round)`, optional: replaces a `next` that differs
///   from `before`. Rounds are the runs for that key, from 1.
/// - `V fallback(Query&, keys...)`: the value on a cycle that is not iterated, or does not settle.
template <auto F>
struct OnCycle {
  /// Tells this template from its specialisations, which leave it out.
  using Unspecialised = void;
};

namespace detail {

PLEACH_DETAIL_DECLARE void attach_solver(Worker& worker);

// These two are for a running query, and give false or 0 unless it is on a cycle; see
// `FixedPoints`.
PLEACH_DETAIL_DECLARE bool takes_fallback(Worker& worker, const Cell& cell);
PLEACH_DETAIL_DECLARE int begin_widening(Worker& worker, const Cell& cell);

template <class Rules, class Entry, class Keys = typename Entry::KeyTuple>
struct CycleTraits;

template <class Rules, class Entry, class... Keys>
struct CycleTraits<Rules, Entry, std::tuple<Keys...>> {
  using Value = typename Entry::Value;

  static constexpr bool iterates = requires(const Keys&... keys) {
    { Rules::initial(keys...) } -> std::convertible_to<Value>;
  };
  static constexpr bool recovers = requires(Query & query, const Keys&... keys) {
    { Rules::fallback(query, keys...) } -> std::convertible_to<Value>;
  };
  static constexpr bool widens = iterates && requires(const Value& value) {
    { Rules::widen(value, value, 1) } -> std::convertible_to<Value>;
  };

  static constexpr bool names_initial = requires { &Rules::initial; };
  static constexpr bool names_fallback = requires { &Rules::fallback; };
  static constexpr bool names_widen = requires { &Rules::widen; };
  static_assert(iterates || recovers || names_initial || names_fallback,
                "pleach: an OnCycle needs `initial` to iterate, or `fallback` to recover");
  static_assert(
      iterates || !names_initial,
      "pleach: write `static Value initial(keys...)`, with the query's own keys and value");
  static_assert(recovers || !names_fallback,
                "pleach: write `static Value fallback(pleach::Query&, keys...)`, with the query's "
                "own keys and value");
  static_assert(widens || !names_widen || (names_initial && !iterates),
                "pleach: write `static Value widen(const Value& before, const Value& next, int "
                "round)`, beside an `initial`");

  static constexpr int max_rounds() {
    if constexpr (requires { Rules::max_rounds; }) {
      static_assert(Rules::max_rounds > 0, "pleach: max_rounds must be at least 1");
      return Rules::max_rounds;
    } else {
      return 1000;
    }
  }
};

template <auto F>
requires(!requires { typename OnCycle<F>::Unspecialised; }) struct Evaluation<F> {
  using Rules = OnCycle<F>;
  using Entry = typename QuerySignature<F>::Entry;
  using Value = typename Entry::Value;
  using Traits = CycleTraits<Rules, Entry>;

  template <std::size_t... I>
  static Value of(Query& query, const Entry& entry, std::index_sequence<I...>) {
    if constexpr (Traits::recovers) {
      if (takes_fallback(worker_of(query), entry)) {
        return Rules::fallback(query, std::get<I>(entry.keys)...);
      }
    }
    if constexpr (Traits::widens) {
      Value next = F(query, std::get<I>(entry.keys)...);
      const int round = begin_widening(worker_of(query), entry);
      if (round == 0 || entry.holds(next)) {
        return next;
      }
      return Rules::widen(entry.value, std::as_const(next), round);
    } else {
      return F(query, std::get<I>(entry.keys)...);
    }
  }

  static void attach(Worker& worker) { attach_solver(worker); }

  static std::size_t start([[maybe_unused]] Cell& cell) {
    if constexpr (Traits::iterates) {
      Entry& entry = static_cast<Entry&>(cell);
      entry.store(std::apply([](const auto&... keys) -> Value { return Rules::initial(keys...); },
                             entry.keys));
      if (!entry.holds(entry.value)) {
        throw Error{"a cycle through " + function_name(spelled<F>()) +
                    " cannot settle, since its value has no equality; describe its fields, or "
                    "give it =="};
      }
      if constexpr (Entry::sized) {
        return detail::reported_size(entry.value);
      }
    }
    return 0;
  }

  static constexpr CycleRules rules{attach, Traits::iterates ? start : nullptr,
                                    Traits::max_rounds(), Traits::widens, Traits::recovers};
  static constexpr const CycleRules* on_cycle = &rules;
};

}  // namespace detail
}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/query/detail/compiled/cycles.hpp>
#endif
