// Four passes. None of them knows which variable is visible where.
#pragma once

#include <pleach/inspect/uses.hpp>
#include <pleach/rewrite/rewrite.hpp>
#include <pleach/rewrite/scoped.hpp>

#include "language.hpp"

namespace optimiser {

using pleach::as;
using pleach::is;
using pleach::Ref;
using pleach::Scope;

// What a variable stands for, already rewritten. It is null for a parameter or a free variable.
inline Term value_of(const Ref<Var>& use, const Scope& scope) {
  const pleach::Binding* binding = scope.find(use);
  if (binding && is<Let>(binding->binder())) return binding->rewritten(&Let::value);
  if (binding && is<Local>(binding->binder())) return binding->rewritten(&Local::value);
  return nullptr;
}

inline Term propagate_constants(const Term& program) {
  return rewrite_scoped(program, [](const Ref<Var, Op>& term, const Scope& scope) -> Term {
    if (const auto use = as<Var>(term)) {
      const Term value = value_of(use, scope);
      return is<Num>(value) ? value : use;
    }
    const auto op = as<Op>(term);
    const auto a = as<Num>(op->lhs);
    const auto b = as<Num>(op->rhs);
    return a && b ? Term{op.factory().make<Num>(compute(op->op, a->value, b->value))} : op;
  });
}

// Puts in aliases, known functions, and lets that are used once. A value moves past other binders
// on its way, so none may hide its variables.
inline Term inline_definitions(const Term& program) {
  return rewrite_scoped(unshadow(program), [](const Term& term, const Scope& scope) -> Term {
    if (const auto use = as<Var>(term)) {
      const Term value = value_of(use, scope);
      return is<Var>(value) ? value : term;
    }
    if (const auto let = as<Let>(term); let && scope.uses(let->var) == 1) {
      return substitute(let->body, let->var, let->value);
    }
    const auto call = as<Call>(term);
    if (!call) return term;
    const auto name = as<Var>(call->function);
    const auto callee = as<Lambda>(name ? value_of(name, scope) : call->function);
    if (!callee || callee->params.size() != call->arguments.size()) return term;
    std::vector<std::pair<Ref<Var>, Term>> pairs;
    for (const Ref<Var>& param : callee->params) {
      pairs.emplace_back(param, call->arguments[pairs.size()]);
    }
    return substitute(callee->body, pairs);
  });
}

// A local that only a dead one uses is left for the next round.
inline Term remove_dead_code(const Term& program) {
  return rewrite_scoped(program, [](const Ref<Let, Block>& term, const Scope& scope) -> Term {
    if (const auto let = as<Let>(term)) return scope.uses(let->var) == 0 ? let->body : let;
    Block block = *as<Block>(term);
    std::erase_if(block.locals, [&](const auto& local) { return scope.uses(local->var) == 0; });
    return block.locals.empty() ? block.result : term.factory().make(block);
  });
}

// Work that a visible variable already holds becomes that variable. Other work that occurs twice
// gets a let, around the smallest term that has both. That search is quadratic in a term's depth.
inline Term share_subexpressions(const Term& program) {
  using Work = Ref<Op, Call>;
  const Term root = unshadow(program);
  std::unordered_map<Term, std::vector<Ref<Var>>> holders;
  for (const Ref<>& node : post_order(root)) {
    const auto hold = [&](const auto& binder) { holders[binder->value].push_back(binder->var); };
    is<Let>(node) ? hold(as<Let>(node)) : is<Local>(node) ? hold(as<Local>(node)) : void();
  }
  const Term reused = rewrite_scoped(root, [&](const Work& work, const Scope& scope) -> Term {
    for (const Ref<Var>& holder : holders[work]) {
      if (value_of(holder, scope) == work) return holder;
    }
    return work;
  });
  return rewrite(reused, [&](const Term& term) -> Term {
    const pleach::Uses uses{term};
    const auto is_visible = [&](const Ref<>& variable) { return occurs_free(term, variable); };
    for (const Ref<>& part : post_order(term)) {
      if (is<Work>(part) && uses.count(part) > 1 &&
          std::ranges::all_of(free_variables(part), is_visible)) {
        const auto name = fresh_variable(term.factory().make<Var>("t"), {root, term});
        return term.factory().make(Let{name, as<Work>(part), replace(term, part, name)});
      }
    }
    return term;
  });
}

// Inlining need not end, so the rounds are counted.
inline Term optimise(Term program, int rounds = 10) {
  for (Term last; rounds-- != 0 && (!last || !structural_equal(last, program));) {
    last = program;
    program = propagate_constants(inline_definitions(program));
    program = share_subexpressions(remove_dead_code(program));
  }
  return program;
}

// Keeps a module optimised as it is edited, and works only on the programs that change.
class Optimiser {
 public:
  explicit Optimiser(pleach::Factory& nodes) : source_{nodes}, optimised_{nodes} {}

  std::size_t runs = 0;

  Ref<Module> operator()(const Ref<Module>& edited) {
    for (const auto& [name, before, after] : changes(source_, edited->programs)) {
      runs += after ? 1U : 0U;
      optimised_ = after ? optimised_.set(name, optimise(*after)) : optimised_.erase(name);
    }
    source_ = edited->programs;
    return edited.factory().make<Module>(optimised_);
  }

 private:
  pleach::Map<std::string, Term> source_, optimised_;
};

}  // namespace optimiser
