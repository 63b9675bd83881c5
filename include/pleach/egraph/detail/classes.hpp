// Congruence closure over numbers. A *row* is an e-node: an operator and the classes of its
// children. Between calls, every child is a leader, and no two live rows are alike.
//
// A union moves the uses of the lighter class, so each use moves O(log n) times, and a row's hash
// is a sum over its children, so a move costs O(1) however wide the row is.
#pragma once

#include <pleach/detail/id_table.hpp>
#include <pleach/egraph/detail/proofs.hpp>

#include <span>

namespace pleach::detail::egraph {

class Classes {
 public:
  struct Row {
    Id op = 0;     // 0 once it has proved to be a copy of an older row
    Id owner = 0;  // its class, though perhaps no longer the leader
    std::uint32_t first = 0, arity = 0;
    std::uint32_t tag = 0;
    std::uint32_t stamp = 0;  // the `clock` when it last changed
    Ref<> term{};             // the first that it was added for, if any was real
  };

  std::uint32_t clock = 1;
  std::optional<Proofs> proofs;
  std::optional<std::vector<Id>> absorbed;  // if anything wants to know of each union

  std::size_t class_count() const { return class_count_; }
  std::size_t row_count() const { return table_.size(); }
  std::size_t changes() const { return changes_; }

  // Both are numbered from 1, rows by age, and these are one past the last.
  Id end_of_classes() const { return static_cast<Id>(classes_.size()); }
  Id end_of_rows() const { return static_cast<Id>(rows_.size()); }

  Row& operator[](Id row) { return rows_[row]; }
  std::span<const Id> children(const Row& row) const {
    return {children_.data() + row.first, row.arity};
  }

  Id leader(Id id) {
    while (classes_[id].leader != id) {
      id = classes_[id].leader = classes_[classes_[id].leader].leader;
    }
    return id;
  }

  // Of a leader. Some may be dead.
  template <class Visit>
  void for_each_user(Id id, Visit visit) const {
    for (Id use = classes_[id].uses; use != 0; use = uses_[use].next) {
      visit(uses_[use].row);
    }
  }

  // `given` are leaders.
  Id find(Id op, std::span<const Id> given) const { return find(op, given, tag_of(op, given)); }

  // The row, which if it is new goes in the leader `into`, or else in a class of its own.
  Id add(Id op, std::span<const Id> given, Id into = 0) {
    const std::uint32_t tag = tag_of(op, given);
    const Id known = find(op, given, tag);
    return known != 0 ? known : add_new(op, given, tag, into);
  }

  // `why()` gives what the proofs need, and is called only if they do.
  template <class Why>
  void unite(Id a, Id b, Why why) {
    join(a, b, why);
    while (!pending_.empty()) {
      const Id row = pending_.back();
      pending_.pop_back();
      file(row);
    }
  }

  // Gives back the room of dead rows. The rest keep their order, but not their numbers.
  void compact() {
    std::erase_if(rows_, [this](const Row& row) { return row.op == 0 && &row != rows_.data(); });
    table_ = IdTable{}.select([](std::uint32_t, Id) { return true; }, rows_.size());
    for (Class& each : classes_) {
      each.uses = 0;
    }
    Id end = 1;
    for (Id id = 1; id != end_of_rows(); ++id) {
      Row& row = rows_[id];
      for (Id use = std::exchange(row.first, end); end != row.first + row.arity; ++use, ++end) {
        children_[end] = children_[use];
        uses_[end] = {id, std::exchange(classes_[children_[end]].uses, end)};
      }
      table_.insert(row.tag, id);
    }
    children_.resize(end);
    uses_.resize(end);
    rows_.shrink_to_fit();
    children_.shrink_to_fit();
    uses_.shrink_to_fit();
  }

 private:
  struct Class {
    Id leader = 0;
    Id uses = 0;  // the first of a list
    std::uint32_t weight = 0;
  };

  struct Use {
    Id row = 0, next = 0;
  };

  static constexpr std::uint32_t unfiled = UINT32_MAX;  // as a stamp

  static std::uint32_t tag_of(std::size_t slot, Id child) {
    return static_cast<std::uint32_t>(mix(slot << 32U, child));
  }

  static std::uint32_t tag_of(Id op, std::span<const Id> given) {
    std::uint32_t tag = op * 0x9e3779b1;
    for (std::size_t slot = 0; slot != given.size(); ++slot) {
      tag += tag_of(slot, given[slot]);
    }
    return tag;
  }

  Id find(Id op, std::span<const Id> given, std::uint32_t tag) const {
    return table_.find(tag, [&](Id id) {
      if (rows_[id].op != op) {
        return false;
      }
      Id difference = 0;
      for (std::size_t slot = 0; slot != given.size(); ++slot) {
        difference |= given[slot] ^ children_[rows_[id].first + slot];
      }
      return difference == 0;
    });
  }

  // By a quarter at a time, since these lists are nearly all of a graph's memory.
  template <class T>
  static void make_room(std::vector<T>& list, std::size_t more) {
    if (list.size() + more > list.capacity()) {
      if (list.size() + more >= UINT32_MAX) {
        throw LimitError{"an e-graph has at most 2^32 nodes, and as many children of nodes"};
      }
      list.reserve(list.size() + list.size() / 4 + more + 16);
    }
  }

  Id add_new(Id op, std::span<const Id> given, std::uint32_t tag, Id into) {
    make_room(rows_, 1);
    make_room(classes_, 1);
    make_room(children_, given.size());
    make_room(uses_, given.size());
    table_.make_room();
    if (into == 0) {
      into = end_of_classes();
      classes_.push_back({into});
      ++class_count_;
    }
    const Id id = end_of_rows();
    rows_.push_back(
        {op, into, static_cast<Id>(uses_.size()), static_cast<Id>(given.size()), tag, clock});
    ++classes_[into].weight;
    for (const Id child : given) {
      uses_.push_back({id, std::exchange(classes_[child].uses, static_cast<Id>(uses_.size()))});
      children_.push_back(child);
      ++classes_[child].weight;
    }
    table_.insert(tag, id);
    ++changes_;
    return id;
  }

  // Takes each row that changes out of the table.
  template <class Why>
  void join(Id a, Id b, Why why) {
    Id kept = leader(a);
    Id lost = leader(b);
    if (kept == lost) {
      return;
    }
    const bool is_turned = classes_[kept].weight < classes_[lost].weight;
    if (is_turned) {
      std::swap(kept, lost);
    }
    if (proofs) {
      proofs->link(why(), is_turned);
    }
    if (absorbed) {
      absorbed->push_back(lost);
    }
    classes_[lost].leader = kept;
    classes_[kept].weight += classes_[lost].weight;
    --class_count_;
    ++changes_;
    for (Id next = std::exchange(classes_[lost].uses, 0); next != 0;) {
      const Id use = std::exchange(next, uses_[next].next);
      Row& row = rows_[uses_[use].row];
      if (row.op == 0) {
        continue;
      }
      if (std::exchange(row.stamp, unfiled) != unfiled) {
        table_.erase(row.tag, uses_[use].row);
        pending_.push_back(uses_[use].row);
      }
      row.tag += tag_of(use - row.first, kept) - tag_of(use - row.first, lost);
      children_[use] = kept;
      uses_[use].next = std::exchange(classes_[kept].uses, use);
    }
  }

  // Of two rows that have become alike, the older stays.
  void file(Id id) {
    Row& row = rows_[id];
    row.stamp = clock;
    const Id twin = find(row.op, children(row), row.tag);
    if (twin > id) {
      table_.erase(row.tag, twin);
    }
    if (twin == 0 || twin > id) {
      table_.insert(row.tag, id);
    }
    if (twin != 0) {
      rows_[std::max(id, twin)].op = 0;
      join(row.owner, rows_[twin].owner, [&] {
        return Proofs::Equality{row.term, rows_[twin].term};
      });
    }
  }

  std::vector<Row> rows_{1};
  std::vector<Class> classes_{1};
  std::vector<Id> children_{0};
  std::vector<Use> uses_{1};  // one beside each of `children_`
  IdTable table_;
  std::vector<Id> pending_;
  std::size_t class_count_ = 0, changes_ = 0;
};

}  // namespace pleach::detail::egraph
