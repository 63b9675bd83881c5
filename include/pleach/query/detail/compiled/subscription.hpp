#pragma once

#include <pleach/query/subscription.hpp>

#include <pleach/query/detail/fan.hpp>
#include <pleach/query/detail/features/mirror.hpp>

namespace pleach {
namespace detail {

PLEACH_DETAIL_DEFINE Ticket add_subscriber(Worker& worker, Id cell,
                                           const std::shared_ptr<Subscriber>& subscriber) {
  return Subscriptions::of(worker).add(cell, subscriber);
}

PLEACH_DETAIL_DEFINE void unsubscribe(const Ticket& ticket) noexcept {
  std::shared_ptr<Subscriber> removed;  // It goes after the turn.
  const WaitingTurn turn{ticket.worker->turns, ticket.worker->graph.entrance};
  removed = Subscriptions::of(*ticket.worker).remove(ticket);
}

PLEACH_DETAIL_DEFINE std::shared_ptr<Subscriber> follow_emitted(
    Worker& worker, std::shared_ptr<Listener> listener) {
  return std::make_shared<Mirror>(worker, std::move(listener));
}

// With threads, the work is first done as a get, so that it is shared and keeps no reader waiting.
// What fails there fails again in the turn that follows, and is reported from that.
PLEACH_DETAIL_DECLARE void compute_due(Worker& engines, const void* token,
                                       bool (*ask)(const void*) noexcept);

PLEACH_DETAIL_DEFINE void compute_due(Worker& engines, const void* token,
                                      bool (*ask)(const void*) noexcept) {
  const Visit visit{engines, "notify"};
  require_innermost(engines, 0, "notify");
  const Stoppable stoppable{visit.worker, token, ask};
  const OutermostLoan loans{visit.worker, 0};
  std::vector<Place> due;
  {
    const Locked locked{engines.graph.entrance};
    due = Subscriptions::of(engines).due_cells();
    for (const Place place : due) {
      engines.graph.cells.type(place.id).sized ? lend_outermost(visit.worker, place.id) : void();
    }
  }
  const Fan fan{visit.worker, due};
  for (const Place place : due) {
    try {
      get_query(visit.worker, place);
    } catch (const Cancelled&) {
      if (token == nullptr || !ask(token)) {
        throw;
      }
      return;
    } catch (...) {
    }
  }
}

// All look before any is told, so that none sees a callback's writes.
PLEACH_DETAIL_DEFINE void notify(Worker& worker, const void* token,
                                 bool (*ask)(const void*) noexcept) {
  if (worker.graph.entrance != nullptr) {
    compute_due(worker, token, ask);
  }
  Subscriptions* all = nullptr;
  std::vector<Subscriptions::Due> batch;
  {
    const Turn turn{worker, "notify"};
    require_innermost(worker, 0, "notify");
    all = &Subscriptions::of(worker);
    if (all->is_notifying) {
      throw Error{
          "notify was called while one of its callbacks runs; call it again once it has returned"};
    }
    const Stoppable stoppable{worker, token, ask};
    batch = all->look_at_due();
    all->is_notifying = true;
  }
  const auto is_subscribed = [&](const Ticket& ticket) {
    const Locked locked{worker.graph.entrance};
    return all->has(ticket);
  };
  std::exception_ptr first;
  for (const auto& [ticket, subscriber, error] : batch) {
    first = first ? first : error;
    while (subscriber->has_news() && is_subscribed(ticket)) {
      try {
        subscriber->tell();
      } catch (...) {
        first = first ? first : std::current_exception();
      }
    }
  }
  {
    const Locked locked{worker.graph.entrance};
    all->is_notifying = false;
  }
  if (first) {
    std::rethrow_exception(first);
  }
}

}  // namespace detail

PLEACH_DETAIL_DEFINE void notify(Engine& engine) {
  detail::notify(detail::worker_of(engine), nullptr, nullptr);
}

}  // namespace pleach
