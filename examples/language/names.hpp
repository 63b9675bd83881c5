// The inputs, and the queries that lead from a file's text to what a name in it means. Each query
// keeps less than the one before, so that fewer edits get past it.
#pragma once

#include <pleach/query.hpp>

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

struct Signature {
  std::vector<Type> parameters;
  Type result;
};
PLEACH_FIELDS(Signature, parameters, result);

// Changes with almost any edit, since the nodes hold lines. A file without text has no functions.
inline std::vector<pleach::Ref<Function>> parse(pleach::Query& q, const std::string& file) {
  const std::string* text = q.find<Text>(file);
  if (text == nullptr) {
    return {};
  }
  Parsed parsed = Parser::parse(q.factory(), *text);
  for (const auto& [line, message] : parsed.errors) {
    q.emit(Diagnostic{file, line, message});
  }
  return std::move(parsed.functions);
}

// Stays equal when bodies change or lines move. Of two functions with one name, the first counts.
inline std::map<std::string, Signature> signatures(pleach::Query& q, const std::string& file) {
  std::map<std::string, Signature> all;
  for (const auto& function : q.get<parse>(file)) {
    Signature signature{{}, function->result};
    for (const auto& parameter : function->parameters) {
      signature.parameters.push_back(parameter->type);
    }
    all.emplace(function->name, std::move(signature));
  }
  return all;
}

// Stays equal when the file's other signatures change. This is all that a caller depends on.
inline std::optional<Signature> resolve(pleach::Query& q, const std::string& file,
                                        const std::string& function) {
  const auto& all = q.get<signatures>(file);
  const auto found = all.find(function);
  return found != all.end() ? std::optional{found->second} : std::nullopt;
}

}  // namespace language
