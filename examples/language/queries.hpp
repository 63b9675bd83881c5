// The queries that check a program, and `diagnose`, which an editor calls after each change.
#pragma once

#include <pleach/structure/strip.hpp>

#include "checker.hpp"

#include <set>

namespace language {

// The costly step. Its key has no lines, so a function that only moves finds its old result.
inline std::vector<Problem> check_function(pleach::Query& q, const std::string& file,
                                           const pleach::Ref<Function>& stripped) {
  return Checker::check(q, file, *stripped);
}

// The cheap step, which runs after any edit of the file: it follows the path of each problem in
// the function that still has its lines. Returns the number of functions.
inline std::size_t check_file(pleach::Query& q, const std::string& file) {
  const auto& functions = q.get<parse>(file);
  std::set<std::string_view> seen;
  for (const auto& function : functions) {
    if (!seen.insert(function->name).second) {
      q.emit(Diagnostic{file, function->line, "duplicate function " + quote(function->name)});
    }
    for (const auto& [where, message] : q.get<check_function>(file, pleach::strip(function))) {
      q.emit(Diagnostic{file, line_of(pleach::at(function, where)), message});
    }
  }
  return functions.size();
}

// Returns the number of functions in all files.
inline std::size_t check_program(pleach::Query& q) {
  std::size_t functions = 0;
  for (const std::string& file : q.get<Files>()) {
    functions += q.get<check_file>(file);
  }
  return functions;
}

// All that is wrong with the program, by file and line.
inline std::vector<Diagnostic> diagnose(pleach::Engine& engine) {
  auto all = engine.diagnostics<Diagnostic, check_program>();
  std::stable_sort(all.begin(), all.end(), [](const Diagnostic& a, const Diagnostic& b) {
    return std::tie(a.file, a.line) < std::tie(b.file, b.line);
  });
  return all;
}

}  // namespace language
