#pragma once

#include <pleach/detail/config.hpp>

#include <utility>

namespace pleach::detail {

template <class Action>
struct Finally {
  explicit Finally(Action given) : action{std::move(given)} {}
  Finally(const Finally&) = delete;
  Finally& operator=(const Finally&) = delete;
  ~Finally() { action(); }

  Action action;
};

}  // namespace pleach::detail
