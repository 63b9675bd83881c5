// Solves cycles through queries that have an `OnCycle`.
//
// A query that is read while it runs gives its `initial`, and all frames from it up are members of
// a cycle (members.hpp). A member whose result changes wakes those that read it. When the head's
// run ends, those that are woken run again (worklist.hpp) until none is left, and the cycle is tied
// into a knot (knots.hpp). To throw is a result like any other, and all exceptions count as the
// same.
//
// A plain query has nothing to give before its first run ends. So the reader is *postponed*: its
// frames are doomed, down to the nearest that can stand in with a value of its own, and run again
// later. If there is no such frame, the loop is an error. Its members take their fallbacks, or
// fail.
#pragma once

#include <pleach/query/detail/cycles/plain_loops.hpp>

namespace pleach::detail {

class FixedPoints final : public Solver {
 public:
  explicit FixedPoints(Worker& worker) : worker_{worker} {}

  void attach_to(Worker& other) const override { other.solver = new FixedPoints{other}; }

  // Whether the running member is to give its fallback. If so, it still reads what led to that.
  bool takes_fallback() {
    const Member& member = top();
    if (member.mode == Mode::recovering) {
      graph_.edges.for_each_read(*member.cell, [&](Id source) {
        graph_.cells.type(source).is_knot() ? void() : frames_.note_read(source);
      });
    }
    return member.mode == Mode::recovering;
  }

  // The number of the running member's run, which is given a value to widen from; or 0 if doomed.
  int begin_widening() {
    Member& member = top();
    if (worker_.sharing != nullptr) {
      worker_.sharing->leave_to_plain_loop();  // The result depends on the entry.
    }
    if (failures_.is_doomed()) {
      return 0;
    }
    if (!member.cell->has_value()) {
      start(member);
    }
    return member.runs + 1;
  }

  void close_cycle(Id id) override {
    if (id == audited_) {
      return;
    }
    if (!is_provisional(graph_.cells[id])) {
      return reach_frame(members_.depth_of(id));
    }
    const Id index = members_.index_of(id);
    members_.join(members_.head_of(index));
    if (const Member& member = members_[index]; member.has_result()) {
      ++worker_.counters.hits;
    } else if (member.has_frame) {
      reach_frame(member.depth);
    } else if (!is_still_awaited(member.awaited) ||
               !try_to_postpone(members_.of(member.awaited).depth)) {
      run_member(index, false);
    }
  }

  void will_store() override { top().has_changed = true; }
  void stored(std::size_t bytes) noexcept override { top().bytes = bytes; }

  void fail() override {
    Member& member = top();
    if (members_.knots.of(*member.cell) != 0) {
      graph_.edges.drop_first(member.id);  // It was being re-checked.
    }
    if (!failures_.is_doomed()) {
      member.ending = Ending::threw;
      set_failure(member, std::current_exception());
    } else {
      member.ending = loop_ != nullptr ? Ending::doomed : Ending::postponed;
    }
  }

  void finish() noexcept override {
    const Id index = members_.index_of(frames_.top().cell);
    Cell& cell = *members_[index].cell;
    failures_.fatal_if_thrown([&] { end_run(members_[index]); });
    worker_.hooks.ended();
    frames_.pop(cell);
    failures_.popped();
    cell.active = true;
    members_[index].has_frame = false;
    failures_.fatal_if_thrown([&] {
      const Component& component = members_.components.back();
      const bool is_asked_for = !members_[index].is_from_worklist;
      const bool is_head = is_asked_for && frames_.size() == component.head;
      const bool may_await_fallback = is_head || members_[index].ending == Ending::doomed;
      if (is_head) {
        iterate(index);
      }
      if (is_asked_for && may_await_fallback && !failures_.is_doomed() && is_provisional(cell) &&
          !members_[index].has_result()) {
        run_member(index, false);
      }
    });
  }

  void enter(Id knot, Id member) noexcept override {
    failures_.fatal_if_thrown([&] { members_.knots.enter(knot, member); });
  }

  void confirm(Id knot) noexcept override {
    failures_.fatal_if_thrown([&] { worker_.counters.rechecks += members_.knots.confirm(knot); });
  }

  void untie(Id knot) noexcept override {
    worker_.hooks.loans.end(frames_.size() + 1);  // Its frame has ended without a run.
    failures_.fatal_if_thrown([&] { graph_.marks.will_change(knot, graph_.cells[knot]); });
  }

  bool repeat(Id id) noexcept override {
    Cell& cell = graph_.cells[id];
    const Id knot = members_.knots.of(cell);
    const auto* const verdict = knot != 0 ? members_.knots.verdict(knot, id) : nullptr;
    if (knot == 0 || (verdict == nullptr && !is_dropped(graph_.cells, id))) {
      return false;
    }
    failures_.fatal_if_thrown([&] {
      if (verdict != nullptr && *verdict != nullptr) {
        failures_.remember(id, std::make_exception_ptr(**verdict));
        cell.failed = true;
        return;
      }
      const Id index = members_.open(id);
      members_[index].mode = verdict != nullptr ? Mode::recovering : Mode::live;
      run_member(index, false);
    });
    return true;
  }

  // A member that is audited reads its own settled value, as it does the others'.
  bool begin_audit(Id id) override {
    const Cell& cell = graph_.cells[id];
    const CycleRules* const rules = graph_.cells.type(id).on_cycle;
    if (const Id knot = members_.knots.of(cell);
        knot != 0 && (!cell.has_value() || (rules != nullptr && rules->widens) ||
                      members_.knots.verdict(knot, id) != nullptr)) {
      return false;
    }
    audited_ = cell.has_value() ? id : 0;
    return true;
  }

  void end_audit() noexcept override { audited_ = 0; }

  void abandon() noexcept override {
    members_.abandon();
    forget();
  }

  void shrink() override { members_.shrink(); }

 private:
  using Mode = Member::Mode;
  using Ending = Member::Ending;

  // What unwinds a frame that is postponed. It is no `std::exception`, since nothing is wrong.
  struct Postponed {};

  // A plain member has no limit of its own. From so many changes on, it may be on a plain loop.
  static constexpr unsigned many_changes = 1024;

  // From then on a loop stands, whatever changes, so that the rounds end.
  static constexpr int most_revivals = 1000;

  Member& top() { return members_.of(frames_.top().cell); }

  // Reading a frame that has no result.

  bool has_initial(Id id) {
    const CycleRules* const rules = graph_.cells.type(id).on_cycle;
    return rules != nullptr && rules->start != nullptr &&
           (!is_provisional(graph_.cells[id]) || members_.of(id).mode == Mode::live);
  }

  bool is_still_awaited(Id id) {
    return id != 0 && members_.of(id).has_frame && !members_.of(id).has_result();
  }

  void reach_frame(std::size_t depth) {
    if (const Id id = frames_[depth].cell; has_initial(id)) {
      members_.join(depth);
      start(members_.of(id));
    } else if (!try_to_postpone(depth)) {
      const CycleError error = worker_.cycle_from(depth);
      for (std::size_t each = depth; each != frames_.size(); ++each) {
        if (members_.is_member(each) || graph_.cells.type(frames_[each].cell).on_cycle != nullptr) {
          members_.join(depth);
          loop_ = std::make_shared<Breakdown>(error, true);
          break;
        }
      }
      failures_.doom_from(depth, std::make_exception_ptr(error));
    }
  }

  // A knot's frame, and a run from the worklist, stand for frames that may have had an `initial`.
  bool try_to_postpone(std::size_t awaited) {
    for (std::size_t depth = frames_.size() - 1; depth != awaited; --depth) {
      const Id id = frames_[depth].cell;
      const bool is_knot = graph_.cells.type(id).is_knot();
      if (is_knot || has_initial(id) ||
          (members_.is_member(depth) && members_.of(id).is_from_worklist)) {
        members_.join(awaited);
        awaited_ = frames_[awaited].cell;
        loop_ = nullptr;
        failures_.doom_from(is_knot ? depth + 1 : depth, postponed_);
        return true;
      }
    }
    return false;
  }

  static void start(Member& member) {
    member.bytes = member.rules->start(*member.cell);
    member.is_known = true;
  }

  // What comes of a run.

  void run_member(Id index, bool is_from_worklist) noexcept {
    Member& member = members_[index];
    member.depth = static_cast<Id>(frames_.size());
    member.has_frame = true;
    member.is_from_worklist = is_from_worklist;
    member.is_queued = member.has_changed = false;
    member.ending = Ending::returned;
    run(worker_, member);
  }

  void end_run(Member& member) {
    member.rank = member.rank != 0 ? member.rank : ++ranks_;
    follow_reads(member);
    if (member.ending == Ending::postponed) {
      member.awaited = awaited_;
      if (!member.has_result() && has_initial(member.id)) {
        start(member);
      }
      return enqueue(member);
    }
    if (member.ending == Ending::doomed) {
      return condemn(member, loop_);
    }
    ++member.runs;
    if (member.ending == Ending::returned && member.cell->failed) {
      member.cell->failed = false;
      member.has_changed = true;
    }
    if (std::exchange(member.is_known, true) && member.has_changed) {
      ++member.changes;
      wake_readers(member, true);
    }
  }

  // Puts on a member's trail the trails of those that it ran, and its own reads unless they are
  // as before.
  void follow_reads(Member& member) {
    Trails& trails = members_.trails;
    Id step = member.own_steps;
    bool is_same = true;
    graph_.edges.for_each_read(*member.cell, [&](Id source) {
      is_same = is_same && (members_.find(source) != nullptr ||
                            (step != member.own_steps_end && trails.cell_after(step++) == source));
    });
    member.own_steps = is_same ? member.own_steps : trails.size();
    graph_.edges.for_each_read(*member.cell, [&](Id source) {
      Member* const found = members_.find(source);
      if (found == nullptr) {
        return is_same ? void() : trails.add(member.trail, source);
      }
      Member& read = *found;
      if (read.depth > member.depth) {
        trails.splice(member.trail, read.trail);
      }
      // No loop can lead only to lower ranks.
      may_have_plain_loop_ |=
          is_plain(member) && is_plain(read) && (read.rank == 0 || read.rank >= member.rank);
    });
    member.own_steps_end = is_same ? member.own_steps_end : trails.size();
  }

  void set_failure(Member& member, const std::exception_ptr& error) {
    failures_.remember(member.id, error);
    graph_.cells.type(member.id).drop_value(*member.cell);
    member.has_changed = !member.cell->failed;
    member.cell->failed = true;
  }

  // The member is on a loop that has no value, or a cycle that does not settle. How far its run got
  // depends on who was asked first, so that emits nothing.
  void condemn(Member& member, const std::shared_ptr<Breakdown>& breakdown) {
    graph_.save_run(member.id);
    graph_.diagnostics.set(member.id, nullptr);
    breakdown->members.push_back(member.id);
    member.breakdown = breakdown;
    if (member.mode == Mode::live && member.rules != nullptr && member.rules->recovers) {
      clear_result(member);
      member.is_known = false;
      member.changes = 0;
      member.mode = Mode::recovering;
      enqueue(member);
    } else {
      set_failure(member, breakdown->thrown);
      member.mode = Mode::condemned;
    }
    wake_readers(member, false);
  }

  void clear_result(Member& member) noexcept {
    graph_.cells.type(member.id).drop_value(*member.cell);
    member.cell->failed = false;
    member.awaited = 0;
  }

  // What led to a loop has changed, so it may be gone. No frame holds any of these values.
  void revive(const Breakdown& loop) {
    for (const Id id : loop.members) {
      if (Member& member = members_.of(id); member.breakdown.get() == &loop) {
        clear_result(member);
        member.mode = Mode::live;
        member.breakdown = nullptr;
        ++member.revivals;
        enqueue(member);
      }
    }
  }

  // A reader that has a frame has yet to read it, unless that is its own.
  void wake_readers(const Member& member, bool wakes_fellows) {
    graph_.edges.for_each_reader(*member.cell, [&](Id id, bool) {
      Member* const reader = members_.find(id);
      if (reader == nullptr || (reader->has_frame && id != member.id)) {
        return !graph_.cells[id].parked;
      }
      Breakdown* const broken = reader->breakdown.get();
      if (broken != nullptr && broken != member.breakdown.get() && broken->is_loop &&
          reader->revivals != most_revivals) {
        broken->is_outdated = true;
        enqueue(*reader);
      } else if (reader->mode == Mode::live ||
                 (reader->mode == Mode::recovering && wakes_fellows)) {
        enqueue(*reader);
      }
      return true;
    });
  }

  void enqueue(Member& member) {
    if (!member.is_queued) {
      push(members_.woken, {members_.index_of(member.id), member.rank});
      member.is_queued = true;
    }
  }

  // The rounds after the first.

  // Returns early if the component turns out to be part of one with a lower head.
  void iterate(Id head) {
    std::vector<Component>& components = members_.components;
    const std::size_t count = components.size();
    components.back().is_iterating = true;
    Worklist worklist{members_.woken, components.back().first_woken};
    do {
      while (const std::optional<Id> index = worklist.take()) {
        if (const auto broken = members_[*index].breakdown; broken && broken->is_outdated) {
          revive(*broken);
        }
        if (members_[*index].mode == Mode::condemned) {
          members_[*index].is_queued = false;
        }
        if (!members_[*index].is_queued) {
          continue;
        }
        run_member(*index, true);
        members_.trails.splice(members_[head].trail, members_[*index].trail);
        if (failures_.is_doomed() || components.size() != count ||
            !components.back().is_iterating) {
          return;
        }
        check_progress(members_[*index]);
      }
    } while (break_plain_loops());
    members_.commit(head);
    if (components.empty()) {
      forget();
    }
  }

  // No cycle is being solved any more.
  void forget() noexcept {
    loop_ = nullptr;
    ranks_ = 0;
    may_have_plain_loop_ = false;
  }

  void check_progress(Member& member) {
    if (!member.has_changed) {
      return;
    }
    const std::uint64_t since = std::exchange(member.changed_at, ++clock_);
    if (const auto changes = static_cast<unsigned>(member.changes); is_plain(member)) {
      if (changes >= many_changes && std::has_single_bit(changes)) {
        break_plain_loops();
      }
    } else if (member.mode != Mode::condemned && member.changes > member.rules->max_rounds) {
      give_up(member, since);
    }
  }

  bool break_plain_loops() {
    if (!may_have_plain_loop_) {
      return false;
    }
    const std::vector<std::vector<Id>> loops = find_plain_loops(graph_, members_);
    for (const std::vector<Id>& loop : loops) {
      const auto error =
          std::make_shared<Breakdown>(CycleErrors::of_loop(graph_.cells, loop), true);
      for (const Id id : loop) {
        condemn(members_.of(id), error);
      }
    }
    return !loops.empty();
  }

  void give_up(const Member& culprit, std::uint64_t since) {
    std::vector<Id> changing;
    for (const Member& member : members_.innermost()) {
      if (member.changed_at != 0 && member.changed_at >= since) {
        changing.push_back(member.id);
      }
    }
    const auto error =
        std::make_shared<Breakdown>(unsettled_error(graph_.cells, changing, culprit.id), false);
    for (Member& member : members_.innermost()) {
      if (member.mode != Mode::condemned) {
        condemn(member, error);
      }
    }
  }

  Worker& worker_;
  QueryGraph& graph_ = worker_.graph;
  Frames& frames_ = worker_.frames;
  Failures& failures_ = worker_.failures;
  Members members_{worker_};
  const std::exception_ptr postponed_ = std::make_exception_ptr(Postponed{});
  std::shared_ptr<Breakdown> loop_;  // of the doom, unless that postpones
  Id awaited_ = 0;                   // if it does
  Id audited_ = 0;
  Id ranks_ = 0;
  std::uint64_t clock_ = 0;  // counts changes
  bool may_have_plain_loop_ = false;
};

}  // namespace pleach::detail
