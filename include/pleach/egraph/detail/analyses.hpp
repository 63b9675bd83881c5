// Brings the analyses of a graph up to date with its new rows and unions.
//
// It goes over the rows that wait in sweeps, from old to young, and so mostly from children to
// parents. A row is made at most once a sweep, however many of its children have changed.
#pragma once

#include <pleach/egraph/analysis.hpp>
#include <pleach/egraph/detail/classes.hpp>

namespace pleach::detail::egraph {

class Analyses {
 public:
  explicit Analyses(Classes& classes) : classes_{classes} {}

  bool empty() const { return all_.empty(); }

  const Facts* find(const void* analysis) const {
    const auto found = std::find_if(all_.begin(), all_.end(), [&](const auto& facts) {
      return facts->analysis.get() == analysis;
    });
    return found != all_.end() ? found->get() : nullptr;
  }

  void add(std::unique_ptr<Facts> facts) {
    if (empty()) {
      classes_.absorbed.emplace();
    }
    all_.push_back(std::move(facts));
    seen_ = 1;
  }

  // This much can be done in the middle of a round, when new rows have no terms yet.
  void join_unions() {
    for (auto& absorbed = classes_.absorbed; absorbed && !absorbed->empty(); absorbed->pop_back()) {
      const Id owner = classes_.leader(absorbed->back());
      for (const auto& facts : all_) {
        if (facts->absorb(owner, absorbed->back())) {
          changed_.insert(owner);
        }
      }
    }
  }

  void update() {
    join_unions();
    for (; !changed_.empty(); changed_.erase(changed_.begin())) {
      wake_users(classes_.leader(*changed_.begin()));
    }
    for (; !empty() && seen_ != classes_.end_of_rows(); ++seen_) {
      waiting_.insert(waiting_.end(), seen_);
    }
    IdMap visits;
    for (auto at = waiting_.begin(); !waiting_.empty(); at = waiting_.erase(at)) {
      at = at != waiting_.end() ? at : waiting_.begin();
      visits.assign(*at, visits.find(*at) + 1);
      // A row that is its own user would not be woken, as it still waits.
      while (make(classes_[*at], visits.find(*at)) && uses_itself(classes_[*at])) {
        visits.assign(*at, visits.find(*at) + 1);
      }
    }
  }

  // It must be up to date, since rows get new numbers.
  void compact() {
    classes_.compact();
    seen_ = classes_.end_of_rows();
  }

 private:
  static constexpr Id most_visits = 1000;

  void wake_users(Id owner) {
    classes_.for_each_user(owner, [this](Id row) { waiting_.insert(row); });
  }

  bool uses_itself(const Classes::Row& row) const {
    const std::span<const Id> children = classes_.children(row);
    return std::count(children.begin(), children.end(), classes_.leader(row.owner)) != 0;
  }

  bool make(const Classes::Row& row, Id visit) {
    if (row.op == 0 || !row.term) {
      return false;
    }
    if (visit > most_visits) {
      throw LimitError{"an analysis does not come to rest: what " + to_text(row.term) +
                       " depends on has changed " + std::to_string(most_visits) +
                       " times; make its join keep the old value in the end"};
    }
    bool changed = false;
    for (const auto& facts : all_) {
      if (facts->make(classes_.leader(row.owner), row.term, classes_.children(row))) {
        wake_users(classes_.leader(row.owner));
        changed = true;
      }
    }
    return changed;
  }

  Classes& classes_;
  std::vector<std::unique_ptr<Facts>> all_;
  Id seen_ = 1;           // the first row that is new
  std::set<Id> changed_;  // classes
  std::set<Id> waiting_;  // rows
};

}  // namespace pleach::detail::egraph
