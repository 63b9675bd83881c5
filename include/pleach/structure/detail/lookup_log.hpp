// The lookups of variables that a walk has made during its visits to shared nodes, in order. Visits
// nest, and one that is reused stands for all its lookups, so the log is a graph of visits.
#pragma once

#include <pleach/detail/id_map.hpp>
#include <pleach/detail/push.hpp>

#include <algorithm>
#include <compare>
#include <limits>
#include <unordered_map>

namespace pleach::detail {

struct Lookup {
  Id symbol;
  Id partner = 0;  // when two graphs are walked, the symbol at the same place in the other
  bool is_def = false;
  std::uint32_t serial = 0;  // of the binding found

  friend auto operator<=>(const Lookup&, const Lookup&) = default;
};

template <class = void>
class LookupLog {
 public:
  // Times are positions in the log.
  std::uint32_t now() const { return static_cast<std::uint32_t>(entries_.size()); }

  void add(const Lookup& lookup) { push(entries_, lookup); }
  void reuse(Id visit) { push(entries_, {0, visit}); }

  // Visits are numbered from 1. A binding is outside one if its serial is at most `bindings_made`.
  Id begin(std::uint32_t bindings_made) {
    push(spans_, {now(), 0, bindings_made});
    push(entries_, {0, static_cast<Id>(spans_.size())});
    return static_cast<Id>(spans_.size());
  }
  void end(Id visit) { spans_[visit - 1].end = now(); }

  bool is_outside(Id visit, std::uint32_t serial) const {
    return serial <= spans_[visit - 1].bindings_made;
  }

  // The distinct lookups that reached outside a finished visit.
  const std::vector<Lookup>& footprint(Id visit) {
    if (const auto known = footprints_.find(visit); known != footprints_.end()) {
      return known->second;
    }
    std::vector<Lookup> lookups;
    const auto keep = [&](const Lookup& lookup) {
      is_outside(visit, lookup.serial) ? lookups.push_back(lookup) : void();
    };
    IdSet seen;
    for (std::vector<Id> pending{visit}; !pending.empty();) {
      const Id next = pending.back();
      pending.pop_back();
      if (const auto known = footprints_.find(next); known != footprints_.end()) {
        std::for_each(known->second.begin(), known->second.end(), keep);
      } else {
        scan(next, keep, [&](Id inner) { seen.insert(inner) ? pending.push_back(inner) : void(); });
      }
    }
    std::sort(lookups.begin(), lookups.end());
    lookups.erase(std::unique(lookups.begin(), lookups.end()), lookups.end());
    return footprints_[visit] = std::vector<Lookup>(lookups.begin(), lookups.end());
  }

  // Adds to the footprint of `visit` the symbols that only that of `other` has, if there are any.
  bool widen(Id visit, Id other) {
    const std::vector<Lookup>& more = footprint(other);
    std::vector<Lookup>& known = footprints_.at(visit);
    std::vector<Lookup> both;
    std::set_union(known.begin(), known.end(), more.begin(), more.end(), std::back_inserter(both),
                   [](const Lookup& a, const Lookup& b) { return a.symbol < b.symbol; });
    known.swap(both);
    return known.size() != both.size();
  }

  // Whether `symbol` is in the footprint, found without listing that. Each symbol scans a visit
  // once.
  bool reaches_outside(Id visit, Id symbol) {
    const auto key = [symbol](Id id) { return std::uint64_t{symbol} << 32U | id; };
    for (std::vector<Id> pending{visit}; !pending.empty();) {
      const Id next = pending.back();
      const std::size_t waiting = pending.size();
      std::uint32_t oldest = std::numeric_limits<std::uint32_t>::max();
      if (!oldest_found_.contains(key(next))) {
        scan(
            next,
            [&](const Lookup& lookup) {
              if (lookup.symbol == symbol || lookup.partner == symbol) {
                oldest = std::min(oldest, lookup.serial);
              }
            },
            [&](Id inner) {
              const auto known = oldest_found_.find(key(inner));
              known != oldest_found_.end() ? void(oldest = std::min(oldest, known->second))
                                           : pending.push_back(inner);
            });
      }
      if (pending.size() == waiting) {
        oldest_found_.try_emplace(key(next), oldest);
        pending.pop_back();
      }
    }
    return is_outside(visit, oldest_found_.at(key(visit)));
  }

 private:
  struct Span {
    std::uint32_t start, end, bindings_made;
  };

  // Goes through a visit's own lookups, and the visits that are nested in it or reused by it.
  template <class OnLookup, class OnVisit>
  void scan(Id visit, OnLookup&& on_lookup, OnVisit&& on_visit) const {
    for (std::uint32_t at = spans_[visit - 1].start + 1; at != spans_[visit - 1].end;) {
      const Lookup& entry = entries_[at];
      entry.symbol != 0 ? on_lookup(entry) : on_visit(entry.partner);
      const bool nested = entry.symbol == 0 && spans_[entry.partner - 1].start == at;
      at = nested ? spans_[entry.partner - 1].end : at + 1;
    }
  }

  std::vector<Lookup> entries_;  // One with no symbol stands for the visit in its `partner`.
  std::vector<Span> spans_;
  std::unordered_map<Id, std::vector<Lookup>> footprints_;
  std::unordered_map<std::uint64_t, std::uint32_t> oldest_found_;  // serials, by symbol and visit
};

}  // namespace pleach::detail
