#pragma once

#include <pleach/node/cursor.hpp>

namespace pleach {

PLEACH_DETAIL_DEFINE bool Cursor::down(std::size_t index) {
  auto places = detail::places_of(current()->fields());
  if (index >= places.size()) {
    return false;
  }
  levels_.push_back({std::move(places), index});
  return true;
}

PLEACH_DETAIL_DEFINE bool Cursor::next() { return down() || skip(); }

PLEACH_DETAIL_DEFINE bool Cursor::skip() {
  const auto open = std::find_if(levels_.rbegin(), levels_.rend(), [](const Level& level) {
    return level.index + 1 != level.places.size();
  });
  if (open == levels_.rend()) {
    return false;
  }
  levels_.erase(open.base(), levels_.end());
  ++levels_.back().index;
  return true;
}

}  // namespace pleach
