// Keeps each call's diagnostics in one cell, however many restored results have it under them.
//
// A result carries the diagnostics of the undeclared calls under it, each under a digest of the
// call and of what it emitted. If the engine has such a call already, the restored result reads
// that. If not it reads a `StandIn`, and so does the call itself, should it run and emit the same.
#pragma once

#include "persist/results/hidden.hpp"
#include "persist/results/piece_writer.hpp"

namespace pleach::detail::stored {

using Emitteds = std::vector<std::unique_ptr<Emitted>>;

/// It needs the engine's lock.
class Emitters {
 public:
  Emitters(QueryGraph& graph, const Names& names, PieceWriter& writer)
      : graph_{graph}, names_{names}, writer_{writer} {}

  /// A run's diagnostics. Throws `Error` if one is of a type that is not declared.
  std::string bytes_of(Id id, const Emitted* last, Shelf* shelf = nullptr);

  /// The step for a cell that has diagnostics. Returns false if its call cannot be told from
  /// others.
  bool write_emitted(Encoder& out, Id id, Shelf& shelf);

  /// The cell that has the diagnostics with this digest, or 0.
  Id holder(const Digest& digest);

  /// A run has emitted these. Returns their stand-in, or else 0, and then the run is their holder.
  Id stand_in(Id id, const Emitted& last);

  Id add_stand_in(Worker& worker, const std::string& call, const Digest& digest, Emitteds& emitted);

  /// Looks again at all that has been emitted, after a type is declared.
  void survey();

  void forget(Id id) noexcept;
  void collected() noexcept;

 private:
  struct Known {
    Diagnostics::List list;
    std::optional<Digest> digest;
  };

  std::optional<Digest> digest_of(Id id, const Emitted& last);
  Id claim(Id id, const Digest& digest);
  void write_keys(Encoder& out, AnyValue keys);

  QueryGraph& graph_;
  const Names& names_;
  PieceWriter& writer_;
  std::unordered_map<Id, Known> known_;
  // A scenario may change what a cell has and put it back, so each of these is only a candidate.
  std::unordered_multimap<Digest, Id, DigestHash> holders_;
};

}  // namespace pleach::detail::stored
