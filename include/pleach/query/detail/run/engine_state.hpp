#pragma once

#include <pleach/query/detail/run/worker.hpp>

namespace pleach::detail {

// All that an `Engine` owns.
struct EngineState {
  EngineState(Factory& factory, Query& query) : graph{factory}, worker{graph, query} {}
  EngineState(const EngineState&) = delete;
  EngineState& operator=(const EngineState&) = delete;

  virtual ~EngineState() {
    delete graph.observer;
    delete graph.subscriptions;
    delete graph.keeper;
    delete timer;
  }

  QueryGraph graph;
  Worker worker;
  Watcher* timer = nullptr;  // made when timing is first turned on
};

}  // namespace pleach::detail
