#pragma once

#include <pleach/query/detail/facade.hpp>

#include <pleach/detail/clock.hpp>
#include <pleach/node/factory.hpp>
#include <pleach/query/detail/run/worker.hpp>

namespace pleach::detail {

PLEACH_DETAIL_DEFINE Factory& factory_of(const Worker& worker) noexcept {
  return worker.graph.factory;
}

PLEACH_DETAIL_DEFINE bool is_native(const Worker& worker, const Node& node) noexcept {
  return node.kind->store->factory() == &worker.graph.factory;
}

PLEACH_DETAIL_DEFINE void refuse_foreign(const CellType& type, const std::string& node) {
  throw Error{"a key of " + type.name() + " holds " + node +
              ", a node from another factory; construct the engine with that factory"};
}

PLEACH_DETAIL_DEFINE Place due_read(Worker& worker, const CellType& type) noexcept {
  const QueryGraph& graph = worker.graph;
  if (worker.frames.empty() || worker.frames.top().edge == 0) {
    return {0, nullptr};
  }
  const Id id = graph.edges[worker.frames.top().edge].source;
  return {id, &graph.cells.type(id) == &type ? &graph.cells[id] : nullptr};
}

PLEACH_DETAIL_DEFINE void pass_due_read(Worker& worker) noexcept {
  Id& edge = worker.frames.top().edge;
  edge = worker.graph.edges[edge].next_read;
}

PLEACH_DETAIL_DEFINE Table* own_table(Worker& worker, const CellType& type) {
  return worker.sharing == nullptr ? &worker.graph.cells.table(type) : nullptr;
}

PLEACH_DETAIL_DEFINE Place find_shared(Worker& worker, const CellType& type, std::uint32_t key,
                                       bool is_numbered, Callback<bool, const Cell&> has_keys) {
  return worker.sharing->find(type, key, is_numbered, has_keys);
}

PLEACH_DETAIL_DEFINE Place add_shared(Worker& worker, const CellType& type, std::uint32_t key,
                                      bool is_numbered, Callback<bool, const Cell&> has_keys,
                                      Callback<void, void*> construct) {
  return worker.sharing->add(type, key, is_numbered, has_keys, construct);
}

PLEACH_DETAIL_DEFINE Place find_numbered(const Worker& worker, const Table& table,
                                         std::uint32_t number) noexcept {
  return worker.graph.cells.place(table.numbered.find(number));
}

PLEACH_DETAIL_DEFINE Place find_hashed(const Worker& worker, const Table& table, std::uint32_t tag,
                                       Callback<bool, const Cell&> has_keys) {
  const Cells& cells = worker.graph.cells;
  return cells.place(table.hashed.find(tag, [&](Id id) { return has_keys(cells[id]); }));
}

PLEACH_DETAIL_DEFINE Slot claim_slot(Worker& worker, Table& table, std::uint32_t key,
                                     bool is_numbered) {
  return worker.graph.claim(table, key, is_numbered);
}

PLEACH_DETAIL_DEFINE void file_cell(Worker& worker, Table& table, Filing filing) noexcept {
  worker.graph.file(table, filing);
}

PLEACH_DETAIL_DEFINE void vacate_slot(Worker& worker, Slot slot) noexcept {
  worker.graph.cells.vacate(slot.id, slot.memory);
}

PLEACH_DETAIL_DEFINE void before_read(Worker& worker) { worker.before_read(); }

PLEACH_DETAIL_DEFINE void note_read(Worker& worker, Id id) { worker.frames.note_read(id); }

PLEACH_DETAIL_DEFINE void lend_to_reader(Worker& worker, Id id) {
  if (worker.sharing == nullptr) {
    worker.hooks.loans.lend(id, worker.frames.size());
  } else if (!worker.sharing->lend(id, worker.frames.size())) {
    allocating(worker, [] { throw std::bad_alloc{}; });
  }
}

PLEACH_DETAIL_DEFINE void read_query(Worker& worker, Place place) {
  worker.read(place.id, *place.cell);
}

PLEACH_DETAIL_DEFINE void miss_input(Worker& worker, const CellType& type, const Cell& cell) {
  allocating(worker, [&] {
    const Locked locked{worker.graph.entrance};
    const std::string reader = worker.graph.cells.describe(worker.frames.top().cell);
    throw_missing(type, cell, " in the query " + reader);
  });
  __builtin_unreachable();
}

PLEACH_DETAIL_DEFINE void* find_service(const Worker& worker, const TypeId& type, bool read_only) {
  return worker.graph.services.find(type, read_only);
}

PLEACH_DETAIL_DEFINE void will_emit(Worker& worker) {
  const Locked locked{worker.graph.entrance};
  worker.graph.diagnostics.make_room(worker.frames.top().cell);
}

PLEACH_DETAIL_DEFINE void add_emitted(Worker& worker, Emitted& emitted) noexcept {
  worker.hooks.emissions.add(worker.frames.size(), emitted);
}

PLEACH_DETAIL_DEFINE void doom_all(Worker& worker) noexcept {
  const Locked locked{worker.graph.entrance};
  worker.failures.doom_all();
}

PLEACH_DETAIL_DEFINE void end_run(Worker& worker) { worker.end_run(); }

PLEACH_DETAIL_DEFINE void will_store(Worker& worker, const Cell& cell) { worker.will_store(cell); }

PLEACH_DETAIL_DEFINE void will_store(Worker& worker, const SizedCell& cell) {
  worker.will_store(cell);
}

PLEACH_DETAIL_DEFINE void stored_sized(Worker& worker, const Cell& cell,
                                       std::size_t bytes) noexcept {
  is_provisional(cell) ? worker.solver->stored(bytes) : worker.hooks.stored(bytes);
}

PLEACH_DETAIL_DEFINE void take_turn(Worker& worker, const char* action) {
  if (worker.graph.entrance != nullptr) [[unlikely]] {
    worker.graph.entrance->close(action);
  }
  worker.turns.take(action);
}

PLEACH_DETAIL_DEFINE void end_turn(Worker& worker) noexcept {
  Entrance* const entrance = worker.graph.entrance;
  worker.turns.give_back();
  if (entrance != nullptr) [[unlikely]] {
    entrance->open();
  }
}

PLEACH_DETAIL_DEFINE Worker& begin_visit(Worker& worker, const char* action) {
  if (worker.graph.entrance != nullptr) [[unlikely]] {
    return worker.graph.entrance->enter(action);
  }
  worker.turns.take(action);
  return worker;
}

PLEACH_DETAIL_DEFINE void end_visit(Worker& worker) noexcept {
  worker.sharing != nullptr ? worker.sharing->leave() : worker.turns.give_back();
}

PLEACH_DETAIL_DEFINE void require_innermost(const Worker& worker, Serial serial,
                                            const char* action) {
  if (serial != worker.graph.scenarios.innermost) [[unlikely]] {
    refuse_outer(worker, serial, action);
  }
}

PLEACH_DETAIL_DEFINE void refuse_outer(const Worker& worker, Serial serial, const char* action) {
  const char* const cause =
      serial == 0 ? "an engine while a scenario is open; use the scenario, or end it first"
      : worker.graph.scenarios.recorder->is_open(serial)
          ? "a scenario while another is open inside it; end that one first"
          : "a scenario that has ended, or was moved from";
  throw Error{std::string{action} + " was called on " + cause};
}

PLEACH_DETAIL_DEFINE void will_write(Worker& worker, Place place) {
  worker.graph.will_write(place.id, *place.cell);
}

PLEACH_DETAIL_DEFINE void throw_missing(const CellType& type, const Cell& cell,
                                        const std::string& where) {
  throw MissingInput{"the input " + describe_cell(type, cell) +
                     " is not set; set it, or read it with `find`" + where};
}

PLEACH_DETAIL_DEFINE void get_query(Worker& worker, Place place) {
  worker.sharing != nullptr ? worker.sharing->get(place) : worker.get(place.id, *place.cell);
}

PLEACH_DETAIL_DEFINE void lend_outermost(Worker& worker, Id id) {
  if (worker.sharing == nullptr) {
    worker.hooks.loans.lend(id, 0);
  } else if (!worker.sharing->lend(id, 0)) {
    throw std::bad_alloc{};
  }
}

PLEACH_DETAIL_DEFINE void end_loans(Worker& worker) noexcept { worker.hooks.loans.end(0); }

PLEACH_DETAIL_DEFINE void set_stop(Worker& worker, const void* token,
                                   bool (*ask)(const void*) noexcept) noexcept {
  const Stop stop{token, ask, steady_nanoseconds};
  worker.sharing != nullptr ? worker.sharing->set_stop(stop) : void(worker.stop = stop);
}

PLEACH_DETAIL_DEFINE void clear_stop(Worker& worker) noexcept { worker.stop = {}; }

PLEACH_DETAIL_DEFINE void gather(const Worker& worker, Id root, const TypeId& type,
                                 Callback<void, const Emitted&> take) {
  const Locked locked{worker.graph.entrance};
  std::vector<const Emitted*> found;
  while (!worker.graph.diagnostics.gather(root, type, found)) {
    worker.sharing->pause();
  }
  for (const Emitted* const each : found) {
    take(*each);
  }
}

PLEACH_DETAIL_DEFINE void provide(Worker& worker, const TypeId& type, void* object,
                                  bool read_only) {
  worker.graph.services.provide(type, object, read_only);
}

PLEACH_DETAIL_DEFINE void add_hold(Worker& worker, Id id) { worker.graph.budget.hold(id); }

PLEACH_DETAIL_DEFINE void release_hold(Worker& worker, Id id) noexcept {
  const WaitingTurn turn{worker.turns, worker.graph.entrance};
  worker.graph.budget.release(id);
}

PLEACH_DETAIL_DEFINE void close_scenario(Worker& worker, Serial serial) noexcept {
  if (worker.graph.entrance != nullptr && !worker.turns.is_mine()) {
    const Turn turn{worker, "a scenario's destructor"};
    return worker.graph.scenarios.recorder->on_close(serial);
  }
  const WaitingTurn turn{worker.turns, worker.graph.entrance};
  worker.graph.scenarios.recorder->on_close(serial);
}

}  // namespace pleach::detail
