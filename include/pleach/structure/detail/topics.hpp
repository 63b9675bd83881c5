#pragma once

#include <pleach/node/detail/store/notes.hpp>

namespace pleach::detail {

// What is noted on nodes. Only a topic with a `mapped_` twin depends on `map_free_variables`.
enum class Topic {
  summary,
  nesting,
  open_hash,
  block_hash,
  root_hash,
  mapped_root_hash,
  piece,
  digest,
  mapped_digest,
  sketch,
  scoped_sketch
};

constexpr int topic(Topic topic, bool variable_fields) {
  return 2 * static_cast<int>(topic) + static_cast<int>(variable_fields);
}

}  // namespace pleach::detail
