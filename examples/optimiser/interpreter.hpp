// What programs mean, and programs at random. This is the oracle, so it spells out the scopes.
#pragma once

#include "language.hpp"

#include <functional>
#include <map>
#include <random>

namespace optimiser {

// A number, or a function.
struct Value {
  std::uint32_t number = 0;
  std::function<Value(const std::vector<Value>&)> function{};
};
using Environment = std::map<std::string, Value>;

inline Value evaluate(const Term& term, Environment names) {
  return pleach::match(
      term, [&](const Num& n) { return Value{n.value}; },
      [&](const Var& n) { return names.at(n.name); },
      [&](const Op& n) {
        return Value{compute(n.op, evaluate(n.lhs, names).number, evaluate(n.rhs, names).number)};
      },
      [&](const Let& n) {
        names[n.var->name] = evaluate(n.value, names);
        return evaluate(n.body, names);
      },
      [&](const Lambda& n) {
        return Value{.function = [n, names](const std::vector<Value>& arguments) {
          Environment inner = names;
          for (std::size_t i = 0; i != n.params.size(); ++i) {
            inner[n.params[i]->name] = arguments.at(i);
          }
          return evaluate(n.body, inner);
        }};
      },
      [&](const Call& n) {
        std::vector<Value> arguments;
        for (const Term& argument : n.arguments) arguments.push_back(evaluate(argument, names));
        return evaluate(n.function, names).function(arguments);
      },
      [&](const Block& n) {
        for (const auto& local : n.locals) names[local->var->name] = evaluate(local->value, names);
        return evaluate(n.result, names);
      });
}

// Programs over the numbers `a`, `b` and `c`, and functions `f` and `g` of two numbers. With so few
// names, most binders hide another. Braces fix the order in which choices are drawn.
class Generator {
 public:
  Generator(pleach::Factory& nodes, unsigned seed) : nodes_{nodes}, random_{seed} {}

  Term program(int depth) {
    const Term first = nodes_.make(
        Lambda{{var('a'), var('b')}, nodes_.make(Op{Operator::sub, var('a'), var('b')})});
    return nodes_.make(Let{var('f'), first, nodes_.make(Let{var('g'), first, number(depth)})});
  }

 private:
  unsigned pick(unsigned count) { return static_cast<unsigned>(random_() % count); }
  pleach::Ref<Var> var(unsigned letter) {
    return nodes_.make<Var>(std::string(1, static_cast<char>(letter)));
  }

  Term number(int depth) {
    if (depth <= 0) return pick(3) == 0 ? Term{nodes_.make<Num>(pick(4))} : var('a' + pick(3));
    switch (pick(6)) {
      case 0:
        return nodes_.make(Call{function(depth - 1), {number(depth - 1), number(depth - 2)}});
      case 1: {
        const auto first = local(depth - 1);
        return nodes_.make(Let{first->var, first->value, number(depth - 1)});
      }
      case 2:
        return nodes_.make(
            Block{{local(depth - 2), local(depth - 3), local(depth - 2)}, number(depth - 1)});
      case 3:
        return earlier_ ? earlier_ : number(0);
      default:
        return earlier_ = nodes_.make(
                   Op{static_cast<Operator>(pick(3)), number(depth - 1), number(depth - 1)});
    }
  }

  Term function(int depth) {
    if (pick(3) == 0 || depth <= 0) return var('f' + pick(2));
    const unsigned first = pick(3);
    return nodes_.make(Lambda{{var('a' + first), var('a' + (first + 1) % 3)}, number(depth)});
  }

  pleach::Ref<Local> local(int depth) {
    return nodes_.make(pick(3) == 0 ? Local{var('f' + pick(2)), function(depth)}
                                    : Local{var('a' + pick(3)), number(depth)});
  }

  pleach::Factory& nodes_;
  std::mt19937 random_;
  Term earlier_;
};

}  // namespace optimiser
