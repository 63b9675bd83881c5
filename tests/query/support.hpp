#pragma once

#include <pleach/query.hpp>

#include "support/catch.hpp"
#include "support/small_stack.hpp"

#include <functional>
#include <string>
#include <vector>

namespace pleach::test {

// How far the tests of deep recursion go.
inline constexpr int deep = is_sanitized ? 30'000 : 1'000'000;

using Calls = std::vector<std::string>;

// Records the queries that an engine runs.
class Log {
 public:
  explicit Log(Engine& engine) {
    engine.observe([this](const QueryCall& call) { calls_.push_back(call.text()); });
  }
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;

  // What has started since the last call, in order.
  Calls take() { return std::exchange(calls_, {}); }

 private:
  Calls calls_;
};

// The work that `engine` does during `action`.
template <class Action>
Counters work(const Engine& engine, Action action) {
  const Counters before = engine.counters();
  action();
  return engine.counters() - before;
}

}  // namespace pleach::test

template <>
struct Catch::StringMaker<pleach::Counters> {
  static std::string convert(const pleach::Counters& counters) {
    return "(hits, runs, rechecks, marks) = " +
           pleach::to_text(
               std::tuple{counters.hits, counters.runs, counters.rechecks, counters.marks});
  }
};
