#pragma once

#include <pleach/detail/config.hpp>

#include <cstdint>

namespace pleach::detail {

// Zero stands for none.
using Id = std::uint32_t;

}  // namespace pleach::detail
