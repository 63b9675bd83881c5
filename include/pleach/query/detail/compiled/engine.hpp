// An engine's life, and its settings.
#pragma once

#include <pleach/query/engine.hpp>

#include <pleach/query/detail/run/engine_state.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE Engine::Engine() : World{nullptr, 0} {
  struct Nodes {
    Factory factory;
  };
  struct WithNodes final : Nodes, detail::EngineState {
    explicit WithNodes(Query& query) : Nodes{}, EngineState{this->factory, query} {}
  };
  adopt(new WithNodes{query_});
}

PLEACH_DETAIL_DEFINE Engine::Engine(Factory& factory) : World{nullptr, 0} {
  adopt(new detail::EngineState{factory, query_});
}

PLEACH_DETAIL_DEFINE void Engine::adopt(detail::EngineState* state) noexcept {
  state_ = state;
  worker_ = query_.worker_ = &state->worker;
}

PLEACH_DETAIL_DEFINE void Engine::destroy() noexcept { delete state_; }

PLEACH_DETAIL_DEFINE void Engine::observe(std::function<void(const QueryCall&)> observer) {
  struct Observer final : detail::Watcher {
    explicit Observer(const detail::Cells& given) : cells{given} {}

    void started(detail::Id query, detail::Id) override {
      notify(detail::call_of(cells.type(query), cells[query]));
    }

    const detail::Cells& cells;
    std::function<void(const QueryCall&)> notify;
  };
  detail::Watcher* earlier = nullptr;
  {
    const detail::Turn turn{worker(), "observe"};
    Observer* const fresh = observer ? new Observer{state_->graph.cells} : nullptr;
    if (fresh != nullptr) {
      fresh->notify.swap(observer);
    }
    earlier = std::exchange(state_->graph.observer, fresh);
  }
  delete earlier;  // What it captured may use the engine as it ends.
}

PLEACH_DETAIL_DEFINE Counters Engine::counters() const {
  const detail::Locked locked{state_->graph.entrance};
  Counters all = worker().counters;
  all.hits += state_->graph.entrance != nullptr ? state_->graph.entrance->lone_hits() : 0;
  return all;
}

PLEACH_DETAIL_DEFINE Limits Engine::limits() const {
  const detail::Locked locked{state_->graph.entrance};
  return state_->graph.limits;
}

PLEACH_DETAIL_DEFINE void Engine::set_limits(const Limits& limits) {
  const detail::Turn turn{worker(), "set_limits"};
  state_->graph.limits = limits;
}

PLEACH_DETAIL_DEFINE void Engine::set_budget(std::size_t bytes) {
  const detail::Turn turn{worker(), "set_budget"};
  state_->graph.budget.set_limit(bytes);
}

PLEACH_DETAIL_DEFINE std::size_t Engine::bytes_held() const {
  const detail::Locked locked{state_->graph.entrance};
  return state_->graph.budget.bytes();
}

PLEACH_DETAIL_DEFINE std::size_t Engine::threads() const {
  return state_->graph.entrance != nullptr ? 1 + state_->graph.entrance->helpers : 1;
}

PLEACH_DETAIL_DEFINE std::size_t Engine::size() const {
  const detail::Locked locked{state_->graph.entrance};
  std::size_t count = 0;
  for (const detail::Table* table = state_->graph.cells.last_table(); table != nullptr;
       table = table->earlier) {
    count += table->type->purpose == detail::Purpose::shown
                 ? table->numbered.size() + table->hashed.size()
                 : 0;
  }
  return count;
}

}  // namespace pleach
