// The values that one worker's frames have read, which the budget may not drop meanwhile.
//
// A value is lent to the lowest frame that has read it, which outlasts any other that has. The lent
// ones form a stack through the links of the budget's list, so nothing here allocates.
#pragma once

#include <pleach/query/detail/features/budget.hpp>
#include <pleach/query/detail/run/sharing.hpp>

namespace pleach::detail {

class Loans {
 public:
  explicit Loans(Budget& budget) : budget_{budget} {}

  bool empty() const { return last_ == 0; }

  // Several workers may borrow one value, so each then keeps a list of its own.
  void share(Sharing& sharing) noexcept {
    sharing_ = &sharing;
    last_ = ~Id{0};  // It never looks empty.
  }

  // No loan may be outstanding to a frame deeper than `depth`.
  void lend(Id id, std::size_t depth) noexcept {
    if (sharing_ != nullptr) [[unlikely]] {
      sharing_->lend(id, depth);
    } else if (!budget_.at(id).lent) {
      budget_.change(id, [&](SizedCell& cell) {
        cell.lent = true;
        cell.borrower = static_cast<Id>(depth);
        cell.older = std::exchange(last_, id);
      });
    }
  }

  // Ends the loans to the frames at `depth` and deeper.
  [[gnu::noinline]] void end(std::size_t depth) noexcept {
    if (sharing_ != nullptr) {
      return sharing_->end_loans(depth);
    }
    Id ended = 0;  // in the order lent
    while (last_ != 0 && budget_.at(last_).borrower >= depth) {
      const Id id = last_;
      last_ = std::exchange(budget_.at(id).older, ended);
      ended = id;
    }
    while (ended != 0) {
      budget_.change(std::exchange(ended, budget_.at(ended).older),
                     [](SizedCell& cell) { cell.lent = false; });
    }
    budget_.trim();
  }

 private:
  friend struct Invariants;

  Budget& budget_;
  Id last_ = 0;
  Sharing* sharing_ = nullptr;
};

}  // namespace pleach::detail
