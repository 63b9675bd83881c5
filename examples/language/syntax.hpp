// The syntax of a small typed language, as nodes. A file holds functions and type aliases:
//
//     # A comment runs to the end of its line.
//     type length = int
//     fn larger(a: int, b: int) { if a < b then b else a }  # Its result type is inferred.
//     fn cost(side: length): int { 3 * larger(shapes.square(side), 10) + 1 }
//
// `shapes.square` is the function `square` of the file `shapes`. Lines within a function count from
// its first, so it is the same node wherever it stands. They are also ignored fields, so
// `pleach::strip` gives the same node however it is laid out.
#pragma once

#include <pleach/node.hpp>

#include <optional>
#include <string>
#include <vector>

namespace language {

// A set of the two types, so that inference can only add to it. One that is not a single type comes
// of a mistake that is reported where it stands, and so fits anywhere.
enum class Type : unsigned char { none, integer, boolean, either };

inline Type operator|(Type a, Type b) {
  return static_cast<Type>(static_cast<int>(a) | static_cast<int>(b));
}

inline bool is_single(Type type) { return type == Type::integer || type == Type::boolean; }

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

// `int`, `bool`, or an alias in the same file.
struct TypeName {
  std::string text;
  int line;
};
PLEACH_FIELDS(TypeName, text, ignore(line));

struct Alias {
  std::string name;
  std::string target;
  int line;
};
PLEACH_FIELDS(Alias, name, target, ignore(line));

struct Parameter {
  std::string name;
  pleach::Ref<TypeName> type;
  int line;
};
PLEACH_FIELDS(Parameter, name, type, ignore(line));

struct Function {
  std::string name;
  std::vector<pleach::Ref<Parameter>> parameters;
  std::optional<pleach::Ref<TypeName>> result;  // absent if it is to be inferred
  std::optional<Expr> body;                     // absent if it has a syntax error
};
PLEACH_FIELDS(Function, name, parameters, result, body);

// The line on which a part of a function starts, from the function's first.
inline int line_of(const pleach::Ref<>& node) {
  using Part = pleach::Ref<Parameter, TypeName, Literal, Name, Call, Arithmetic, Less, If>;
  const Part part = pleach::as<Part>(node);
  return part ? pleach::match(part, [](const auto& each) { return each.line; }) : 0;
}

}  // namespace language
