// The queries on the cycles that are being solved: how they come to be members, and how they leave.
//
// A member is provisional and active, so each read of it comes to the solver. Its cell holds its
// latest result and edges, and what it had before is set aside here. So no reader outside hears of
// a change until the cycle has settled, and then only if the settled value is another.
//
// Members are grouped as in the path-based search for strongly connected components. To read one
// joins all frames from its component's *head* up, and any components among them, into that one.
#pragma once

#include <pleach/query/detail/cycles/breakdown.hpp>
#include <pleach/query/detail/cycles/knots.hpp>
#include <pleach/query/detail/cycles/trails.hpp>
#include <pleach/query/detail/cycles/worklist.hpp>
#include <pleach/query/detail/run/worker.hpp>

namespace pleach::detail {

// What a query had before it was a member.
struct Former {
  const void* value = nullptr;  // in `box`, or in the journal's
  void* box = nullptr;          // owned
  std::size_t bytes = 0;
  Diagnostics::List emitted{};  // These three are kept if it was clean.
  Id reads = 0;
  bool has_run = false;  // whether they still are
  bool emits = false;
  bool clean = false;
  bool dropped = false;
};

struct Member : Place {
  enum class Mode : std::uint8_t {
    live,        // it runs its function
    recovering,  // it runs its fallback
    condemned,   // it has failed with its breakdown's error
  };
  enum class Ending : std::uint8_t { returned, threw, postponed, doomed };

  const CycleRules* rules;
  Former former;
  std::shared_ptr<Breakdown> breakdown{};  // unless it is live
  std::size_t bytes = 0;
  std::uint64_t changed_at = 0;  // by the solver's clock
  Trail trail{};
  Id own_steps = 0;  // The last run that added to the trails added from here up to the next.
  Id own_steps_end = 0;
  Id depth = 0;    // of its last frame
  Id rank = 0;     // from the end of its first run
  Id awaited = 0;  // the cell whose first result it was postponed for
  int runs = 0;
  int changes = 0;
  int revivals = 0;
  Mode mode = Mode::live;
  Ending ending = Ending::returned;  // of its last run
  bool has_frame = true;
  bool is_from_worklist = false;  // The frame below its own has not asked for it.
  bool is_queued = false;
  bool is_known = false;     // A reader may have seen a result of it.
  bool has_changed = false;  // in this run; at the end, from what it had before
  bool is_repeat = false;    // It is only getting back a result that it had, so it keeps its edges.

  bool has_result() const { return cell->has_value() || cell->failed; }
};

// Each list is shared, and a component has it from there on.
struct Component {
  std::size_t head;  // the depth of its lowest frame
  Id first_member;
  Id first_step;
  std::size_t first_woken;
  bool is_iterating = false;
};

class Members {
 public:
  explicit Members(Worker& worker)
      : knots{worker.graph}, trails{worker.graph}, worker_{worker}, graph_{worker.graph} {}

  Knots knots;
  Trails trails;
  std::vector<Woken> woken;
  std::vector<Component> components;

  // A reference to a member lasts until another is added.
  Member& operator[](Id index) { return members_[index]; }
  Id index_of(Id cell) const { return indices_.find(cell) - 1; }
  Member& of(Id cell) { return members_[index_of(cell)]; }

  // Null unless it is one of this worker's.
  Member* find(Id cell) {
    const Id place = is_provisional(graph_.cells[cell]) ? indices_.find(cell) : 0;
    return place != 0 ? &members_[place - 1] : nullptr;
  }

  std::span<Member> innermost() {
    return std::span{members_}.subspan(components.back().first_member);
  }

  // The depth of the head of a member's component.
  std::size_t head_of(Id index) const {
    auto component = components.rbegin();
    while (component->first_member > index) {
      ++component;
    }
    return component->head;
  }

  // The depth of the frame of a cell that is no member.
  std::size_t depth_of(Id cell) const {
    std::size_t depth = worker_.frames.size();
    for (auto passed = components.rbegin(); worker_.frames[--depth].cell != cell;) {
      depth = is_member(depth) ? passed++->head : depth;
    }
    return depth;
  }

  bool is_member(std::size_t depth) const {
    return is_provisional(graph_.cells[worker_.frames[depth].cell]);
  }

  // Makes one component of all frames from `depth` up.
  void join(std::size_t depth) {
    make_room(components);
    Component joined = component_at(depth);
    for (std::size_t next = worker_.frames.size(); next > depth;) {
      if (!is_member(next - 1)) {
        worker_.note_cycle(--next, depth);
        enrol_frame(next);
      } else if (next = components.back().head; next > depth) {
        joined = components.back();
        components.pop_back();
      } else {
        return;
      }
    }
    joined.head = depth;
    joined.is_iterating = false;
    components.push_back(joined);
  }

  // Makes a component of a clean query that is about to run.
  Id open(Id id) {
    graph_.will_settle(id, graph_.cells[id]);
    components.push_back(component_at(worker_.frames.size()));
    enrol(id, worker_.frames.size());
    members_.back().is_repeat = true;
    return index_of(id);
  }

  // The innermost component has settled. If this throws, it can still be abandoned.
  void commit(Id head) {
    const std::span<Member> all = innermost();
    Trail& outside = members_[head].trail;
    Id tied = 0;
    std::size_t clean = 0;
    bool widens = false;
    for (Member& member : all) {
      clean += member.former.clean ? 1U : 0U;
      widens = widens || (member.rules != nullptr && member.rules->widens);
      trails.splice(outside, member.trail);
      if (member.is_repeat) {
        trails.add(outside, member.id);
        restore_run(member);
      } else {
        ++tied;
        announce(member);
      }
    }
    const Id knot = tied != 0 ? knots.take(members_[head].id, clean == graph_.clean_members) : 0;
    if (knot != 0) {
      for (const Member& member : all) {
        if (!member.is_repeat) {
          graph_.save_run(member.id);
          graph_.edges.put_first(member.id, knot);
        }
      }
      knots.tie(knot, trails.distinct(outside), {tied, members_[head].id, verdicts(), widens});
    }
    // As after any run, the frame below needs a value that has changed even if it is re-checking.
    if (const Member& own = members_[head];
        !own.former.clean && own.has_changed && graph_.cells.type(own.id).sized) {
      worker_.hooks.loans.lend(own.id, worker_.frames.size());
    }
    knots.settle(all);
    if (graph_.keeper != nullptr && knot != 0) {
      worker_.failures.fatal_if_thrown([&] { graph_.keeper->solved(knot); });
    }
    for (Member& member : all) {
      keep_result(member);
    }
    close(components.back());
    components.pop_back();
  }

  // Leaves each member as it was, but dirty unless it was clean.
  void abandon() noexcept {
    for (Member& member : members_) {
      put_back(member);
    }
    close({});
    components.clear();
  }

  void shrink() {
    give_back_room(members_);
    give_back_room(woken);
    give_back_room(components);
    indices_.shrink();
    knots.shrink();
    trails.shrink();
  }

 private:
  Component component_at(std::size_t depth) const {
    return {depth, static_cast<Id>(members_.size()), trails.size(), woken.size()};
  }

  // A frame that is re-checking cannot go on, since what it reads is no longer settled.
  void enrol_frame(std::size_t depth) {
    const Id id = worker_.frames[depth].cell;
    if (Cell& cell = graph_.cells[id]; cell.state() == State::suspect) {
      graph_.states.outdate(id, cell, worker_.frames.top().cell, graph_.states.is_heard());
    }
    if (!graph_.cells.type(id).is_knot()) {
      enrol(id, depth);
    }
  }

  void enrol(Id id, std::size_t depth) {
    make_room(members_);
    indices_.make_room(id);
    Cell& cell = graph_.cells[id];
    const CellType& type = graph_.cells.type(id);
    Former former{.emits = cell.emits, .clean = cell.state() == State::clean};
    former.value = graph_.save_value(id);
    if (cell.has_value()) {
      former.value = former.box = type.take_value(cell);
    } else if (former.clean) {
      former.reads = graph_.edges.copy_reads(id);
      former.emitted = graph_.diagnostics.of(id);
      former.has_run = true;
    }
    if (type.sized) {
      former.bytes = static_cast<SizedCell&>(cell).bytes;
      former.dropped = static_cast<SizedCell&>(cell).dropped;
      graph_.budget.remove(id);
    }
    const bool is_repeat = former.clean && former.dropped;
    Member& added = members_.emplace_back(Member{{id, &cell}, type.on_cycle, std::move(former)});
    added.depth = static_cast<Id>(depth);
    added.is_repeat = is_repeat;
    graph_.clean_members += added.former.clean ? 1U : 0U;
    indices_.insert(id, static_cast<Id>(members_.size()));
    States::enrol(cell);
  }

  // Tells the readers outside if the result is news.
  void announce(Member& member) {
    const Cell& cell = *member.cell;
    member.has_changed = member.former.clean ? cell.has_value()
                                             : cell.caught || member.former.value == nullptr ||
                                                   !graph_.cells.type(member.id).holds_boxed(
                                                       cell, member.former.value);
    if (member.has_changed) {
      graph_.marks.will_change(member.id, cell);
    }
  }

  std::shared_ptr<Verdicts> verdicts() {
    const std::span<Member> all = innermost();
    if (std::none_of(all.begin(), all.end(),
                     [](const Member& each) { return each.mode == Member::Mode::recovering; })) {
      return nullptr;
    }
    auto found = std::make_shared<Verdicts>();
    for (const Member& member : all) {
      if (member.mode == Member::Mode::condemned) {
        (*found)[member.id] = {member.breakdown, &member.breakdown->error};
      } else if (member.mode == Member::Mode::recovering) {
        (*found)[member.id] = nullptr;
      }
    }
    return found;
  }

  // A widened value depends on the rounds that led to it, so the budget must not take it.
  void keep_result(Member& member) noexcept {
    Cell& cell = *member.cell;
    const CellType& type = graph_.cells.type(member.id);
    cell.caught = cell.failed || (cell.caught && member.former.clean);
    if (member.former.box != nullptr) {
      type.drop_box(member.former.box);
    }
    graph_.edges.drop_from(member.former.reads);
    if (type.sized && cell.has_value() && (member.rules == nullptr || !member.rules->widens)) {
      graph_.budget.add(member.id, member.bytes);
    }
  }

  void put_back(Member& member) noexcept {
    Cell& cell = *member.cell;
    const CellType& type = graph_.cells.type(member.id);
    type.drop_value(cell);
    restore_run(member);
    cell.emits = member.former.emits;
    States::restore(cell, member.former.clean ? State::clean : State::dirty);
    if (type.sized) {
      static_cast<SizedCell&>(cell).dropped = member.former.dropped;
    }
    if (member.former.box != nullptr && type.put_value(cell, member.former.box) && type.sized) {
      graph_.budget.add(member.id, member.former.bytes);
    }
  }

  void restore_run(Member& member) noexcept {
    if (std::exchange(member.former.has_run, false)) {
      graph_.edges.restore_reads(member.id, std::exchange(member.former.reads, 0));
      graph_.diagnostics.set(member.id, member.former.emitted.get());
    }
  }

  void close(const Component& component) noexcept {
    for (; members_.size() > component.first_member; members_.pop_back()) {
      members_.back().cell->active = false;
      graph_.clean_members -= members_.back().former.clean ? 1U : 0U;
      indices_.erase(members_.back().id, static_cast<Id>(members_.size()));
    }
    trails.keep_first(component.first_step);
    woken.resize(component.first_woken);
  }

  Worker& worker_;
  QueryGraph& graph_;
  std::vector<Member> members_;
  IdMap indices_;  // by cell, from 1
};

}  // namespace pleach::detail
