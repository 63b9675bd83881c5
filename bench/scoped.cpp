// Passes that follow scopes: constants through nested lets, and many variables replaced at once.
#include "harness.hpp"
#include "optimiser/passes.hpp"
#include "support/small_stack.hpp"

namespace optimiser {
namespace {

// `let v0 = 1 in let v1 = v0 + 1 in ...`, around the last variable.
Term nested_lets(pleach::Factory& nodes, int count, int program) {
  const auto var = [&](int i) { return nodes.make<Var>("v" + std::to_string(i)); };
  const Term step = nodes.make<Num>(static_cast<std::uint32_t>(program) + 1);
  Term term = var(count - 1);
  for (int i = count - 1; i >= 0; --i) {
    term = nodes.make<Let>(var(i), i == 0 ? step : nodes.make<Op>(Operator::add, var(i - 1), step),
                           term);
  }
  return term;
}

// The recursion that one would write: a table of constants, which each let changes and restores.
class ByHand {
 public:
  Term operator()(const Term& term) {
    return pleach::match(
        term,
        [&](const Ref<Var>& use) -> Term {
          const auto found = constants_.find(use);
          return found != constants_.end() && found->second ? found->second : use;
        },
        [&](const Op& op) -> Term {
          const Term lhs = (*this)(op.lhs);
          const Term rhs = (*this)(op.rhs);
          const auto a = as<Num>(lhs);
          const auto b = as<Num>(rhs);
          return a && b ? Term{term.factory().make<Num>(compute(op.op, a->value, b->value))}
                        : term.factory().make<Op>(op.op, lhs, rhs);
        },
        [&](const Let& let) -> Term {
          const Term value = (*this)(let.value);
          Term& known = constants_[let.var];
          Term outer = std::exchange(known, as<Num>(value));
          const Term body = (*this)(let.body);
          known = std::move(outer);
          return term.factory().make<Let>(let.var, value, body);
        },
        [](const Term& other) { return other; });
  }

 private:
  std::unordered_map<Ref<Var>, Term> constants_;
};

Term propagate_by_hand(const Term& program) { return ByHand{}(program); }

// Shorter programs are repeated, with other numbers. The recursion needs a stack that no thread has
// by default.
void over_lets(bench::Trial& trial, int lets, Term (*pass)(const Term&),
               Term (*peer)(const Term&)) {
  pleach::test::on_stack(std::size_t{1} << 30U, [&] {
    pleach::Factory nodes;
    std::vector<Term> programs;
    while (static_cast<int>(programs.size()) * lets < 200'000) {
      programs.push_back(nested_lets(nodes, lets, 1000 * static_cast<int>(programs.size())));
    }
    Term result;
    trial.time(programs.size() * static_cast<std::size_t>(lets), [&] {
      for (const Term& program : programs) result = pass(program);
    });
    bench::require(result == peer(programs.back()), "the pass agrees with its peer");
  });
}

// A sum of 3,000 variables, each of which gets a term with a variable. A lambda around it binds
// one of those if `is_bound`, so that scopes matter.
template <class Replace>
void over_variables(bench::Trial& trial, bool is_bound, Replace&& replace_all) {
  constexpr std::uint32_t count = 3000;
  constexpr std::uint32_t rounds = 50;
  pleach::Factory nodes;
  const auto outer = nodes.make<Var>("outer");
  std::vector<std::pair<Ref<Var>, Term>> pairs;
  std::vector<Term> sums;
  for (std::uint32_t round = 0; round != rounds; ++round) sums.emplace_back(nodes.make<Num>(round));
  for (std::uint32_t i = 0; i != count; ++i) {
    pairs.emplace_back(nodes.make<Var>("v" + std::to_string(i)),
                       nodes.make<Op>(Operator::mul, outer, nodes.make<Num>(i)));
    for (Term& sum : sums) sum = nodes.make<Op>(Operator::add, sum, pairs.back().first);
  }
  for (Term& sum : sums)
    sum = nodes.make(Lambda{{is_bound ? outer : nodes.make<Var>("other")}, sum});
  Term result;
  trial.time(rounds, [&] {
    for (const Term& sum : sums) result = replace_all(sum, pairs);
  });
  bench::require(free_variables(result) == std::vector<Ref<>>{outer}, "every variable is replaced");
}

const bench::Suite suite{[] {
  for (const int lets : {4'000, 100'000, 1'000'000}) {
    const std::string size = std::to_string(lets);
    bench::add("scoped/rule/" + size, [=](bench::Trial& trial) {
      over_lets(trial, lets, propagate_constants, propagate_by_hand);
    });
    bench::add("scoped/by_hand/" + size, [=](bench::Trial& trial) {
      over_lets(trial, lets, propagate_by_hand, propagate_constants);
    });
    bench::add("scoped/uses/" + size, [=](bench::Trial& trial) {
      over_lets(trial, lets, remove_dead_code, [](const Term& program) { return program; });
    });
    bench::report("constants through " + size + " lets: times the cost of a recursion", "ns",
                  "scoped/rule/" + size, "scoped/by_hand/" + size, {.at_most = 3});
    bench::report("uses counted at " + size + " lets: times the cost of that recursion", "ns",
                  "scoped/uses/" + size, "scoped/by_hand/" + size);
  }

  const auto at_once = [](const Term& sum, const auto& pairs) { return substitute(sum, pairs); };
  bench::add("scoped/substitute",
             [=](bench::Trial& trial) { over_variables(trial, false, at_once); });
  bench::add("scoped/substitute_renaming",
             [=](bench::Trial& trial) { over_variables(trial, true, at_once); });
  bench::add("scoped/rewrite", [](bench::Trial& trial) {
    over_variables(trial, false, [](const Term& sum, const auto& pairs) {
      const std::unordered_map<Ref<Var>, Term> values{pairs.begin(), pairs.end()};
      return rewrite(sum, [&](const Ref<Var>& use) {
        const auto found = values.find(use);
        return found != values.end() ? found->second : use;
      });
    });
  });
  bench::report("3,000 variables substituted: times the cost of one rewrite", "ns",
                "scoped/substitute", "scoped/rewrite", {.at_most = 2});
  bench::report("the same, with a binder to rename: times the cost of that rewrite", "ns",
                "scoped/substitute_renaming", "scoped/rewrite");
}};

}  // namespace
}  // namespace optimiser
