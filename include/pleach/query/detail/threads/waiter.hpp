// The side of a hand (hand.hpp) that waits for others. All of this needs the engine's lock, but for
// `is_stopped`.
//
// A cell has a frame in one worker at a time, and any other that needs it waits. Meanwhile its
// thread may take a task that the cell itself needs, with a second hand, the *guest*. Such a task
// can need a frame below it only through a true cycle.
//
// A hand waits only for a cell or its guest, so a deadlock is a loop of those, and is found by the
// last to wait. It is a cycle of queries, and one hand on it gives up as if cancelled: a task if
// there is one, and otherwise the youngest get, which starts again later. The others go on into the
// cells that it has left, until one hand has the whole cycle and treats it as a lone thread would.
#pragma once

#include <pleach/query/detail/threads/crew.hpp>
#include <pleach/query/query.hpp>

namespace pleach::detail {

class alignas(cache_line) Waiter : public Sharing {
 protected:
  Waiter(Crew& crew, Waiter* host) : crew_{crew}, host_{host} {
    query_.worker_ = &worker;
    worker.sharing = this;
    own_request_.bell = &bell;
  }

  Crew& crew_;
  QueryGraph& graph_ = crew_.graph;
  Query query_{nullptr};

 public:
  Worker worker{graph_, query_};
  Bell bell;

  void wake_if_free() noexcept {
    if (awaited_ != 0 && blocker(awaited_) == nullptr) {
      bell.ring();
    }
  }

  void claim() override {
    const Id id = worker.frames.top().cell;
    PLEACH_DETAIL_JITTER();
    if (id >= crew_.claims.size()) [[unlikely]] {
      crew_.claims.resize(std::bit_ceil(std::size_t{id} + 1));
    }
    crew_.claims[id] = {number_, static_cast<std::uint32_t>(worker.frames.size() - 1)};
  }

 protected:
  bool is_task() const noexcept { return request_ != &own_request_; }

  bool is_stopped() const noexcept {
    return gave_up_on_.load(std::memory_order_relaxed) != 0 ||
           request_->is_over.load(std::memory_order_relaxed) ||
           (is_task() && request_->is_alone.load(std::memory_order_relaxed)) ||
           request_->cancellations != crew_.cancellations.load(std::memory_order_relaxed) ||
           request_->stop.is_requested() || (host_ != nullptr && host_->is_stopped());
  }

  // The other hand that has the cell, or has failed it on a cycle that it is still unwinding.
  Waiter* blocker(Id id) const noexcept {
    const Cell& cell = graph_.cells[id];
    if (!cell.active && !cell.failed) [[likely]] {
      return nullptr;
    }
    if (!cell.active && !graph_.failures.find(id)->by->is_doomed()) {
      return nullptr;
    }
    Waiter* const last = id < crew_.claims.size() ? crew_.hands[crew_.claims[id].hand] : nullptr;
    const bool has_it =
        cell.active || (last != nullptr && &last->worker.failures == graph_.failures.find(id)->by);
    return has_it && last != this ? last : nullptr;
  }

  void wake_own_waiters() noexcept {
    for (std::size_t i = 0; crew_.waiting != 0 && i != crew_.hands.size(); ++i) {
      if (Waiter& other = *crew_.hands[i];
          other.awaited_ != 0 && other.blocker(other.awaited_) == this) {
        other.bell.ring();
      }
    }
  }

  Waiter* next_in_line() const noexcept {
    return hosted_ != nullptr ? hosted_ : awaited_ != 0 ? blocker(awaited_) : nullptr;
  }

  bool yields_to(const Waiter& other) const noexcept {
    return is_task() != other.is_task() ? is_task() : request_->age > other.request_->age;
  }

  // Returns whether it is this hand that must give up.
  bool break_deadlock(Id id) noexcept {
    Waiter* loser = this;
    std::size_t left = crew_.hands.size();
    for (Waiter* each = blocker(id); each != this; each = each->next_in_line()) {
      if (each == nullptr || each->gave_up_on_ != 0 || left-- == 0) {
        return false;
      }
      loser = each->awaited_ != 0 && each->yields_to(*loser) ? each : loser;
    }
    loser->gave_up_on_ = loser == this ? id : loser->awaited_;
    loser->bell.ring();
    // Tasks would go into one large cycle again and again, and lose all of it each time.
    constexpr std::size_t most_lost_frames = 1000;
    if (Request& request = *loser->request_; loser->is_task()) {
      request.lost_frames += loser->worker.frames.size();
      request.is_alone = request.is_alone || request.lost_frames > most_lost_frames;
    }
    return loser == this;
  }

  // Nobody announces a stop, so this polls.
  void sleep(Id id) noexcept {
    awaited_ = id;
    ++crew_.waiting;
    crew_.unlock();
    bell.wait(true);
    crew_.lock();
    --crew_.waiting;
    awaited_ = 0;
  }

  Waiter* const host_;
  const std::uint32_t number_ = static_cast<std::uint32_t>(crew_.hands.size());
  Request* request_ = nullptr;
  Waiter* hosted_ = nullptr;  // its guest, while that works
  Id awaited_ = 0;
  std::atomic<Id> gave_up_on_ = 0;  // the cell that it waited for, once it has lost a deadlock
  alignas(cache_line) Request own_request_;
};

}  // namespace pleach::detail
