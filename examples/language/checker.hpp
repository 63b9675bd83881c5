// Checks the names and types in one function. It sees no lines, so it says where by a `Path`.
#pragma once

#include "types.hpp"

namespace language {

struct Problem {
  pleach::Path where;  // from the function
  std::string message;
};
PLEACH_FIELDS(Problem, where, message);

struct Checked {
  Type body;
  std::vector<Problem> problems;
};

class Checker {
 public:
  static Checked check(pleach::Query& q, const std::string& file, const Function& function) {
    Checker checker{q, file};
    for (std::size_t i = 0; i != function.parameters.size(); ++i) {
      checker.declare(*function.parameters[i], Path{"parameters"}.index(i));
    }
    const Type wanted =
        function.result ? checker.meaning(**function.result, Path{"result"}) : Type::none;
    const Type body =
        function.body ? checker.expect(wanted, *function.body, Path{"body"}) : Type::none;
    if (function.body && !function.result && !is_single(body) && checker.problems_.empty()) {
      checker.report({}, "cannot infer the result of " + quote(function.name));
    }
    return {body, std::move(checker.problems_)};
  }

 private:
  using Path = pleach::Path;

  Checker(pleach::Query& q, const std::string& file) : q_{q}, file_{file} {}

  void declare(const Parameter& parameter, const Path& where) {
    if (!scope_.emplace(parameter.name, meaning(*parameter.type, where.field("type"))).second) {
      report(where, "duplicate parameter " + quote(parameter.name));
    }
  }

  Type meaning(const TypeName& name, const Path& where) {
    const std::optional<Type> type = q_.get<type_named>(file_, name.text);
    if (!type) {
      report(where, "unknown type " + quote(name.text));
    }
    return type.value_or(Type::none);
  }

  Type expect(Type wanted, const Expr& expr, const Path& where) {
    const Type found = type_of(expr, where);
    if (is_single(wanted) && is_single(found) && wanted != found) {
      report(where, "expected " + name_of(wanted) + " but found " + name_of(found));
    }
    return found;
  }

  Type type_of(const Expr& expr, const Path& where) {
    return pleach::match(expr, [&](const auto& node) { return infer(node, where); });
  }

  Type infer(const Literal& literal, const Path&) { return literal.type; }

  Type infer(const Name& name, const Path& where) {
    if (const auto found = scope_.find(name.text); found != scope_.end()) {
      return found->second;
    }
    report(where, "unknown name " + quote(name.text));
    return Type::none;
  }

  Type infer(const Call& call, const Path& where) {
    const std::string file = call.file.value_or(file_);
    const auto& callee = q_.get<resolve>(file, call.function);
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
      expect(fits ? callee->parameters[i] : Type::none, call.arguments[i],
             where.field("arguments").index(i));
    }
    if (!callee) {
      return Type::none;
    }
    return callee->result ? *callee->result : q_.get<inferred_result>(file, call.function);
  }

  Type infer(const Arithmetic& arithmetic, const Path& where) {
    for (std::size_t i = 0; i != arithmetic.operands.size(); ++i) {
      expect(Type::integer, arithmetic.operands[i], where.field("operands").index(i));
    }
    return Type::integer;
  }

  Type infer(const Less& less, const Path& where) {
    expect(Type::integer, less.lhs, where.field("lhs"));
    expect(Type::integer, less.rhs, where.field("rhs"));
    return Type::boolean;
  }

  Type infer(const If& choice, const Path& where) {
    expect(Type::boolean, choice.condition, where.field("condition"));
    const Type type = type_of(choice.then, where.field("then"));
    return type | expect(type, choice.otherwise, where.field("otherwise"));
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

inline Type inferred_result(pleach::Query& q, const std::string& file,
                            const std::string& function) {
  return Checker::check(q, file, *q.get<find_function>(file, function)).body;
}

}  // namespace language
