// The two queries that may need their own results. An alias that does is a mistake, so it recovers.
// A function that does is only recursive, so its result type is iterated.
#pragma once

#include <pleach/query/cycles.hpp>

#include "names.hpp"

namespace language {

// What a type's name stands for, or nothing if there is no such name.
inline std::optional<Type> type_named(pleach::Query& q, const std::string& file,
                                      const std::string& name);

// The type of a function's body. checker.hpp defines it.
inline Type inferred_result(pleach::Query& q, const std::string& file, const std::string& function);

}  // namespace language

template <>
struct pleach::OnCycle<language::type_named> {
  static language::Type fallback(Query& q, const std::string& file, const std::string& name) {
    const int line = q.get<language::find_alias>(file, name)->line;
    q.emit(language::Diagnostic{file, line, "the type " + language::quote(name) + " is recursive"});
    return language::Type::none;
  }
};

template <>
struct pleach::OnCycle<language::inferred_result> {
  static language::Type initial(const std::string& /*file*/, const std::string& /*function*/) {
    return language::Type::none;
  }
};

namespace language {

inline std::optional<Type> type_named(pleach::Query& q, const std::string& file,
                                      const std::string& name) {
  if (name == "int" || name == "bool") {
    return name == "int" ? Type::integer : Type::boolean;
  }
  const pleach::Ref<Alias>& alias = q.get<find_alias>(file, name);
  if (!alias) {
    return std::nullopt;
  }
  const std::optional<Type> target = q.get<type_named>(file, alias->target);
  if (!target) {
    q.emit(Diagnostic{file, alias->line, "unknown type " + quote(alias->target)});
  }
  return target.value_or(Type::none);
}

struct Signature {
  std::vector<Type> parameters;
  std::optional<Type> result;  // absent if it is to be inferred
};
PLEACH_FIELDS(Signature, parameters, result);

// Stays equal when bodies change. With the inferred results, it is all that other files depend on.
inline std::map<std::string, Signature> signatures(pleach::Query& q, const std::string& file) {
  const auto meaning = [&](const pleach::Ref<TypeName>& type) {
    return q.get<type_named>(file, type->text).value_or(Type::none);
  };
  std::map<std::string, Signature> all;
  for (const auto& [name, function] : q.get<functions>(file)) {
    Signature& signature = all.try_emplace(all.end(), name)->second;
    for (const auto& parameter : function->parameters) {
      signature.parameters.push_back(meaning(parameter->type));
    }
    if (function->result) {
      signature.result = meaning(*function->result);
    }
  }
  return all;
}

// Stays equal when the other functions change.
inline std::optional<Signature> resolve(pleach::Query& q, const std::string& file,
                                        const std::string& name) {
  const auto& all = q.get<signatures>(file);
  const auto found = all.find(name);
  return found != all.end() ? std::optional{found->second} : std::nullopt;
}

}  // namespace language
