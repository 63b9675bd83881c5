// The queries that check a program, and `diagnose`, which lists all that is wrong with it.
#pragma once

#include <pleach/query/parallel.hpp>

#include "checker.hpp"

#include <numeric>
#include <set>

namespace language {

// The costly step. Its key has no lines, so a function that only moves finds its old result.
inline std::vector<Problem> check_function(pleach::Query& q, const std::string& file,
                                           const pleach::Ref<Function>& stripped) {
  return Checker::check(q, file, *stripped).problems;
}

// A problem, by the function that it is in and the line in that.
struct Finding {
  std::size_t function;
  int line;
  std::string message;
};
PLEACH_FIELDS(Finding, function, line, message);

// Checks the functions, on all threads. Each path is followed in the node that still has its lines.
inline std::vector<Finding> findings(pleach::Query& q, const std::string& file) {
  const auto& functions = q.get<definitions>(file);
  std::vector<std::pair<const std::string&, pleach::Ref<Function>>> keys;
  for (const auto& function : functions) {
    keys.emplace_back(file, pleach::strip(function));
  }
  const auto problems = pleach::get_all<check_function>(q, keys);
  std::vector<Finding> all;
  std::set<std::string_view> seen;
  for (std::size_t i = 0; i != functions.size(); ++i) {
    if (!seen.insert(functions[i]->name).second) {
      all.push_back({i, 0, "duplicate function " + quote(functions[i]->name)});
    }
    for (const auto& [where, message] : problems[i]) {
      all.push_back({i, line_of(pleach::at(functions[i], where)), message});
    }
  }
  return all;
}

// The cheap step, which runs after any edit of the file. Returns the number of functions.
inline std::size_t check_file(pleach::Query& q, const std::string& file) {
  const Items& items = q.get<parse>(file);
  std::set<std::string_view> seen;
  for (const auto& alias : items.aliases) {
    if (!seen.insert(alias->name).second) {
      q.emit(Diagnostic{file, alias->line, "duplicate type " + quote(alias->name)});
    }
    q.get<type_named>(file, alias->name);
  }
  for (const auto& [function, line, message] : q.get<findings>(file)) {
    q.emit(Diagnostic{file, items.lines[function] + line, message});
  }
  return items.functions.size();
}

// Returns the number of functions in all files.
inline std::size_t check_program(pleach::Query& q) {
  const auto counts = pleach::get_all<check_file>(q, q.get<Files>());
  return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
}

// What an editor shows for a function's name, such as `(int, int): bool`.
inline std::string hover(pleach::Query& q, const std::string& file, const std::string& function) {
  const std::optional<Signature>& signature = q.get<resolve>(file, function);
  if (!signature) {
    return "";
  }
  const auto shown = [](Type type) { return is_single(type) ? name_of(type) : "?"; };
  std::string text;
  for (const Type parameter : signature->parameters) {
    text += (text.empty() ? "" : ", ") + shown(parameter);
  }
  return '(' + text + "): " +
         shown(signature->result ? *signature->result : q.get<inferred_result>(file, function));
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
