// What features/loans.hpp does, for a worker that may not be a value's only borrower: each loan is
// a hold. All of this needs the engine's lock, but for `has_from`.
#pragma once

#include <pleach/query/detail/features/budget.hpp>
#include <pleach/query/detail/graph/room.hpp>

namespace pleach::detail {

class HeldLoans {
 public:
  explicit HeldLoans(Budget& budget) : budget_{budget} {}

  bool has_from(std::size_t depth) const { return !loans_.empty() && loans_.back().depth >= depth; }

  void add(Id id, std::size_t depth) {
    if (lent_.find(id) == 0) {
      make_room(loans_);
      lent_.assign(id, 1);
      loans_.push_back({id, depth});
      budget_.hold(id);
    }
  }

  void end_from(std::size_t depth) noexcept {
    for (; has_from(depth); loans_.pop_back()) {
      lent_.assign(loans_.back().id, 0);
      budget_.release(loans_.back().id);
    }
  }

 private:
  struct Loan {
    Id id;
    std::size_t depth;
  };

  Budget& budget_;
  std::vector<Loan> loans_;
  IdMap lent_;
};

}  // namespace pleach::detail
