// The members of each class at one moment. A round searches this while it changes the graph, and so
// need not collect its matches first.
#pragma once

#include <pleach/egraph/detail/classes.hpp>

namespace pleach::detail::egraph {

class Snapshot {
 public:
  struct Member {
    Id op, owner, row;
    std::uint32_t stamp, first;
  };

  // Members whose stamp is above `clock()` have changed since.
  Snapshot(Classes& classes, Id end_of_operators)
      : changes_{classes.changes()}, clock_{classes.clock++}, members_(classes.row_count()) {
    std::vector<Id> by_operator(members_.size());
    std::vector<Id> places(end_of_operators + 1);
    starts_.resize(classes.end_of_classes() + 2);
    std::size_t child_count = 0;
    for (Id id = 1; id != classes.end_of_rows(); ++id) {
      if (Classes::Row& row = classes[id]; row.op != 0) {
        const Id owner = classes.leader(row.owner);
        row.stamp = std::exchange(row.owner, owner) != owner ? clock_ : row.stamp;
        ++places[row.op + 1];
        ++starts_[owner + 2];
        child_count += row.arity;
      }
    }
    std::partial_sum(places.begin(), places.end(), places.begin());
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (Id id = 1; id != classes.end_of_rows(); ++id) {
      if (classes[id].op != 0) {
        by_operator[places[classes[id].op]++] = id;
      }
    }
    for (const Id id : by_operator) {
      const Classes::Row& row = classes[id];
      members_[starts_[row.owner + 1]++] = {row.op, row.owner, id, row.stamp, 0};
    }
    children_.reserve(child_count);
    for (Member& member : members_) {
      member.first = static_cast<std::uint32_t>(children_.size());
      for (const Id child : classes.children(classes[member.row])) {
        children_.push_back(child);
      }
    }
  }

  bool is_of(const Classes& classes) const { return changes_ == classes.changes(); }
  std::uint32_t clock() const { return clock_; }
  Id end_of_classes() const { return static_cast<Id>(starts_.size() - 2); }

  // By class, then by operator, then by age.
  std::span<const Member> members() const { return members_; }
  std::span<const Member> members(Id owner) const {
    return {members_.data() + starts_[owner], members_.data() + starts_[owner + 1]};
  }

  Id child(const Member& member, std::size_t slot) const { return children_[member.first + slot]; }

 private:
  std::size_t changes_;
  std::uint32_t clock_;
  std::vector<Member> members_;
  std::vector<Id> starts_, children_;
};

using Member = Snapshot::Member;

}  // namespace pleach::detail::egraph
