#pragma once

#include <pleach/query/world.hpp>

#include <pleach/query/detail/features/journal.hpp>
#include <pleach/query/detail/run/worker.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE Scenario World::scenario() {
  const detail::Turn turn{worker(), "scenario"};
  require_readable("scenario");
  worker().take_in_writes();
  return Scenario{worker_, detail::Journal::of(worker().graph).open()};
}

}  // namespace pleach
