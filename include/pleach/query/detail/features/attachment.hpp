#pragma once

#include <pleach/query/detail/run/worker.hpp>
#include <pleach/query/engine.hpp>

namespace pleach::detail {

// Makes a watcher hear of an engine's work for as long as this lasts.
class Attachment {
 public:
  Attachment(Engine& engine, Watcher& watcher) : worker{worker_of(engine)}, watcher_{watcher} {
    const Turn turn{worker, "a tool's constructor"};
    worker.graph.watchers.add(watcher);
  }
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() {
    const WaitingTurn turn{worker.turns, worker.graph.entrance};
    worker.graph.watchers.remove(watcher_);
  }

  Worker& worker;

 private:
  Watcher& watcher_;
};

}  // namespace pleach::detail
