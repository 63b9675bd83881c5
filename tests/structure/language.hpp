// A language with one of each way to bind, and short names to write it in.
#pragma once

#include <pleach/structure.hpp>

#include "support/catch.hpp"

namespace lambda {

using Term =
    pleach::Ref<struct Num, struct Var, struct Op, struct Fn, struct Let, struct Block,
                struct Assign, struct Declare, struct Dim, struct Loop, struct Draw, struct Probe>;
using Terms = std::vector<Term>;
using Variable = pleach::Ref<Var>;
using Variables = std::vector<Variable>;

// clang-format off
struct Num { int value; };
struct Var { std::string name; std::optional<Term> type{}; int line = 0; };
struct Op { std::string name; Terms operands; };
struct Fn { Variables params; Term body; };
struct Let { Variable var; Term value, body; };
struct Block { Terms statements; };
struct Assign { Variable var; Term value; };
struct Declare { Variable var; Term value; };
struct Dim { Variable var; };
struct Loop { Term stop; Variable index; Term body; Variables results; };
struct Draw { pleach::Identity id; };
struct Probe { Terms parts; int watched = 0; };
// clang-format on

// How many more times a `Probe` may be looked at, so that a walk which would never end fails.
inline std::size_t looks_left = std::numeric_limits<std::size_t>::max();
inline int spend_look(int value) {
  return looks_left-- != 0 ? value : throw std::runtime_error{"too many looks"};
}

PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name), type, ignore(line));
PLEACH_FIELDS(Op, name, operands);
PLEACH_FIELDS(Fn, bind(params), body);
PLEACH_FIELDS(Let, value, bind(var), body);
PLEACH_FIELDS(Block, scope(statements));
PLEACH_FIELDS(Assign, value, def(var));
PLEACH_FIELDS(Declare, value, declare(var));
PLEACH_FIELDS(Dim, def(var));
PLEACH_FIELDS(Loop, stop, scope(bind(index), body), def(results));
PLEACH_FIELDS(Draw, id);
PLEACH_FIELDS(Probe, compare_as(watched, spend_look), parts);

struct Writer {
  mutable pleach::Factory nodes;

  Term num(int value) const { return nodes.make<Num>(value); }
  Variable var(std::string name, std::optional<Term> type = {}, int line = 0) const {
    return nodes.make(Var{std::move(name), std::move(type), line});
  }
  Term op(std::string name, Terms operands = {}) const {
    return nodes.make(Op{std::move(name), std::move(operands)});
  }
  Term sub(Term l, Term r) const { return op("-", {std::move(l), std::move(r)}); }
  Term tuple(Terms items) const { return op(",", std::move(items)); }
  Term fn(Variables params, Term body) const {
    return nodes.make(Fn{std::move(params), std::move(body)});
  }
  Term let(Variable v, Term value, Term body) const {
    return nodes.make(Let{std::move(v), std::move(value), std::move(body)});
  }
  Term block(Terms statements) const { return nodes.make(Block{std::move(statements)}); }
  Term assign(Variable v, Term value) const {
    return nodes.make(Assign{std::move(v), std::move(value)});
  }
  Term declare(Variable v, Term value) const {
    return nodes.make(Declare{std::move(v), std::move(value)});
  }
  Term dim(Variable v) const { return nodes.make(Dim{std::move(v)}); }
  Term draw(std::string_view key) const { return nodes.make(Draw{pleach::Identity{key}}); }
  Term probe(Terms parts) const { return nodes.make(Probe{std::move(parts)}); }

  // More free variables than a summary holds.
  Variables many(const std::string& prefix, int count = 70) const {
    Variables variables;
    for (int i = 0; i != count; ++i) {
      variables.push_back(var(prefix + std::to_string(i)));
    }
    return variables;
  }
  Term all_of(const Variables& variables) const {
    return tuple({variables.begin(), variables.end()});
  }

  Variable x = var("x"), y = var("y"), z = var("z"), a = var("a"), b = var("b");
};

inline constexpr pleach::Compare mapped{.map_free_variables = true};
inline constexpr pleach::Compare untyped{.variable_fields = false};
inline constexpr std::array<pleach::Compare, 4> all_options{{{}, mapped, untyped, {true, false}}};

// What equality, hash and difference say in both argument orders, once it is checked that they
// agree.
inline bool equal(const pleach::Ref<>& l, const pleach::Ref<>& r,
                  const pleach::Compare& options = {}) {
  const bool same = structural_equal(l, r, options);
  const std::array others{structural_equal(r, l, options), !first_difference(l, r, options),
                          !first_difference(r, l, options),
                          structural_hash(l, options) == structural_hash(r, options)};
  REQUIRE(others == std::array{same, same, same, same});
  return same;
}

}  // namespace lambda
