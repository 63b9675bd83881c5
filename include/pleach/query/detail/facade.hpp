// All that the engine's typed code asks of the rest. On this side are keys and values, and a
// `Worker` is opaque. On the other are graph/, run/ and features/, which know no type of the
// user's.
#pragma once

#include <pleach/detail/callback.hpp>
#include <pleach/query/detail/cell.hpp>
#include <pleach/query/detail/emitted.hpp>

#include <new>
#include <vector>

namespace pleach {
class Factory;
}

namespace pleach::detail {

struct Node;
struct Table;

// Finding and adding cells.

PLEACH_DETAIL_DECLARE Factory& factory_of(const Worker& worker) noexcept;

// Whether the engine's own factory made the node.
PLEACH_DETAIL_DECLARE bool is_native(const Worker& worker, const Node& node) noexcept;

PLEACH_DETAIL_DECLARE [[noreturn]] void refuse_foreign(const CellType& type,
                                                       const std::string& node);

// The cell that the running query's last run read next, if that is of this type.
PLEACH_DETAIL_DECLARE PLEACH_DETAIL_HOT Place due_read(Worker& worker,
                                                       const CellType& type) noexcept;

// It is reading that cell again, so the one after is now due.
PLEACH_DETAIL_DECLARE PLEACH_DETAIL_HOT void pass_due_read(Worker& worker) noexcept;

// Null if the worker shares its graph. It then uses the next two in place of the five after them.
PLEACH_DETAIL_DECLARE Table* own_table(Worker& worker, const CellType& type);

PLEACH_DETAIL_DECLARE Place find_shared(Worker& worker, const CellType& type, std::uint32_t key,
                                        bool is_numbered, Callback<bool, const Cell&> has_keys);

// Another thread may have added the cell by now, and then that is returned.
PLEACH_DETAIL_DECLARE Place add_shared(Worker& worker, const CellType& type, std::uint32_t key,
                                       bool is_numbered, Callback<bool, const Cell&> has_keys,
                                       Callback<void, void*> construct);

PLEACH_DETAIL_DECLARE Place find_numbered(const Worker& worker, const Table& table,
                                          std::uint32_t number) noexcept;

PLEACH_DETAIL_DECLARE Place find_hashed(const Worker& worker, const Table& table, std::uint32_t tag,
                                        Callback<bool, const Cell&> has_keys);

// A cell is constructed in the slot that is claimed, and then filed. If it throws, the slot is
// vacated. `key` is a number or a tag.
PLEACH_DETAIL_DECLARE PLEACH_DETAIL_HOT Slot claim_slot(Worker& worker, Table& table,
                                                        std::uint32_t key, bool is_numbered);
PLEACH_DETAIL_DECLARE PLEACH_DETAIL_HOT void file_cell(Worker& worker, Table& table,
                                                       Filing filing) noexcept;
PLEACH_DETAIL_DECLARE void vacate_slot(Worker& worker, Slot slot) noexcept;

// What a running query does.

// Call before it reads anything. Throws if it may not.
PLEACH_DETAIL_DECLARE void before_read(Worker& worker);

PLEACH_DETAIL_DECLARE void note_read(Worker& worker, Id id);

// Keeps the budget from dropping a sized value while the reader runs.
PLEACH_DETAIL_DECLARE void lend_to_reader(Worker& worker, Id id);

// Returns with the query's cell holding its value, or throws.
PLEACH_DETAIL_DECLARE void read_query(Worker& worker, Place place);

PLEACH_DETAIL_DECLARE [[noreturn]] void miss_input(Worker& worker, const CellType& type,
                                                   const Cell& cell);

PLEACH_DETAIL_DECLARE void* find_service(const Worker& worker, const TypeId& type, bool read_only);

// The first comes before the second, which takes over a diagnostic that was made with `new`.
PLEACH_DETAIL_DECLARE void will_emit(Worker& worker);
PLEACH_DETAIL_DECLARE void add_emitted(Worker& worker, Emitted& emitted) noexcept;

// Makes the exception being handled fatal.
PLEACH_DETAIL_DECLARE void doom_all(Worker& worker) noexcept;

// What comes of its return.

// Throws if the result may not be kept.
PLEACH_DETAIL_DECLARE PLEACH_DETAIL_HOT void end_run(Worker& worker);

// The value is about to be replaced by another.
PLEACH_DETAIL_DECLARE PLEACH_DETAIL_HOT void will_store(Worker& worker, const Cell& cell);
PLEACH_DETAIL_DECLARE void will_store(Worker& worker, const SizedCell& cell);

PLEACH_DETAIL_DECLARE void stored_sized(Worker& worker, const Cell& cell,
                                        std::size_t bytes) noexcept;

// What is done to an engine from outside, during a `Turn` or a `Visit`.

PLEACH_DETAIL_DECLARE void take_turn(Worker& worker, const char* action);
PLEACH_DETAIL_DECLARE void end_turn(Worker& worker) noexcept;

// The same for a get, which threads may make at once. It is to use the worker that is returned.
PLEACH_DETAIL_DECLARE Worker& begin_visit(Worker& worker, const char* action);
PLEACH_DETAIL_DECLARE void end_visit(Worker& worker) noexcept;

// Throws unless this is the innermost scenario, or the engine with none open.
PLEACH_DETAIL_DECLARE void require_innermost(const Worker& worker, Serial serial,
                                             const char* action);
PLEACH_DETAIL_DECLARE [[noreturn]] void refuse_outer(const Worker& worker, Serial serial,
                                                     const char* action);

// An input's value is about to be replaced or dropped.
PLEACH_DETAIL_DECLARE void will_write(Worker& worker, Place place);

PLEACH_DETAIL_DECLARE [[noreturn]] void throw_missing(const CellType& type, const Cell& cell,
                                                      const std::string& where);

// The outermost get. It returns with the query's cell holding its value, or throws.
PLEACH_DETAIL_DECLARE void get_query(Worker& worker, Place place);

PLEACH_DETAIL_DECLARE void lend_outermost(Worker& worker, Id id);
PLEACH_DETAIL_DECLARE void end_loans(Worker& worker) noexcept;

PLEACH_DETAIL_DECLARE void set_stop(Worker& worker, const void* token,
                                    bool (*ask)(const void*) noexcept) noexcept;
PLEACH_DETAIL_DECLARE void clear_stop(Worker& worker) noexcept;

// Gives `take` the diagnostics of one type at and under a settled cell, in order.
PLEACH_DETAIL_DECLARE void gather(const Worker& worker, Id root, const TypeId& type,
                                  Callback<void, const Emitted&> take);

PLEACH_DETAIL_DECLARE void provide(Worker& worker, const TypeId& type, void* object,
                                   bool read_only);

PLEACH_DETAIL_DECLARE void add_hold(Worker& worker, Id id);

// What destructors do. These wait for their own turn.

PLEACH_DETAIL_DECLARE void release_hold(Worker& worker, Id id) noexcept;

// Ends a scenario, and any inside it, unless it has ended.
PLEACH_DETAIL_DECLARE void close_scenario(Worker& worker, Serial serial) noexcept;

// Runs `work`, which allocates for the running query, and makes running out of memory fatal.
template <class Work>
decltype(auto) allocating(Worker& worker, const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    doom_all(worker);
    throw;
  }
}

template <class Diagnostic>
std::vector<Diagnostic> gather_copies(const Worker& worker, Id root) {
  std::vector<Diagnostic> found;
  detail::gather(worker, root, type_id<Diagnostic>(),
                 [&](const Emitted& each) { found.push_back(emitted_as<Diagnostic>(each)); });
  return found;
}

// A `std::stop_token`, known by its members so that only its users compile <stop_token>.
template <class Token>
concept StopToken = requires(const Token& token) {
  token.stop_possible();
  token.stop_requested();
};

// Each of the engine's own methods has one while it works, which keeps out other threads.
class Turn {
 public:
  Turn(Worker& worker, const char* action) : worker_{worker} { take_turn(worker, action); }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { end_turn(worker_); }

 private:
  Worker& worker_;
};

class Visit {
 public:
  Visit(Worker& engines, const char* action) : worker{begin_visit(engines, action)} {}
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { end_visit(worker); }

  Worker& worker;
};

// Keeps a sized value while the outermost get settles it and copies it out. Cell 0 is none.
class OutermostLoan {
 public:
  OutermostLoan(Worker& worker, Id id) : worker_{worker} {
    if (id != 0) {
      lend_outermost(worker, id);
    }
  }
  OutermostLoan(const OutermostLoan&) = delete;
  OutermostLoan& operator=(const OutermostLoan&) = delete;
  ~OutermostLoan() { end_loans(worker_); }

 private:
  Worker& worker_;
};

template <StopToken Token>
bool ask_token(const void* token) noexcept {
  return static_cast<const Token*>(token)->stop_requested();
}

// While it lasts, the token is the one that is asked. It may be null.
class Stoppable {
 public:
  template <class Ask>
  Stoppable(Worker& worker, const void* token, Ask ask) : worker_{worker} {
    set_stop(worker, token, ask);
  }
  Stoppable(const Stoppable&) = delete;
  Stoppable& operator=(const Stoppable&) = delete;
  ~Stoppable() { clear_stop(worker_); }

 private:
  Worker& worker_;
};

}  // namespace pleach::detail

#if !defined(PLEACH_COMPILED)
#include <pleach/query/detail/compiled/facade.hpp>
#endif
