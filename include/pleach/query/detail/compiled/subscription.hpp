#pragma once

#include <pleach/query/subscription.hpp>

#include <pleach/query/detail/features/mirror.hpp>

namespace pleach {
namespace detail {

PLEACH_DETAIL_DEFINE Ticket add_subscriber(Worker& worker, Id cell,
                                           const std::shared_ptr<Subscriber>& subscriber) {
  return Subscriptions::of(worker).add(cell, subscriber);
}

PLEACH_DETAIL_DEFINE void unsubscribe(const Ticket& ticket) noexcept {
  std::shared_ptr<Subscriber> removed;  // It goes after the turn.
  const WaitingTurn turn{ticket.worker->turns};
  removed = Subscriptions::of(*ticket.worker).remove(ticket);
}

PLEACH_DETAIL_DEFINE std::shared_ptr<Subscriber> follow_emitted(
    Worker& worker, std::shared_ptr<Listener> listener) {
  return std::make_shared<Mirror>(worker, std::move(listener));
}

// All look before any is told, so that none sees a callback's writes.
PLEACH_DETAIL_DEFINE void notify(Worker& worker, const void* token,
                                 bool (*ask)(const void*) noexcept) {
  Subscriptions* all = nullptr;
  std::vector<Subscriptions::Due> batch;
  {
    const Turn turn{worker, "notify"};
    require_innermost(worker, 0, "notify");
    all = &Subscriptions::of(worker);
    if (all->is_notifying) {
      throw Error{
          "notify was called from one of its callbacks; call it again once it has returned"};
    }
    const Stoppable stoppable{worker, token, ask};
    batch = all->look_at_due();
  }
  all->is_notifying = true;
  std::exception_ptr first;
  for (const auto& [ticket, subscriber, error] : batch) {
    first = first ? first : error;
    while (subscriber->has_news() && all->has(ticket)) {
      try {
        subscriber->tell();
      } catch (...) {
        first = first ? first : std::current_exception();
      }
    }
  }
  all->is_notifying = false;
  if (first) {
    std::rethrow_exception(first);
  }
}

}  // namespace detail

PLEACH_DETAIL_DEFINE void notify(Engine& engine) {
  detail::notify(detail::worker_of(engine), nullptr, nullptr);
}

}  // namespace pleach
