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

/// When `saturate` gives up.
struct SaturationLimits {
  std::size_t max_rounds = 30;  ///< A round tries each rule on the graph as the last round left it.
  /// It stops at the first match after which the graph has more.
  std::size_t max_nodes = 100'000;
  /// None by default. With one, the graph depends on the machine, so give none in a query.
  std::chrono::duration<double> max_time{std::numeric_limits<double>::max()};
  std::stop_token stop = {};  ///< Lets another thread stop it.
};

/// How `saturate` ended.
struct Saturation {
  /// A member of `SaturationLimits`, or none.
  enum class Limit { none, rounds, nodes, time, stop };

  /// What one rule did.
  struct RuleCount {
    std::string name;                  ///< The rule's name.
    std::size_t matches = 0;           ///< Its matches that were applied, over all rounds.
    std::size_t nodes_added = 0;       ///< The nodes that those added.
    std::size_t times_backed_off = 0;  ///< How often it was set aside for matching too much.
  };

  /// Whether no rule has anything left to add. If so, `limit` is `none`.
  bool saturated = false;
  Limit limit = Limit::none;  ///< The limit that stopped it.
  std::size_t rounds = 0;     ///< How many rounds began.
  /// In the order of the set.
  std::vector<RuleCount> rules;
};

/// One line, which names the limit that was met and the three rules that added the most nodes.
PLEACH_DETAIL_DECLARE std::string to_string(const Saturation& end);

/// Writes `to_string(end)`.
inline std::ostream& operator<<(std::ostream& out, const Saturation& end) {
  return out << to_string(end);
}

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/egraph/detail/compiled/saturation.hpp>
#endif
