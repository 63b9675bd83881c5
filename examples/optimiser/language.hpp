// A pure language of numbers and functions. Its scopes are said here, once.
#pragma once

#include <pleach/collections.hpp>
#include <pleach/structure.hpp>

#include <cstdint>

namespace optimiser {

using Term = pleach::Ref<struct Num, struct Var, struct Op, struct Let, struct Lambda, struct Call,
                         struct Block>;

enum class Operator { add, sub, mul };
PLEACH_ENUM(Operator, add, sub, mul);

// clang-format off
struct Num    { std::uint32_t value; };
struct Var    { std::string name; };
struct Op     { Operator op; Term lhs, rhs; };
struct Let    { pleach::Ref<Var> var; Term value, body; };
struct Lambda { std::vector<pleach::Ref<Var>> params; Term body; };
struct Call   { Term function; std::vector<Term> arguments; };
struct Local  { pleach::Ref<Var> var; Term value; };  // the statement `let var = value;`
struct Block  { std::vector<pleach::Ref<Local>> locals; Term result; };
struct Module { pleach::Map<std::string, Term> programs; };
// clang-format on

PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Op, op, lhs, rhs);
PLEACH_FIELDS(Let, value, bind(var), body);
PLEACH_FIELDS(Lambda, bind(params), body);
PLEACH_FIELDS(Call, function, arguments);
PLEACH_FIELDS(Local, value, declare(var));
PLEACH_FIELDS(Block, scope(locals, result));
PLEACH_FIELDS(Module, programs);

// Arithmetic wraps around.
inline std::uint32_t compute(Operator op, std::uint32_t a, std::uint32_t b) {
  return op == Operator::add ? a + b : op == Operator::sub ? a - b : a * b;
}

}  // namespace optimiser
