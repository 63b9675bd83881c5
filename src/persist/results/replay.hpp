// Restores a result by following its steps in the query's own frame. Each is read as the query
// would read it, so to the engine this is a run like any other, with its edges, loans and failures.
// It stops at the first value that differs, since the later reads may no longer happen.
#pragma once

#include "persist/results/emitters.hpp"
#include "persist/results/fingerprints.hpp"
#include "persist/results/piece_reader.hpp"

namespace pleach::detail::stored {

/// It is called without the engine's lock, as a query is, and throws only if the frame is doomed.
class Replay {
 public:
  Replay(QueryGraph& graph, const Names& names, Fingerprints& fingerprints, Emitters& emitters,
         Shelf& shelf)
      : reader{graph.factory, names, shelf},
        graph_{graph},
        names_{names},
        fingerprints_{fingerprints},
        emitters_{emitters},
        shelf_{shelf} {}

  PieceReader reader;

  /// Ends the top frame's run with a result from this record, or else leaves it with no reads.
  Verdict restore(Worker& worker, const DeclaredCell& declared, Cell& cell, const Digest& key);

  Verdict follow_bundle(Worker& worker, std::string_view link);

 private:
  // Without the lock, the engine's tables cannot say what type a cell has.
  struct Source : Place {
    const CellType* type;
  };

  Verdict try_result(Worker& worker, const DeclaredCell& declared, Cell& cell,
                     const Result& result);
  template <class Work>
  Verdict unless_unreadable(Worker& worker, const Work& work);

  Verdict follow(Worker& worker, std::string_view steps);
  Verdict follow_fan(Worker& worker, Decoder& in);
  Verdict follow_link(Worker& worker, const Step& step);
  Verdict follow_emitted(Worker& worker, const Step& step);
  Verdict compare(Worker& worker, const Source& source, std::string_view fingerprint);
  static void note(Worker& worker, const Source& source);
  static bool read(Worker& worker, const Source& source);
  Source locate(Worker& worker, const Step& step);
  Emitteds read_diagnostics(std::string_view bytes);

  QueryGraph& graph_;
  const Names& names_;
  Fingerprints& fingerprints_;
  Emitters& emitters_;
  Shelf& shelf_;
};

}  // namespace pleach::detail::stored
