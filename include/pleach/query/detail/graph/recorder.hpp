// What the graph knows of scenarios: whether one is open, and whom to tell of a change if so.
#pragma once

#include <pleach/query/detail/graph/cells.hpp>

namespace pleach::detail {

// The journal, behind virtual functions so that only a program with scenarios generates it.
// features/journal.hpp says what each does.
class Recorder {
 public:
  Recorder() = default;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  virtual ~Recorder() = default;

  virtual bool is_open(Serial serial) const = 0;
  virtual void on_state(Id id) = 0;
  virtual const void* on_value(Id id) = 0;
  virtual void on_run(Id id) = 0;
  virtual void before_add() = 0;
  virtual void after_add(Filing filing) noexcept = 0;
  virtual void on_close(Serial serial) noexcept = 0;
  virtual void on_collect() = 0;
};

struct Scenarios {
  Scenarios() = default;
  Scenarios(const Scenarios&) = delete;
  Scenarios& operator=(const Scenarios&) = delete;
  ~Scenarios() { delete recorder; }

  bool is_open() const { return innermost != 0; }

  Serial innermost = 0;
  Recorder* recorder = nullptr;  // owned; the first scenario makes it
};

}  // namespace pleach::detail
