// How far `EGraph::saturate` may go, and how far it went.
#pragma once

#include <pleach/detail/config.hpp>

#include <chrono>
#include <iosfwd>
#include <limits>
#include <stop_token>
#include <string>
#include <vector>

namespace pleach {

struct SaturationLimits {
  std::size_t max_rounds = 30;
  /// It stops at the first match after which the graph has more.
  std::size_t max_nodes = 100'000;
  /// None by default. With one, the graph depends on the machine, so give none in a query.
  std::chrono::duration<double> max_time{std::numeric_limits<double>::max()};
  std::stop_token stop = {};
};

struct Saturation {
  enum class Limit { none, rounds, nodes, time, stop };

  struct RuleCount {
    std::string name;
    std::size_t matches = 0;
    std::size_t nodes_added = 0;
    std::size_t times_backed_off = 0;
  };

  /// Whether no rule has anything left to add. If so, `limit` is `none`.
  bool saturated = false;
  Limit limit = Limit::none;
  std::size_t rounds = 0;
  /// In the order of the set.
  std::vector<RuleCount> rules;
};

/// One line, which names the limit that was met and the three rules that added the most nodes.
PLEACH_DETAIL_DECLARE std::string to_string(const Saturation& end);

inline std::ostream& operator<<(std::ostream& out, const Saturation& end) {
  return out << to_string(end);
}

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/egraph/detail/compiled/saturation.hpp>
#endif
