#pragma once

#include <pleach/query/parallel.hpp>

#include <pleach/query/detail/threads/pool.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE void Threads::start(std::size_t count) {
  constexpr std::size_t most = 1024;
  if (count == 0 || count > most) {
    throw Error{"Threads takes a count from 1 to " + std::to_string(most) +
                ", with the caller, not " + std::to_string(static_cast<std::ptrdiff_t>(count))};
  }
  detail::Worker& worker = *worker_;
  if (worker.graph.entrance != nullptr) {
    throw Error{"the engine has a Threads already; end that one first"};
  }
  worker.turns.take("the constructor of Threads");
  const detail::Finally give_back{[&] { worker.turns.give_back(); }};
  worker.graph.entrance = new detail::Pool{worker, count - 1};
}

PLEACH_DETAIL_DEFINE void Threads::stop() noexcept {
  detail::Entrance* const entrance = worker_->graph.entrance;
  entrance->close("the destructor of Threads");
  worker_->counters.hits += entrance->lone_hits();
  worker_->graph.entrance = nullptr;
  entrance->open();
  delete entrance;
}

PLEACH_DETAIL_DEFINE void Threads::cancel_all() noexcept {
  ++static_cast<detail::Crew*>(worker_->graph.entrance)->cancellations;
}

}  // namespace pleach
