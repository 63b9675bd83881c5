// A cell is one input or one query with its keys. The algorithms see a header, and reach the keys
// and value that follow it through a table of functions.
#pragma once

#include <pleach/detail/id.hpp>
#include <pleach/detail/type_name.hpp>
#include <pleach/reflect/detail/form.hpp>
#include <pleach/reflect/detail/printer.hpp>

namespace pleach {
class Query;
}

namespace pleach::detail {

// Scenarios are numbered as they open, and 0 is the engine itself.
using Serial = std::uint64_t;

enum class State : std::uint8_t {
  clean,        // up to date, if it has a value
  suspect,      // something that it read, at some remove, has changed
  dirty,        // something that it read has changed, or it has never run
  provisional,  // on a cycle that is being solved, and `active` until that is done
  vacant,       // the slot holds a bare header, whose `reads` is the table's next vacant slot
};

struct Cell {
  static constexpr Id deepest = 31;

  Cell() = default;
  explicit Cell(State initial) : status_{Status{static_cast<std::uint8_t>(initial)}} {}

  State state() const { return State{static_cast<std::uint8_t>(bits() & ~valued)}; }
  bool has_value() const { return (bits() & valued) != 0; }
  void set_has_value(bool has) noexcept { publish(has ? bits() | valued : bits() & ~valued); }

  // These two are all that a thread may do without the lock of threads/crew.hpp, the second only
  // once the first is true. The load pairs with `publish`, which follows the value's construction.
  bool is_ready() const {
    Status now{};
    __atomic_load(&status_, &now, __ATOMIC_ACQUIRE);
    return now == Status{valued};
  }
  void note_hit() noexcept {
    if (!__atomic_load_n(&needed, __ATOMIC_RELAXED)) {
      __atomic_store_n(&needed, true, __ATOMIC_RELAXED);
    }
  }

  Id reads = 0;              // its first edge to a cell that it read; they are in the order read
  Id readers = 0;            // its first edge from a cell that read it, or else its sole reader
  bool needed = false;       // asked for, run or re-checked since the last collection
  bool active : 1 = false;   // on the stack, running or being re-checked
  bool queued : 1 = false;   // an input whose readers have yet to hear of a write
  bool failed : 1 = false;   // its exception is remembered
  bool caught : 1 = false;   // a reader may have cached a failure of it, rather than its value
  bool counted : 1 = false;  // scratch, for listing each read once
  bool emits : 1 = false;    // it, or something under it, may have diagnostics
  bool has_sole_reader : 1 = false;
  // The depth of the last open scenario to save its state, up to `deepest`, and what else that
  // saved.
  std::uint8_t saved_level : 5 = 0;
  bool saved_value : 1 = false;
  bool saved_run : 1 = false;
  bool parked : 1 = false;  // marking passes it by; see edges.hpp

 private:
  friend class States;

  enum class Status : std::uint8_t {};  // the state, and `valued`
  static constexpr unsigned valued = 0x80;

  unsigned bits() const { return static_cast<unsigned>(status_); }

  void publish(unsigned bits) noexcept {
    Status next{static_cast<std::uint8_t>(bits)};
    __atomic_store(&status_, &next, __ATOMIC_RELEASE);
  }
  void set_state(State state) noexcept {
    publish(static_cast<unsigned>(state) | (bits() & valued));
  }

  Status status_{};
};

inline bool is_provisional(const Cell& cell) { return cell.state() == State::provisional; }

// The header of a query whose value reports its size.
struct SizedCell : Cell {
  using Cell::Cell;

  Id older = 0;     // the next in the list, or in the stack
  Id newer = 0;     // in the list
  Id borrower = 0;  // if it is lent, the depth of the frame; 0 is the outermost get
  std::uint32_t holds = 0;
  bool lent = false;
  bool dropped = false;   // its last run gave a value, which the budget took
  std::size_t bytes = 0;  // 0 without a value
};

// A cell under both of its names. No cell is `{0, nullptr}`.
struct Place {
  Id id;
  Cell* cell;
};

// Room for a cell that has yet to be constructed.
struct Slot {
  Id id;
  void* memory;
};

// Where a cell is in its table's index.
struct Filing {
  Id id;
  std::uint32_t key;
  bool is_numbered;
};

class Worker;

// What a query's `OnCycle` says.
struct CycleRules {
  void (*attach_solver)(Worker&);
  std::size_t (*start)(Cell&);  // stores `initial`, and returns its size; null if there is none
  int max_rounds;
  bool widens;
  bool recovers;
};

// The engine hides the cells that it makes for itself.
enum class Purpose : std::uint8_t {
  shown,
  knot,  // cycles/knots.hpp
  fork,  // fan.hpp
  join,
  stored,  // src/persist/results/hidden.hpp
  silent,  // the same, and what it reads has no part in the diagnostics
};

// One for each input tag, query function and hidden purpose.
struct CellType {
  std::size_t size;
  std::size_t alignment;
  std::string (*name)();
  AnyValue (*keys)(const Cell&);  // as a tuple, with the form that prints it
  void (*drop_value)(Cell&) noexcept;
  void (*destroy)(Cell&) noexcept;
  Cell* (*copy_keys)(const Cell&, void* room);  // constructs a cell without a value
  void* (*take_value)(Cell&);                   // moves it into a new box
  bool (*put_value)(Cell&, void*) noexcept;  // moves it back, unless that throws, and frees the box
  void (*drop_box)(void*) noexcept;
  bool (*holds_boxed)(const Cell&, const void*);  // with no box, whether its value equals itself
  const TypeId& (*id)();                          // of the tag, or of the function's pointer
  const void* (*function)();                      // null for an input
  void (*run)(Cell&, Query&);                     // null for an input or a knot
  bool sized = false;                             // its cells are `SizedCell`s
  Purpose purpose = Purpose::shown;
  const CycleRules* on_cycle = nullptr;

  bool is_knot() const { return purpose == Purpose::knot; }
  bool is_input() const { return run == nullptr && !is_knot(); }

  // A shared library may have its own copy of this table for an input or an exported function.
  friend bool operator==(const CellType& a, const CellType& b) {
    return &a == &b ||
           (a.id() == b.id() && (a.function == nullptr || a.function() == b.function()));
  }
};

// "eval(Num{value: 1.0})"
inline std::string describe_cell(const CellType& type, const Cell& cell, std::size_t limit = 160) {
  Printer out{limit};
  out.write(type.name());
  type.keys(cell).print(out);
  return std::move(out).finish();
}

}  // namespace pleach::detail
