// The cells that restored results read in place of the queries that were not stored.
#pragma once

#include <pleach/persist/digest.hpp>
#include <pleach/query/detail/cell_type.hpp>
#include <pleach/query/detail/run/worker.hpp>

namespace pleach::detail::stored {

/// The first read of each restored result. So the edges say which those are, through any scenario.
struct Marker : Signature<Cell, bool> {
  static std::string name() { return "the stores"; }
  static constexpr CellType type = hidden_type(Purpose::stored, name, type_id<Marker>);
};

/// It has the diagnostics of a call that has not run, and reads nothing. Its keys are the text of
/// that call, and the digest of both; see emitters.hpp.
struct StandIn : Signature<Cell, bool, std::string, Digest> {
  static std::string name() { return "restored"; }
  static constexpr CellType type = hidden_type(Purpose::stored, name, type_id<StandIn>);
};

/// What came of following some steps. `Search::restored` means that all hold.
struct Verdict {
  Search outcome = Search::restored;
  Id changed = 0;
};
PLEACH_FIELDS(Verdict, outcome, changed);

void run_bundle(Cell& cell, Query& query);

/// A query that follows the steps at a link, once for all the results that share them.
using BundleSignature = Signature<Cell, Verdict, std::string>;

template <Purpose Which>
struct Bundle : BundleSignature {
  static std::string name() { return "stored reads"; }
  static constexpr CellType type = [] {
    CellType hidden = hidden_type(Which, name, type_id<Bundle>);
    hidden.run = run_bundle;
    return hidden;
  }();
};

inline bool is_bundle(const CellType& type) { return type.run == run_bundle; }

/// Returns `work()`. What that throws is about the program, so no query may catch it and be cached.
template <class Work>
decltype(auto) fatally(Worker& worker, const Work& work) {
  try {
    return work();
  } catch (...) {
    doom_all(worker);
    throw;
  }
}

}  // namespace pleach::detail::stored
