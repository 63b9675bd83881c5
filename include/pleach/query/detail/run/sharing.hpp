// The steps that a worker takes in another way when it shares its graph with others; see
// threads/hand.hpp. Unless a comment says otherwise, the engine's lock is held.
#pragma once

#include <pleach/detail/callback.hpp>
#include <pleach/query/detail/graph/cells.hpp>
#include <pleach/query/detail/run/stop.hpp>

namespace pleach::detail {

class Sharing {
 public:
  Sharing() = default;
  Sharing(const Sharing&) = delete;
  Sharing& operator=(const Sharing&) = delete;
  virtual ~Sharing() = default;

  // These come without the lock, and do what those of the facade do.
  virtual Place find(const CellType& type, std::uint32_t key, bool is_numbered,
                     Callback<bool, const Cell&> has_keys) = 0;
  virtual Place add(const CellType& type, std::uint32_t key, bool is_numbered,
                    Callback<bool, const Cell&> has_keys, Callback<void, void*> construct) = 0;
  virtual void set_stop(const Stop& stop) noexcept = 0;
  virtual void get(Place place) = 0;
  virtual void read(Place place) = 0;
  virtual void leave() noexcept = 0;

  // With or without it. The first returns false if memory ran out.
  virtual bool lend(Id id, std::size_t depth) noexcept = 0;
  virtual void end_loans(std::size_t depth) noexcept = 0;

  // Without it: offers other threads those of the cells that are not ready, or takes back what the
  // top frame has offered.
  virtual void offer(const Place* first, const Place* last) = 0;
  virtual void withdraw() noexcept = 0;

  // The top frame is new.
  virtual void claim() = 0;

  // The first lets go of the lock. The second takes it again, and records what the run read.
  virtual void start_run() noexcept = 0;
  virtual void end_run() = 0;

  // Returns whether it had to wait for another worker to be done with the cell. It may doom.
  virtual bool wait_for(Id id) noexcept = 0;

  // The top frame is about to re-check the read at an edge. After false, it must look afresh.
  virtual bool may_recheck(Id edge) noexcept = 0;

  // Between two steps of a re-check.
  virtual void let_others_in() noexcept = 0;

  // Outside any frame: lets others work for a moment. It throws if the get has been stopped.
  virtual void pause() = 0;

  // The worker has just got a solver, which all others then need.
  virtual void share_solver() = 0;

  // If it is working ahead for another's `get_all`, it is doomed, and that goes on without help.
  virtual void leave_to_plain_loop() noexcept = 0;

  // A fatal error has ended all frames.
  virtual void abandon() noexcept = 0;
};

}  // namespace pleach::detail
