// The syntax of a small typed language, as nodes. A file holds functions:
//
//     # A comment runs to the end of its line.
//     fn larger(a: int, b: int): int { if a < b then b else a }
//     fn cost(side: int): int { 3 * larger(shapes.square(side), 10) + 1 }
//
// `shapes.square` is the function `square` of the file `shapes`. Lines are ignored fields, so
// `pleach::strip` gives the same node for a function wherever it stands and however it is laid out.
#pragma once

#include <pleach/node.hpp>

#include <optional>
#include <string>
#include <vector>

namespace language {

enum class Type { integer, boolean };

inline std::string name_of(Type type) { return type == Type::integer ? "int" : "bool"; }

// A piece of source text, as messages show it.
inline std::string quote(std::string_view text) { return "`" + pleach::printable(text) + "`"; }

using Expr = pleach::Ref<struct Literal, struct Name, struct Call, struct Arithmetic, struct Less,
                         struct If>;

struct Literal {
  Type type;
  std::string text;
  int line;
};
PLEACH_FIELDS(Literal, type, text, ignore(line));

struct Name {
  std::string text;
  int line;
};
PLEACH_FIELDS(Name, text, ignore(line));

struct Call {
  std::optional<std::string> file;  // absent for the caller's own
  std::string function;
  std::vector<Expr> arguments;
  int line;
};
PLEACH_FIELDS(Call, file, function, arguments, ignore(line));

// `a + b - c` is one node, with the operators "+-", so a long sum is not a deep tree.
struct Arithmetic {
  std::string operators;
  std::vector<Expr> operands;
  int line;
};
PLEACH_FIELDS(Arithmetic, operators, operands, ignore(line));

struct Less {
  Expr lhs, rhs;
  int line;
};
PLEACH_FIELDS(Less, lhs, rhs, ignore(line));

struct If {
  Expr condition, then, otherwise;
  int line;
};
PLEACH_FIELDS(If, condition, then, otherwise, ignore(line));

struct Parameter {
  std::string name;
  Type type;
  int line;
};
PLEACH_FIELDS(Parameter, name, type, ignore(line));

struct Function {
  std::string name;
  std::vector<pleach::Ref<Parameter>> parameters;
  Type result;
  std::optional<Expr> body;  // absent if it has a syntax error
  int line;
};
PLEACH_FIELDS(Function, name, parameters, result, body, ignore(line));

// The line on which an expression or a parameter starts.
inline int line_of(const pleach::Ref<>& node) {
  if (const auto parameter = pleach::as<Parameter>(node)) {
    return parameter->line;
  }
  return pleach::match(pleach::cast<Expr>(node), [](const auto& expr) { return expr.line; });
}

}  // namespace language
