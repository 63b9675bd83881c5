// Works out the steps of a result from the engine's edges.
//
// Only what is declared can be found by another process. So in place of any other query stand its
// own reads, and then its diagnostics. The same goes for one that threw, for the other members
// of a cycle, and for all of one with a fallback or widening. Such a list is kept until its query
// goes stale. A long one is stored apart, as a *bundle*, so that many results over one large query
// cost their number plus its size.
#pragma once

#include <pleach/query/detail/cycles/knots.hpp>

#include "persist/results/emitters.hpp"
#include "persist/results/fingerprints.hpp"

namespace pleach::detail::stored {

/// It needs the engine's lock.
class Abridger {
 public:
  Abridger(QueryGraph& graph, const Names& names, PieceWriter& writer, Fingerprints& fingerprints,
           Emitters& emitters, Shelf& shelf)
      : graph_{graph},
        names_{names},
        writer_{writer},
        fingerprints_{fingerprints},
        emitters_{emitters},
        shelf_{shelf} {}

  /// Nothing if the result cannot be stored. Throws `Error` if it needs what is not declared.
  std::optional<std::string> steps_of(Id query);

  /// If so, its own diagnostics are among its steps. Each member then has them all in its own
  /// order.
  bool is_on_cycle(Id query) const { return knots_.of(graph_.cells[query]) != 0; }

  void forget(Id id) noexcept { lists_.erase(id); }
  void clear() noexcept { lists_.clear(); }

 private:
  struct Need {
    std::optional<Step::Kind> kind;  // none for a read that may stand for a list
    Id cell = 0;
  };

  struct List {
    std::vector<Need> needs{};
    std::string link{};     // if it is a bundle
    bool is_plain = true;   // It has only inputs, so its order does not matter.
    bool is_whole = false;  // It is not while it is being made, or if it cannot be.
  };

  struct Visit {
    Id cell;
    bool is_open = false;
    std::optional<std::vector<Need>> sources{};
    std::size_t next = 0;
  };

  std::optional<std::string> walk(std::vector<Visit>& path);
  Id first_unlisted(Visit& visit, Id query);
  bool is_listed(Id id) const;
  bool is_read_directly(Id id, Id query);
  std::vector<Need> sources_of(Id id) const;
  std::optional<std::vector<Need>> sources_on_cycle(Id entry, Id knot) const;
  List joined(const std::vector<Need>& sources) const;
  bool finish(Visit& visit);
  std::optional<std::string> bytes_of(const List& list);

  QueryGraph& graph_;
  const Names& names_;
  PieceWriter& writer_;
  Fingerprints& fingerprints_;
  Emitters& emitters_;
  Shelf& shelf_;
  const Knots knots_{graph_};
  std::unordered_map<Id, List> lists_;
};

}  // namespace pleach::detail::stored
