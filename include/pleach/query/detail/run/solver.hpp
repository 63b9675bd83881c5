// The steps of a worker's loop that are another's to take for the members of a cycle. The solver is
// behind virtual functions so that only a program with an `OnCycle` generates it; see
// cycles/fixed_points.hpp.
#pragma once

#include <pleach/query/detail/graph/cells.hpp>

namespace pleach::detail {

class Solver {
 public:
  Solver() = default;
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  virtual ~Solver() = default;

  // Gives another worker a solver of its own.
  virtual void attach_to(Worker& other) const = 0;

  // The top frame asks for an active cell. Afterwards that has a value or a failure, or the frame
  // is doomed.
  virtual void close_cycle(Id id) = 0;

  // These four are about the top frame, whose cell is provisional. The last ends it.
  virtual void will_store() = 0;
  virtual void stored(std::size_t bytes) noexcept = 0;
  virtual void fail() = 0;
  virtual void finish() noexcept = 0;

  // A knot is about to be re-checked for one of its members.
  virtual void enter(Id knot, Id member) noexcept = 0;

  // Nothing that a knot read has changed. It is left clean with its members, or else dirty.
  virtual void confirm(Id knot) noexcept = 0;

  // Makes the members of a dirty knot dirty.
  virtual void untie(Id knot) noexcept = 0;

  // A clean query is asked for, and has no value. If it is the member of a settled cycle and cannot
  // simply run, this gives it its result again, and returns true.
  virtual bool repeat(Id id) noexcept = 0;

  // Returns whether one run of the query should give the result that it has.
  virtual bool begin_audit(Id id) = 0;
  virtual void end_audit() noexcept = 0;

  // A fatal error has ended all frames.
  virtual void abandon() noexcept = 0;

  virtual void shrink() = 0;

 protected:
  static void run(Worker& worker, Place place) noexcept;
};

}  // namespace pleach::detail
