// The choices that a search has made on the way to a match: the members that it has entered, and
// the places that it has pinned. A hole's depth is the position here of the member that it is a
// child of.
#pragma once

#include <pleach/detail/push.hpp>
#include <pleach/egraph/detail/choices.hpp>

namespace pleach::detail::egraph {

class Trail {
 public:
  Trail(State& state, const Snapshot& snapshot)
      : state_{state}, operators_{state.operators}, snapshot_{snapshot}, smallest_{state} {}

  // A match is new if a member has a stamp above `since`. `width` is how many members a match has,
  // if that is known, so that the last need not be tried where it would make an old match.
  std::uint32_t since = 0;
  std::size_t width = 0;

  bool is_new() const { return entered_.back().is_new; }
  std::size_t size() const { return entered_.size(); }
  const Member& root() const { return *entered_[0].member; }

  void start(const Member& root) {
    entered_.clear();
    pins_.clear();
    push(entered_, {nullptr, &root, &root + 1, nullptr, root.stamp > since});
  }

  // Of a hole, or of the root's shape.
  Id class_at(const Node& place) const {
    const Hole* const hole = operators_.as_hole(place);
    return hole != nullptr ? snapshot_.child(*entered_[hole->depth].member, hole->slot)
                           : root().owner;
  }

  // Something that depends on more than the operator of the last member has been asked.
  void note_question() { entered_.back().was_asked = true; }

  const Node* enter(const Node& hole, const TypeId& type) {
    note_question();
    const std::span<const Member> members = snapshot_.members(class_at(hole));
    push(entered_, {&hole, members.data(), members.data() + members.size(), &type});
    return first_fitting(0);
  }

  const Node* next() {
    Entered& last = entered_.back();
    const Id op = last.member++->op;
    if (!last.was_asked) {
      skip(last, op);
    }
    return first_fitting(op);
  }

  bool pin(const Node& place, const Node* like, Accepts accepts, bool is_term) {
    note_question();
    const Id owner = class_at(place);
    if (like == nullptr ? !has_fitting(owner, accepts)
        : is_term       ? state_.terms.find(handle_of(*like)) != state_.classes.leader(owner)
                        : class_at(*like) != owner) {
      return false;
    }
    // Where `x(pattern)` follows a bare `x`, it is the first that must look like the second.
    const Hole* const earlier = like != nullptr && !is_term ? operators_.as_hole(*like) : nullptr;
    const bool is_turned = earlier != nullptr && depth_of(place) > earlier->depth;
    pins_.push_back({is_turned ? like : &place, is_turned ? &place : like, accepts, is_term});
    return true;
  }

  void unpin() { pins_.pop_back(); }

  // The term that has matched, with the smallest one of each class that was not entered.
  Ref<> term(std::size_t depth = 0) {
    return smallest_.term_of(*entered_[depth].member, [&](std::size_t slot) {
      return term_at(operators_.hole(depth, slot));
    });
  }

 private:
  struct Entered {
    const Node* place = nullptr;
    const Member *member = nullptr, *end = nullptr;
    const TypeId* type = nullptr;
    bool is_new = false;  // it, or any before it
    bool was_asked = false;
  };

  struct Pin {
    const Node *place, *like;
    Accepts accepts;
    bool is_term;
  };

  static void skip(Entered& at, Id op) {
    if (at.member != at.end && at.member->op == op) {
      at.member =
          std::partition_point(at.member, at.end, [op](const Member& m) { return m.op == op; });
    }
  }

  // `fitting` is an operator that is known to be of the type.
  const Node* first_fitting(Id fitting) {
    Entered& last = entered_.back();
    const bool was_new = (&last)[-1].is_new;
    while (last.member != last.end) {
      const Id op = last.member->op;
      if (op != fitting && operators_.shape(op).kind->id != *last.type) {
        skip(last, op);
        continue;
      }
      fitting = op;
      last.is_new = was_new || last.member->stamp > since;
      if (last.is_new || entered_.size() != width) {
        last.was_asked = false;
        return &operators_.shape(op, entered_.size() - 1);
      }
      ++last.member;
    }
    entered_.pop_back();
    return nullptr;
  }

  bool has_fitting(Id owner, Accepts accepts) const {
    const std::span<const Member> members = snapshot_.members(owner);
    return std::any_of(members.begin(), members.end(),
                       [&](const Member& member) { return accepts(operators_.shape(member.op)); });
  }

  // 0 if it has not been entered.
  std::size_t depth_of(const Node& place) const {
    const auto found = std::find_if(entered_.begin(), entered_.end(),
                                    [&](const Entered& each) { return each.place == &place; });
    return found != entered_.end() ? static_cast<std::size_t>(found - entered_.begin()) : 0;
  }

  Ref<> term_at(const Node& place) {
    if (const std::size_t depth = depth_of(place); depth != 0) {
      return term(depth);
    }
    const auto pin = std::find_if(pins_.rbegin(), pins_.rend(),
                                  [&](const Pin& each) { return each.place == &place; });
    if (pin == pins_.rend()) {
      const Hole& hole = value_of<Hole>(place);
      return smallest_.smallest_child(*entered_[hole.depth].member, hole.slot);
    }
    return pin->like == nullptr ? smallest_.smallest(class_at(place), pin->accepts)
           : pin->is_term       ? handle_of(*pin->like)
                                : term_at(*pin->like);
  }

  State& state_;
  Operators& operators_;
  const Snapshot& snapshot_;
  Choices smallest_;
  std::vector<Entered> entered_;
  std::vector<Pin> pins_;
};

}  // namespace pleach::detail::egraph
