// The queries that check a program, and `diagnose`, which lists all that is wrong with it.
#pragma once

#include "checker.hpp"

#include <set>

namespace language {

// The costly step. Its key has no lines, so a function that only moves finds its old result.
inline std::vector<Problem> check_function(pleach::Query& q, const std::string& file,
                                           const pleach::Ref<Function>& stripped) {
  return Checker::check(q, file, *stripped).problems;
}

// The cheap step, which runs after any edit of the file: it follows the path of each problem in
// the function that still has its lines. Returns the number of functions.
inline std::size_t check_file(pleach::Query& q, const std::string& file) {
  const Items& items = q.get<parse>(file);
  std::set<std::string_view> seen;
  for (const auto& alias : items.aliases) {
    if (!seen.insert(alias->name).second) {
      q.emit(Diagnostic{file, alias->line, "duplicate type " + quote(alias->name)});
    }
    q.get<type_named>(file, alias->name);
  }
  seen.clear();
  for (const auto& function : items.functions) {
    if (!seen.insert(function->name).second) {
      q.emit(Diagnostic{file, function->line, "duplicate function " + quote(function->name)});
    }
    for (const auto& [where, message] : q.get<check_function>(file, pleach::strip(function))) {
      q.emit(Diagnostic{file, line_of(pleach::at(function, where)), message});
    }
  }
  return items.functions.size();
}

// Returns the number of functions in all files.
inline std::size_t check_program(pleach::Query& q) {
  std::size_t functions = 0;
  for (const std::string& file : q.get<Files>()) {
    functions += q.get<check_file>(file);
  }
  return functions;
}

inline std::vector<Diagnostic> by_place(std::vector<Diagnostic> all) {
  std::stable_sort(all.begin(), all.end(), [](const Diagnostic& a, const Diagnostic& b) {
    return std::tie(a.file, a.line) < std::tie(b.file, b.line);
  });
  return all;
}

inline std::vector<Diagnostic> diagnose(pleach::Engine& engine) {
  return by_place(engine.diagnostics<Diagnostic, check_program>());
}

}  // namespace language
