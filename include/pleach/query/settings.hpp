// What an engine reports of its work, and the bounds that it works within.
#pragma once

#include <pleach/detail/config.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace pleach {

/// Running totals of an engine's work. Reads of inputs are not counted.
struct Counters {
  std::uint64_t hits = 0;      ///< Gets of a query that were answered without running it.
  std::uint64_t runs = 0;      ///< Times that a query's function was called.
  std::uint64_t rechecks = 0;  ///< Times that a cached query's reads were checked for a change.
  std::uint64_t marks = 0;     ///< Times that a write put a cached query in doubt.

  friend bool operator==(const Counters&, const Counters&) = default;

  /// The work done between two readings.
  friend Counters operator-(const Counters& after, const Counters& before) {
    return {after.hits - before.hits, after.runs - before.runs, after.rechecks - before.rechecks,
            after.marks - before.marks};
  }
};

/// What an engine holds and has done for one query function or input tag.
struct QueryUsage {
  std::string name;         ///< Of the function or tag.
  bool is_input = false;    ///< False for a query.
  std::size_t entries = 0;  ///< One for each set of keys.
  /// Those entries with their keys, values and dependencies. Memory that a key or value points to
  /// counts only as far as a query's value reports it by `byte_size`.
  std::size_t bytes = 0;
  std::uint64_t runs = 0;  ///< How often the function has run.
  /// In those runs, without the runs within them, and only while `Engine::set_timing` was on.
  double seconds = 0;
};

/// Where runaway recursion ends, with a `LimitError` that fails every running query.
struct Limits {
  std::size_t depth = 3'000'000;                        ///< Queries running at once.
  std::uint64_t stack_bytes = std::uint64_t{4} << 30U;  ///< The stack that they take together.
};

}  // namespace pleach
