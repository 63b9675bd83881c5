// Reads that a query makes whatever their values, so that threads may work on all at once.
//
// They are put between reads of two hidden inputs, a *fork* and a *join*, which are never set. So
// the edges themselves tell a re-check which reads no other guards, through any scenario.
#pragma once

#include <pleach/query/query.hpp>

#include <vector>

namespace pleach::detail {

// Returns the join that is to be read at the end, or 0.
PLEACH_DETAIL_DECLARE Id open_fan(Worker& worker, const std::vector<Place>& places);
PLEACH_DETAIL_DECLARE void close_fan(Worker& worker, Id join) noexcept;

// While it lasts, the running query or the outermost get reads these cells, in order, and no
// others.
class Fan {
 public:
  Fan(Worker& worker, const std::vector<Place>& places)
      : worker_{worker}, join_{open_fan(worker, places)} {}
  Fan(const Fan&) = delete;
  Fan& operator=(const Fan&) = delete;
  ~Fan() { close_fan(worker_, join_); }

 private:
  Worker& worker_;
  Id join_;
};

// Reads the queries in order, as `Query::get` would each.
template <class Entry>
void read_all(Worker& worker, const std::vector<Place>& places) {
  const Fan fan = allocating(worker, [&] { return Fan{worker, places}; });
  for (const Place place : places) {
    before_read(worker);
    allocating(worker, [&] { note_read(worker, place.id); });
    if constexpr (Entry::sized) {
      lend_to_reader(worker, place.id);
    }
    read_query(worker, place);
  }
}

}  // namespace pleach::detail

#if !defined(PLEACH_COMPILED)
#include <pleach/query/detail/compiled/fan.hpp>
#endif
