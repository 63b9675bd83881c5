// Why some members of a cycle have no value of their own.
#pragma once

#include <pleach/query/detail/run/cycle.hpp>

#include <map>

namespace pleach::detail {

struct Breakdown {
  Breakdown(CycleError given, bool loop) : error{std::move(given)}, is_loop{loop} {}

  const CycleError error;  // It is never thrown, so its copies get query stacks of their own.
  const std::exception_ptr thrown = std::make_exception_ptr(error);
  const bool is_loop;        // without `initial`; or else a cycle that did not settle
  bool is_outdated = false;  // Something that led to the loop has changed.
  std::vector<Id> members;
};

// `culprit` is the one that has changed too often.
inline CycleError unsettled_error(const Cells& cells, std::vector<Id> changing, Id culprit) {
  std::multimap<std::string, Id> sorted;
  for (const Id id : changing) {
    sorted.emplace(cells.describe(id), id);
  }
  const CellType& type = cells.type(culprit);
  constexpr std::size_t shown = 12;
  std::string text = "a cycle of queries has not settled in " +
                     std::to_string(type.on_cycle->max_rounds) + " rounds of " + type.name() +
                     "; still changing: ";
  std::vector<std::string> path;
  for (const auto& [call, id] : sorted) {
    text += path.size() >= shown ? "" : path.empty() ? call : ", " + call;
    changing[path.size()] = id;
    path.push_back(call);
  }
  if (path.size() > shown) {
    text += " and " + std::to_string(path.size() - shown) + " more";
  }
  text +=
      "; make each only grow from its `initial`, or give that OnCycle `widen` or more `max_rounds`";
  return CycleErrors::make(text, std::move(path), cells, changing, 0);
}

}  // namespace pleach::detail
