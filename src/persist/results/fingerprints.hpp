// What a step says of a declared input or query: which it is, and what value it has.
#pragma once

#include <pleach/query/detail/graph/graph.hpp>

#include "persist/results/piece_writer.hpp"

namespace pleach::detail::stored {

/// It needs the engine's lock. A fingerprint is kept until the value changes, and so outlasts one
/// that the budget drops.
class Fingerprints {
 public:
  Fingerprints(QueryGraph& graph, const Names& names, PieceWriter& writer)
      : graph_{graph}, names_{names}, writer_{writer} {}

  /// The name and the keys. What those link to goes to `shelf`, if that is given.
  std::string address(Id id, Shelf* shelf = nullptr);

  /// The item of its value, likewise.
  std::string value(Id id, Shelf* shelf = nullptr);

  /// Whether it is an input, or a query whose value is known.
  bool has(Id id) const;

  /// It is empty for an input that is not set.
  const std::string& of(Id id) { return note_of(id).fingerprint; }

  void set(Id id, std::string_view item) { add(id, writer_.fingerprint(item)); }

  void write_read(Encoder& out, Id id, Shelf& shelf);

  void forget(Id id) noexcept { notes_.erase(id); }

  void will_run(Id id) noexcept;

  /// A scenario is about to be undone.
  void closing() noexcept;

 private:
  struct Note {
    std::string fingerprint;
    std::string address{};  // once a step has needed it
  };

  std::string item(Id id, AnyValue part, Shelf* shelf);
  Note& note_of(Id id);
  Note& add(Id id, std::string fingerprint);

  QueryGraph& graph_;
  const Names& names_;
  PieceWriter& writer_;
  std::unordered_map<Id, Note> notes_;
  std::vector<Id> supposed_;  // those that were noted in a scenario
};

}  // namespace pleach::detail::stored
