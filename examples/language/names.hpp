// The inputs, and the queries that lead from a file's text to what a name in it means. Each query
// keeps less than the one before, so that fewer edits get past it.
#pragma once

#include <pleach/query.hpp>
#include <pleach/structure/strip.hpp>

#include "parser.hpp"

#include <map>

namespace language {

// The names of the files to check, and the text of each.
struct Files : pleach::Input<std::vector<std::string>()> {};
struct Text : pleach::Input<std::string(std::string)> {};

struct Diagnostic {
  std::string file;
  int line;
  std::string message;

  friend bool operator==(const Diagnostic&, const Diagnostic&) = default;
};
PLEACH_FIELDS(Diagnostic, file, line, message);

// Changes with almost any edit, since it holds lines. A file without text has no items.
inline Items parse(pleach::Query& q, const std::string& file) {
  const std::string* text = q.find<Text>(file);
  if (text == nullptr) {
    return {};
  }
  Parsed parsed = Parser::parse(q.factory(), *text);
  for (const auto& [line, message] : parsed.errors) {
    q.emit(Diagnostic{file, line, message});
  }
  return std::move(parsed.items);
}

// Stays equal when whole functions move up or down.
inline std::vector<pleach::Ref<Function>> definitions(pleach::Query& q, const std::string& file) {
  return q.get<parse>(file).functions;
}

template <class Item>
using ByName = std::map<std::string, pleach::Ref<Item>>;

// Of two items with one name, the first counts.
inline ByName<Alias> aliases(pleach::Query& q, const std::string& file) {
  ByName<Alias> all;
  for (const auto& alias : q.get<parse>(file).aliases) {
    all.emplace(alias->name, alias);
  }
  return all;
}

// Stays equal when lines move within a function too.
inline ByName<Function> functions(pleach::Query& q, const std::string& file) {
  ByName<Function> all;
  for (const auto& function : q.get<definitions>(file)) {
    all.emplace(function->name, pleach::strip(function));
  }
  return all;
}

// One item, or null. It stays equal when the others change, and is quick to compare.
template <class Item>
pleach::Ref<Item> lookup(const ByName<Item>& all, const std::string& name) {
  const auto found = all.find(name);
  return found != all.end() ? found->second : pleach::Ref<Item>{};
}

inline pleach::Ref<Alias> find_alias(pleach::Query& q, const std::string& file,
                                     const std::string& name) {
  return lookup(q.get<aliases>(file), name);
}

inline pleach::Ref<Function> find_function(pleach::Query& q, const std::string& file,
                                           const std::string& name) {
  return lookup(q.get<functions>(file), name);
}

}  // namespace language
