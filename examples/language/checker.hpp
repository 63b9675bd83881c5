// Checks the names and types in one function. It sees no lines, so it says where by a `Path`. It
// reads only the signatures of other functions, so recursion among them is no cycle of queries.
#pragma once

#include "names.hpp"

namespace language {

struct Problem {
  pleach::Path where;  // from the function
  std::string message;
};
PLEACH_FIELDS(Problem, where, message);

class Checker {
 public:
  static std::vector<Problem> check(pleach::Query& q, const std::string& file,
                                    const Function& function) {
    Checker checker{q, file};
    for (std::size_t i = 0; i != function.parameters.size(); ++i) {
      checker.declare(*function.parameters[i], Path{"parameters"}.index(i));
    }
    if (function.body) {
      checker.expect(function.result, *function.body, Path{"body"});
    }
    return std::move(checker.problems_);
  }

 private:
  using Path = pleach::Path;

  // Empty after a problem. That fits any type, so one mistake is reported once.
  using Inferred = std::optional<Type>;

  Checker(pleach::Query& q, const std::string& file) : q_{q}, file_{file} {}

  void declare(const Parameter& parameter, const Path& where) {
    if (!scope_.emplace(parameter.name, parameter.type).second) {
      report(where, "duplicate parameter " + quote(parameter.name));
    }
  }

  void expect(Inferred wanted, const Expr& expr, const Path& where) {
    const Inferred found = type_of(expr, where);
    if (wanted && found && *wanted != *found) {
      report(where, "expected " + name_of(*wanted) + " but found " + name_of(*found));
    }
  }

  Inferred type_of(const Expr& expr, const Path& where) {
    return pleach::match(expr, [&](const auto& node) { return infer(node, where); });
  }

  Inferred infer(const Literal& literal, const Path&) { return literal.type; }

  Inferred infer(const Name& name, const Path& where) {
    if (const auto found = scope_.find(name.text); found != scope_.end()) {
      return found->second;
    }
    report(where, "unknown name " + quote(name.text));
    return std::nullopt;
  }

  Inferred infer(const Call& call, const Path& where) {
    const auto& callee = q_.get<resolve>(call.file.value_or(file_), call.function);
    const std::size_t given = call.arguments.size();
    const bool fits = callee && callee->parameters.size() == given;
    if (!callee) {
      report(where, "unknown function " + callee_name(call));
    } else if (!fits) {
      report(where, "wrong number of arguments: " + callee_name(call) + " takes " +
                        std::to_string(callee->parameters.size()) + ", not " +
                        std::to_string(given));
    }
    for (std::size_t i = 0; i != given; ++i) {
      expect(fits ? Inferred{callee->parameters[i]} : std::nullopt, call.arguments[i],
             where.field("arguments").index(i));
    }
    return callee ? Inferred{callee->result} : std::nullopt;
  }

  Inferred infer(const Arithmetic& arithmetic, const Path& where) {
    for (std::size_t i = 0; i != arithmetic.operands.size(); ++i) {
      expect(Type::integer, arithmetic.operands[i], where.field("operands").index(i));
    }
    return Type::integer;
  }

  Inferred infer(const Less& less, const Path& where) {
    expect(Type::integer, less.lhs, where.field("lhs"));
    expect(Type::integer, less.rhs, where.field("rhs"));
    return Type::boolean;
  }

  Inferred infer(const If& choice, const Path& where) {
    expect(Type::boolean, choice.condition, where.field("condition"));
    const Inferred type = type_of(choice.then, where.field("then"));
    expect(type, choice.otherwise, where.field("otherwise"));
    return type;
  }

  static std::string callee_name(const Call& call) {
    return quote(call.file ? *call.file + "." + call.function : call.function);
  }

  void report(const Path& where, std::string message) {
    problems_.push_back({where, std::move(message)});
  }

  pleach::Query& q_;
  const std::string& file_;
  std::map<std::string, Type> scope_;
  std::vector<Problem> problems_;
};

}  // namespace language
