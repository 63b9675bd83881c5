// Which subscriptions are due. A subscribed cell is either as its subscribers last saw it, or they
// are due: a write changes a result only by making its cell stale, which this hears of.
#pragma once

#include <pleach/query/detail/run/worker.hpp>
#include <pleach/query/detail/subscriber.hpp>

#include <map>
#include <unordered_map>

namespace pleach::detail {

class Subscriptions final : public Watcher {
 public:
  struct Due {
    Ticket ticket;
    std::shared_ptr<Subscriber> subscriber;  // A callback may end its own subscription.
    std::exception_ptr error{};
  };

  // The first call makes them, and they last as long as the engine.
  static Subscriptions& of(Worker& worker) {
    QueryGraph& graph = worker.graph;
    if (graph.subscriptions == nullptr) {
      graph.watchers.add(*(graph.subscriptions = new Subscriptions{worker}));
    }
    return static_cast<Subscriptions&>(*graph.subscriptions);
  }

  bool is_notifying = false;

  // If it throws, it has changed nothing.
  Ticket add(Id cell, const std::shared_ptr<Subscriber>& subscriber) {
    const Ticket ticket{&worker_, cell, ++serials_};
    worker_.graph.budget.keep(cell);
    try {
      by_cell_[cell].emplace(ticket.serial, subscriber);
      due_.emplace_hint(due_.end(), ticket.serial, cell);
    } catch (...) {
      remove(ticket);
      throw;
    }
    return ticket;
  }

  // The subscriber is the caller's to destroy, since that runs a user's code.
  std::shared_ptr<Subscriber> remove(const Ticket& ticket) noexcept {
    std::shared_ptr<Subscriber> removed;
    if (const auto found = by_cell_.find(ticket.cell); found != by_cell_.end()) {
      if (const auto entry = found->second.extract(ticket.serial)) {
        removed = std::move(entry.mapped());
      }
      if (found->second.empty()) {
        by_cell_.erase(found);
      }
    }
    due_.erase(ticket.serial);
    worker_.graph.budget.let_go(ticket.cell);
    return removed;
  }

  bool has(const Ticket& ticket) const {
    const auto found = by_cell_.find(ticket.cell);
    return found != by_cell_.end() && found->second.contains(ticket.serial);
  }

  std::vector<Place> due_cells() const {
    std::vector<Place> places;
    for (const auto& [serial, cell] : due_) {
      places.push_back(worker_.graph.cells.place(cell));
    }
    return places;
  }

  // Brings the cells of those that are due up to date, until it is stopped, and has each look.
  std::vector<Due> look_at_due() {
    worker_.take_in_writes();
    std::vector<Due> batch;
    for (const auto& [serial, cell] : due_) {
      batch.push_back({{&worker_, cell, serial}, by_cell_.at(cell).at(serial)});
    }
    std::size_t done = 0;
    for (bool go_on = true; go_on && done != batch.size(); ++done) {
      go_on = look(batch[done]) || !worker_.stop.is_requested();
    }
    batch.resize(done);
    ++round_;
    return batch;
  }

  // Rounds count the calls of `look_at_due`, from 1. While any `Mirror` lasts, each cell notes the
  // last in which, or on the way to which, it went stale.
  std::size_t mirrors = 0;
  std::uint64_t round() const { return round_; }
  std::uint64_t stale_in(Id cell) const {
    const std::uint64_t* const found = stale_in_.find(cell);
    return found != nullptr ? *found : 0;
  }

 private:
  explicit Subscriptions(Worker& worker) : worker_{worker} {}

  // Returns whether it is no longer due. A query that fails is up to date all the same, unless the
  // error was fatal.
  bool look(Due& due) noexcept {
    if (!has(due.ticket)) {
      return true;
    }
    const Place place = worker_.graph.cells.place(due.ticket.cell);
    bool has_value = false;
    try {
      const OutermostLoan loan{worker_, worker_.graph.cells.type(place.id).sized ? place.id : 0};
      worker_.get(place.id, *place.cell);
      has_value = true;
      due.subscriber->look(worker_, place);
    } catch (...) {
      due.error = std::current_exception();
      if (has_value || place.cell->state() != State::clean || worker_.stop.is_requested()) {
        return false;
      }
    }
    due_.erase(due.ticket.serial);
    return true;
  }

  // What a scenario makes stale is put back.
  void staled(Id cell) override {
    if (worker_.graph.scenarios.is_open()) {
      return;
    }
    if (mirrors != 0) {
      stale_in_[cell] = std::max(stale_in(cell), round_);
    }
    if (const auto found = by_cell_.find(cell); found != by_cell_.end()) {
      for (const auto& [serial, subscriber] : found->second) {
        due_.emplace(serial, cell);
      }
    }
  }

  void started(Id query, Id) override { note_if_rewired(query); }
  void searched(Id query, Id, Search, Id) override { note_if_rewired(query); }

  // With stores, a result that the budget dropped may come back with other edges though it was
  // never stale. Mirrors then need a way to it, in the next round too, as they may have had this
  // one.
  void note_if_rewired(Id query) {
    QueryGraph& graph = worker_.graph;
    if (mirrors == 0 || graph.keeper == nullptr || graph.cells[query].state() != State::clean) {
      return;
    }
    for (std::vector<Id> pending{query}; !pending.empty();) {
      const Id id = pending.back();
      pending.pop_back();
      if (graph.cells[id].emits && std::exchange(stale_in_[id], round_ + 1) <= round_) {
        graph.edges.for_each_reader(
            graph.cells[id], [&](Id reader, bool) { return pending.push_back(reader), true; });
      }
    }
  }

  void forgotten(Id cell) noexcept override { stale_in_.erase(cell); }

  Worker& worker_;
  std::unordered_map<Id, std::map<std::uint64_t, std::shared_ptr<Subscriber>>> by_cell_;
  std::map<std::uint64_t, Id> due_;  // by serial
  std::uint64_t serials_ = 0;
  std::uint64_t round_ = 1;
  CellMap<std::uint64_t> stale_in_;
};

}  // namespace pleach::detail
