// What the members of a cycle read from outside it, in the order read.
//
// A knot is re-checked in that order, so that a read which another guards is never made without it.
// But a member's reads are known only as its run ends, after those of the members that it ran. So
// each has a linked *trail*, into which theirs are spliced.
//
// The budget does not drop a value that is on a trail, since each round would compute it again.
#pragma once

#include <pleach/query/detail/graph/graph.hpp>

namespace pleach::detail {

struct Trail {
  Id first = 0;  // These are steps, from 1.
  Id last = 0;
};

class Trails {
 public:
  explicit Trails(QueryGraph& graph) : graph_{graph} {}

  Id size() const { return static_cast<Id>(steps_.size()); }

  // What the step after the first `count` reads.
  Id cell_after(Id count) const { return steps_[count].cell; }

  void add(Trail& trail, Id cell) {
    push(steps_, {cell, 0});
    if (graph_.cells.type(cell).sized) {
      graph_.budget.hold(cell);
    }
    Trail step{size(), size()};
    splice(trail, step);
  }

  // Moves all of `other` to the end of `trail`.
  void splice(Trail& trail, Trail& other) noexcept {
    if (other.first != 0 && &other != &trail) {
      (trail.first == 0 ? trail.first : steps_[trail.last - 1].next) = other.first;
      trail.last = std::exchange(other, {}).last;
    }
  }

  // Each cell on the trail once. The list lasts until the next call.
  Reads distinct(const Trail& trail) {
    listed_.clear();
    for (Id step = trail.first; step != 0; step = steps_[step - 1].next) {
      push(listed_, steps_[step - 1].cell);
    }
    Id* const first = listed_.data();
    return {first, drop_repeats(graph_.cells, first, first + listed_.size())};
  }

  void keep_first(Id count) noexcept {
    for (; size() > count; steps_.pop_back()) {
      if (graph_.cells.type(steps_.back().cell).sized) {
        graph_.budget.release(steps_.back().cell);
      }
    }
  }

  void shrink() {
    listed_.clear();
    give_back_room(listed_);
    give_back_room(steps_);
  }

 private:
  struct Step {
    Id cell;
    Id next;
  };

  QueryGraph& graph_;
  std::vector<Step> steps_;
  std::vector<Id> listed_;
};

}  // namespace pleach::detail
