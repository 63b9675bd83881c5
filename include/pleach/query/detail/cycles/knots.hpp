// What is left of a cycle once it has settled.
//
// A member's value rests on every round, and not only on its last run: `a = b || x` reads `x` just
// while `b` is false. And no member can be re-checked without the others. So each gets a first read
// of a *knot*, a hidden cell that reads all that any round read from outside the cycle, in the
// order read. To the marks and the re-check, the cycle is then one query. If nothing that the knot
// read has changed, all members are confirmed with it; otherwise all are dirty, and start from
// `initial`.
//
// A member that runs leaves its knot. One that is left short of members confirms none.
#pragma once

#include <pleach/query/detail/cell_type.hpp>
#include <pleach/query/detail/graph/graph.hpp>
#include <pleach/query/errors.hpp>

#include <map>
#include <span>

namespace pleach::detail {

// The members whose result no run of theirs would give: an error, or with none, their fallback.
using Verdicts = std::map<Id, std::shared_ptr<const CycleError>>;

// The value of a knot.
struct Tie {
  Id members;
  Id head;                             // the member from which its reads are in order
  std::shared_ptr<Verdicts> verdicts;  // null unless a member took its fallback
  bool widens;
};

class Knots {
 public:
  explicit Knots(QueryGraph& graph) : graph_{graph} {}

  static const CellType& type() {
    static constexpr CellType knot =
        Signature<Cell, Tie>::hidden_type(Purpose::knot, name, type_id<Tie>);
    return knot;
  }

  // The knot that a query reads, or 0.
  Id of(const Cell& cell) const {
    const Id first = cell.reads != 0 ? graph_.edges[cell.reads].source : 0;
    return first != 0 && graph_.cells.type(first).is_knot() ? first : 0;
  }

  const Tie* tie_of(Id knot) const { return at(knot).has_value() ? &at(knot).value : nullptr; }

  // Whether a query is on a cycle whose results are not just what each member's run gives.
  bool is_overruled(const Cell& cell) const {
    const Id knot = of(cell);
    const Tie* const tie = knot != 0 ? tie_of(knot) : nullptr;
    return knot != 0 && (tie == nullptr || tie->verdicts != nullptr || tie->widens);
  }

  const Verdicts::mapped_type* verdict(Id knot, Id member) const {
    const Tie* const tie = tie_of(knot);
    if (tie == nullptr || tie->verdicts == nullptr) {
      return nullptr;
    }
    const auto found = tie->verdicts->find(member);
    return found != tie->verdicts->end() ? &found->second : nullptr;
  }

  // A knot that no query relies on. Those of one head are used again, so that edits add no cells.
  // A clean one may be relied on by a clean query whose edges another component has set aside.
  Id take(Id head, bool may_be_clean) {
    Table& table = graph_.cells.table(type());
    const std::uint32_t tag = head * 0x9e3779b1U;
    Id id = table.hashed.find(tag, [&](Id each) { return is_spare(at(each), may_be_clean); });
    if (id == 0) {
      const Slot slot = graph_.entrance != nullptr ? graph_.entrance->claim(table, tag, false)
                                                   : graph_.claim(table, tag, false);
      new (slot.memory) Knot{State::dirty};
      graph_.file(table, {id = slot.id, tag, false});
    }
    graph_.will_settle(id, at(id));
    graph_.will_store(id, at(id));
    return id;
  }

  // Its members have been given their reads of it. If this throws, the knot reads what it did.
  void tie(Id id, Reads outside, Tie tie) {
    store(id, outside, std::move(tie));
    at(id).needed = true;
    States::settle(at(id));
  }

  // A knot's re-check starts, for `entry`. The old head may be a key that the entry no longer leads
  // to, so the reads are put in the order that the members' last runs would make them from there.
  void enter(Id id, Id entry) {
    Knot& knot = at(id);
    if (!knot.has_value() || knot.value.head == entry) {
      return;
    }
    std::vector<Id> reads;
    std::vector<Id> path;  // the next edge of each member on it
    IdSet seen;
    const auto reach = [&](Id source) {
      if (const Cell& cell = graph_.cells[source]; of(cell) != id) {
        reads.push_back(source);
      } else if (seen.insert(source)) {
        path.push_back(graph_.edges[cell.reads].next_read);
      }
    };
    for (reach(entry); !path.empty();) {
      if (const Id edge = path.back(); edge != 0) {
        path.back() = graph_.edges[edge].next_read;
        reach(graph_.edges[edge].source);
      } else {
        path.pop_back();
      }
    }
    graph_.edges.for_each_read(knot, [&](Id source) { reads.push_back(source); });
    Tie turned = knot.value;
    turned.head = entry;
    graph_.save_value(id);
    Id* const first = reads.data();
    store(id, {first, drop_repeats(graph_.cells, first, first + reads.size())}, std::move(turned));
  }

  // Returns how many members it has confirmed. With none, the knot is dirty.
  std::size_t confirm(Id id) {
    Knot& knot = at(id);
    members_.clear();
    graph_.edges.for_each_reader(knot, [&](Id reader, bool) {
      if (Cell& cell = graph_.cells[reader]; cell.state() == State::suspect) {
        push(members_, {reader, &cell});
      }
      return true;
    });
    if (!knot.has_value() || members_.size() != knot.value.members) {
      graph_.states.outdate(id, knot);
      return 0;
    }
    for (const Place member : members_) {
      graph_.will_settle(member.id, *member.cell);
    }
    settle(std::span{members_});
    States::settle(knot);
    return members_.size();
  }

  // Makes the members of a cycle clean. A diagnostic under one may be under all.
  template <class Member>
  void settle(std::span<Member> members) noexcept {
    for (const Place& member : members) {
      States::settle(*member.cell);
      member.cell->emits = false;
    }
    const auto emits = [&](const Place& member) {
      graph_.diagnostics.settle(member.id);
      return member.cell->emits;
    };
    if (graph_.diagnostics.in_use() && std::any_of(members.begin(), members.end(), emits)) {
      for (const Place& member : members) {
        member.cell->emits = true;
      }
    }
  }

  void shrink() { std::vector<Place>{}.swap(members_); }

 private:
  using Knot = Entry<Cell, Tie>;

  static std::string name() { return "a cycle"; }

  Knot& at(Id id) const { return static_cast<Knot&>(graph_.cells[id]); }

  void store(Id id, Reads outside, Tie tie) {
    graph_.record_run(id, outside);
    at(id).store(std::move(tie));
    at(id).emits = false;  // What only earlier rounds read has no part in the diagnostics.
  }

  bool is_spare(const Knot& knot, bool may_be_clean) const {
    if (knot.state() != State::clean) {
      return !knot.active;
    }
    bool spare = may_be_clean;
    graph_.edges.for_each_reader(knot, [&](Id reader, bool) {
      const Cell& cell = graph_.cells[reader];
      return spare = spare && cell.state() != State::clean && !cell.active;
    });
    return spare;
  }

  QueryGraph& graph_;
  std::vector<Place> members_;
};

}  // namespace pleach::detail
