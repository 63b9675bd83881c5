// A worker among others: it does an outermost get, or a *task* from another's fan (offers.hpp).
#pragma once

#include <pleach/detail/clock.hpp>
#include <pleach/query/detail/threads/held_loans.hpp>
#include <pleach/query/detail/threads/offers.hpp>
#include <pleach/query/detail/threads/waiter.hpp>

namespace pleach::detail {

class Hand final : public Waiter {
 public:
  // It needs the lock.
  Hand(Crew& crew, Seat& seat, Hand* host) : Waiter{crew, host}, seat_{seat} {
    worker.hooks.loans.share(*this);
    crew.hands.push_back(this);
  }

  // The thread has come in for a get.
  void begin_request() {
    own_request_.cancellations = crew_.cancellations.load(std::memory_order_relaxed);
    begin(own_request_);
  }

  // These need the lock.

  // Does one task of any hand's, if there is one.
  bool help_anyone() noexcept {
    for (Waiter* const each : crew_.hands) {
      Hand* const other = static_cast<Hand*>(each);
      if (const std::optional<Task> task = other->offers_.take(graph_.cells, 0)) {
        do_task(*task, *other->request_);
        return true;
      }
    }
    return false;
  }

  Place find(const CellType& type, std::uint32_t key, bool is_numbered,
             Callback<bool, const Cell&> has_keys) override {
    const Table* const table = graph_.cells.find_table(type);
    if (table != nullptr && crew_.seats.try_raise(seat_, looking)) [[likely]] {
      const Finally drop{[&] { Seats::drop(seat_, looking); }};
      return look_up(*table, key, is_numbered, has_keys);
    }
    const Locked locked{&crew_};
    return look_up(graph_.cells.table(type), key, is_numbered, has_keys);
  }

  Place add(const CellType& type, std::uint32_t key, bool is_numbered,
            Callback<bool, const Cell&> has_keys, Callback<void, void*> construct) override {
    const Locked locked{&crew_};
    Table& table = graph_.cells.table(type);
    if (const Place found = look_up(table, key, is_numbered, has_keys); found.id != 0) {
      return found;
    }
    const Slot slot = crew_.claim(table, key, is_numbered);
    try {
      construct(slot.memory);
    } catch (...) {
      graph_.cells.vacate(slot.id, slot.memory);
      throw;
    }
    graph_.file(table, {slot.id, key, is_numbered});
    return graph_.cells.place(slot.id);
  }

  void set_stop(const Stop& stop) noexcept override { own_request_.stop = stop; }

  void get(Place place) override {
    if (is_hit(*place.cell)) {
      return;
    }
    const Locked locked{&crew_};
    grow_up();
    while (!is_hit(*place.cell)) {
      try {
        prepare();
        worker.get(place.id, *place.cell);
        break;
      } catch (const Cancelled&) {
        if (own_request_.fatal) {
          break;
        }
        const Id contested = gave_up_on_.exchange(0);
        if (contested == 0) {
          throw;
        }
        while (blocker(contested) != nullptr && !is_stopped()) {
          sleep(contested);
        }
      }
    }
    if (own_request_.fatal) {
      std::rethrow_exception(own_request_.fatal);
    }
  }

  void read(Place place) override {
    const Locked locked{&crew_};
    if (!is_hit(*place.cell)) {
      place.cell->needed = true;
      if (!worker.demand(place.id, *place.cell)) {
        worker.failures.rethrow(place.id);
      }
    }
  }

  void leave() noexcept override {
    if (own_request_.age != 0) {
      end_request();
    } else {
      const std::uint64_t hits = std::exchange(worker.counters.hits, 0);
      seat_.lone_hits.store(seat_.lone_hits.load(std::memory_order_relaxed) + hits,
                            std::memory_order_relaxed);
    }
    own_request_.stop = {};
    end();
    Seats::drop(seat_, visiting);
  }

  bool lend(Id id, std::size_t depth) noexcept override {
    if (graph_.budget.is_limited()) {
      try {
        const Locked locked{&crew_};
        borrowed_.add(id, depth);
      } catch (const std::bad_alloc&) {
        return false;
      }
    }
    return true;
  }

  void end_loans(std::size_t depth) noexcept override {
    if (borrowed_.has_from(depth)) {
      const Locked locked{&crew_};
      borrowed_.end_from(depth);
    }
  }

  // Under a budget the values are lent first, so that none is dropped before the loop gets to it.
  void offer(const Place* first, const Place* last) override {
    std::vector<Id> cells;
    for (; crew_.helpers != 0 && first != last; ++first) {
      first->cell->is_ready() ? void() : cells.push_back(first->id);
    }
    if (cells.size() < 2) {
      return;
    }
    const Locked locked{&crew_};
    for (std::size_t i = 0; graph_.budget.is_limited() && i != cells.size(); ++i) {
      graph_.cells.type(cells[i]).sized ? borrowed_.add(cells[i], worker.frames.size()) : void();
    }
    post(std::move(cells), true);
  }

  void withdraw() noexcept override {
    if (offers_.has_from(worker.frames.size())) {
      const Locked locked{&crew_};
      offers_.withdraw_from(worker.frames.size());
    }
  }

  void start_run() noexcept override {
    worker.frames.top().edge = 0;  // Its old edges cannot be followed without the lock.
    crew_.unlock();
  }

  void end_run() override {
    const Reads reads = worker.frames.distinct_reads();
    crew_.lock();
    const Id id = worker.frames.top().cell;
    const Cell& cell = graph_.cells[id];
    if (cell.reads != 0 || is_provisional(cell) || graph_.scenarios.is_open() ||
        worker.hooks.emissions.has(worker.frames.size()) || reads.first == reads.last) {
      return worker.hooks.record(reads, false);
    }
    push(crew_.unlinked, id);
    graph_.record_first_run(id, reads);
  }

  bool wait_for(Id id) noexcept override {
    const bool must_wait = blocker(id) != nullptr;
    for (Waiter* other = blocker(id); other != nullptr; other = blocker(id)) {
      if (is_stopped()) {
        worker.failures.cancel();
        break;
      }
      if (!help(static_cast<Hand&>(*other), id) && !break_deadlock(id)) {
        sleep(id);
      }
    }
    return must_wait;
  }

  bool may_recheck(Id edge) noexcept override {
    const Id source = graph_.edges[edge].source;
    if (const Purpose purpose = graph_.cells.type(source).purpose; purpose == Purpose::fork) {
      worker.failures.fatal_if_thrown([&] { offer_reads(graph_.edges[edge].next_read); });
    } else if (purpose == Purpose::join) {
      withdraw();
    }
    return !wait_for(source);
  }

  void let_others_in() noexcept override {
    constexpr unsigned steps = 256;
    if (++steps_ % steps == 0 && (crew_.waiting != 0 || crew_.mutex.is_wanted())) {
      crew_.unlock();
      spin_until([&] { return !crew_.mutex.is_free() || !crew_.mutex.is_wanted(); });
      crew_.lock();
    }
  }

  void pause() override {
    if (is_stopped()) {
      throw_cancelled();
    }
    sleep(0);
  }

  void share_solver() override {
    if (crew_.engines.solver == nullptr) {
      worker.solver->attach_to(crew_.engines);
    }
    for (Waiter* const each : crew_.hands) {
      static_cast<Hand*>(each)->take_solver();
    }
  }

  void leave_to_plain_loop() noexcept override {
    if (is_task()) {
      request_->is_alone = true;
      worker.failures.cancel();
    }
  }

  // A cycle that it was unwinding has left failures whose reads are not settled.
  void abandon() noexcept override {
    offers_.withdraw_from(1);
    forget_failures([&](const Failure& each) { return each.by == &worker.failures; });
  }

 private:
  static constexpr int most_guests = 8;  // on one thread

  // Its life.

  void begin(Request& request) {
    worker.turns.take("get");
    worker.failures.request = request_ = &request;
    seat_.hand = this;
  }

  void end() noexcept {
    seat_.hand = static_cast<Hand*>(host_);
    worker.turns.give_back();
  }

  void grow_up() noexcept {
    if (request_->age == 0) {
      request_->age = ++crew_.requests;
    }
  }

  void take_solver() {
    if (worker.solver == nullptr && crew_.engines.solver != nullptr) {
      crew_.engines.solver->attach_to(worker);
    }
  }

  void prepare() {
    take_solver();
    worker.stop = {
        this,
        [](const void* self) noexcept { return static_cast<const Hand*>(self)->is_stopped(); },
        steady_nanoseconds};
  }

  void end_request() noexcept {
    const Locked locked{&crew_};
    offers_.withdraw_from(0);
    own_request_.is_over.store(true, std::memory_order_relaxed);
    while (own_request_.tasks != 0) {
      sleep(0);
    }
    own_request_.is_over.store(false, std::memory_order_relaxed);
    own_request_.is_alone = false;
    own_request_.lost_frames = 0;
    own_request_.age = 0;
    own_request_.fatal = nullptr;
    gave_up_on_ = 0;
    forget_failures([&](const Failure& each) { return each.request == &own_request_; });
    hand_in_counters();
  }

  // A fatal error that the plain loop would meet again is left to that, which goes on alone so that
  // it is not met at every level of fans. Any other ends the get.
  void do_task(const Task& task, Request& request) noexcept {
    ++request.tasks;
    begin(request);
    try {
      prepare();
      settle(task);
    } catch (const Cancelled&) {
    } catch (const LimitError&) {
      request.is_alone = true;
    } catch (const std::bad_alloc&) {
      request.is_alone = true;
    } catch (...) {
      request.fatal = request.fatal ? request.fatal : std::current_exception();
      request.is_over.store(true, std::memory_order_relaxed);
    }
    offers_.withdraw_from(0);
    borrowed_.end_from(0);
    gave_up_on_ = 0;
    hand_in_counters();
    end();
    if (--request.tasks == 0 && request.is_over.load(std::memory_order_relaxed)) {
      request.bell->ring();
    }
  }

  // Throws only a fatal error.
  void settle(const Task& task) {
    const Worker::Outermost outermost{worker};
    const Finally restore{[&] { worker.running_ = worker.hooks.first_asker = 0; }};
    worker.running_ = task.running;
    worker.hooks.first_asker = task.asker;
    host_ != nullptr ? worker.stacks_.start_on_segment() : void();
    Cell& cell = graph_.cells[task.cell];
    if (cell.state() == State::suspect && !task.wants_value) {
      worker.recheck<true>(task.cell, cell);
    } else {
      worker.demand(task.cell, cell);
    }
    if (worker.failures.is_fatal()) {
      worker.failures.rethrow();
    }
  }

  void hand_in_counters() noexcept {
    const Counters own = std::exchange(worker.counters, {});
    Counters& all = crew_.engines.counters;
    all = {all.hits + own.hits, all.runs + own.runs, all.rechecks + own.rechecks, all.marks};
  }

  template <class Condition>
  void forget_failures(const Condition& is_over) noexcept {
    for (Id place = graph_.failures.size(); place != 0; --place) {
      if (const Id id = graph_.failures.id_at(place); is_over(*graph_.failures.find(id))) {
        crew_.retire(graph_.failures.find(id)->error);
        graph_.cells[id].failed = false;
        graph_.failures.erase(id);
      }
    }
  }

  // Reading without the lock.

  bool is_hit(Cell& cell) noexcept {
    if (!cell.is_ready()) {
      return false;
    }
    cell.note_hit();
    ++worker.counters.hits;
    return true;
  }

  Place look_up(const Table& table, std::uint32_t key, bool is_numbered,
                Callback<bool, const Cell&> has_keys) const {
    const Cells& cells = graph_.cells;
    return cells.place(is_numbered ? table.numbered.find(key) : table.hashed.find(key, [&](Id id) {
      return has_keys(cells[id]);
    }));
  }

  // Offering.

  // The reads of a knot are in an order of their own.
  void offer_reads(Id edge) {
    if (crew_.helpers == 0 || graph_.cells.type(worker.frames.top().cell).is_knot()) {
      return;
    }
    std::vector<Id> cells;
    for (; edge != 0; edge = graph_.edges[edge].next_read) {
      const Id source = graph_.edges[edge].source;
      if (graph_.cells.type(source).purpose == Purpose::join) {
        break;
      }
      needs_work(graph_.cells[source], false) ? cells.push_back(source) : void();
    }
    cells.size() < 2 ? void() : post(std::move(cells), false);
  }

  // The tasks of a cycle's member would only wait for it, and be given up.
  void post(std::vector<Id>&& cells, bool wants_value) {
    const Id asker = worker.frames.empty() ? 0 : worker.frames.top().cell;
    if (request_->is_alone || (asker != 0 && is_provisional(graph_.cells[asker]))) {
      return;
    }
    grow_up();
    cells.erase(cells.begin());  // This hand is about to start on that one.
    std::size_t wanted = cells.size();
    offers_.withdraw_from(worker.frames.size() + 1);  // A re-check that ends early leaves its fan.
    offers_.add({asker, worker.frames.size(), worker.running_, wants_value}, std::move(cells));
    for (; wanted != 0 && !crew_.idle.empty(); --wanted, crew_.idle.pop_back()) {
      crew_.idle.back()->ring();
    }
    wake_own_waiters();
  }

  // Takes a task that the cell needs, if there is one.
  bool help(Hand& other, Id id) noexcept {
    const std::optional<Task> task =
        hosts_ != most_guests ? other.offers_.take(graph_.cells, crew_.claims[id].depth + 1)
                              : std::nullopt;
    if (!task) {
      return false;
    }
    try {
      guest_ = guest_ != nullptr ? guest_ : new Hand{crew_, seat_, this};
    } catch (const std::bad_alloc&) {
      return false;
    }
    hosted_ = guest_;
    guest_->do_task(*task, *other.request_);
    hosted_ = nullptr;
    return true;
  }

  Seat& seat_;
  Hand* guest_ = nullptr;
  const int hosts_ = host_ != nullptr ? static_cast<const Hand*>(host_)->hosts_ + 1 : 0;
  HeldLoans borrowed_{graph_.budget};
  unsigned steps_ = 0;
  alignas(cache_line) Offers offers_;  // Others take from them.
};

}  // namespace pleach::detail
