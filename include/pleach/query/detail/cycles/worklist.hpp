// The order in which the members of a cycle run again: in sweeps, each of which runs a member at
// most once.
//
// Members are ranked as their first runs end, so one comes after what it reads, except round a
// loop. Sweeps go up and down the ranks in turn. One up carries a change along a ring, and one down
// carries it through a nest of loops, or back along a chain whose links go both ways.
#pragma once

#include <pleach/detail/id.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

namespace pleach::detail {

struct Woken {
  Id member;
  Id rank;
  std::uint64_t turn = 0;  // its sweep, and then its place in that

  friend bool operator>(const Woken& a, const Woken& b) { return a.turn > b.turn; }
};

// Takes over the end of a list that nested cycles share, to which anyone may add meanwhile.
class Worklist {
 public:
  Worklist(std::vector<Woken>& woken, std::size_t first)
      : woken_{woken}, first_{first}, sorted_{first} {}

  std::optional<Id> take() noexcept {
    while (sorted_ != woken_.size()) {
      woken_[sorted_].turn = next_turn(woken_[sorted_].rank);
      std::push_heap(woken_.data() + first_, woken_.data() + ++sorted_, std::greater{});
    }
    if (sorted_ == first_) {
      return std::nullopt;
    }
    std::pop_heap(woken_.data() + first_, woken_.data() + sorted_--, std::greater{});
    const Woken taken = woken_.back();
    woken_.pop_back();
    now_ = taken.turn;
    return taken.member;
  }

 private:
  std::uint64_t next_turn(Id rank) const {
    const std::uint64_t sweep = now_ >> 32U;
    const Id place = sweep % 2 == 0 ? rank : ~rank;
    return place > static_cast<Id>(now_) ? sweep << 32U | place : (sweep + 1) << 32U | ~place;
  }

  std::vector<Woken>& woken_;
  std::size_t first_;
  std::size_t sorted_;          // The list is a heap up to here.
  std::uint64_t now_ = ~Id{0};  // The first runs were the first sweep.
};

}  // namespace pleach::detail
