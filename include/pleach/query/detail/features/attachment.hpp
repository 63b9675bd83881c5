#pragma once

#include <pleach/query/engine.hpp>

namespace pleach::detail {

// Makes a watcher hear of an engine's work for as long as this lasts.
class Attachment {
 public:
  Attachment(Engine& engine, Watcher& watcher) : runtime{runtime_of(engine)}, watcher_{watcher} {
    const Turn turn{runtime.turns, "a tool's constructor"};
    runtime.watchers.push_back(&watcher);
  }
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() {
    const WaitingTurn turn{runtime.turns};
    stop_watching(runtime.watchers, watcher_);
  }

  Runtime& runtime;

 private:
  Watcher& watcher_;
};

}  // namespace pleach::detail
