#pragma once

#include <pleach/scalar/gradient.hpp>
// What the definitions need.
#include <pleach/scalar/detail/operators.hpp>
#include <pleach/scalar/detail/tape.hpp>

namespace pleach::scalar {
namespace detail {

// Each operator's slope is linear in those of its operands. So the rule that carries a slope up
// from one operand also carries the slope of the whole down to it.
//
// Below a root, `derivative` gives 0 for what a zero factor holds still, as in `sqrt(t * x)`, where
// the plain product is infinity times zero. Here a second, `guarded` slope stops at such a factor.
// It is used only where the plain one is a NaN, so that second derivatives stay right.
class ReverseSweep {
 public:
  ReverseSweep(const Expr& e, const std::vector<Expr>& variables)
      : tape_{{e}}, slopes_(tape_.size()), zero_{beside(e, 0)} {
    for (std::size_t i = 0; i != variables.size(); ++i) {
      require_variable(variables[i], e.factory());
      if (const auto place = tape_.find(variables[i])) {
        slopes_[*place].variables |= std::uint64_t{1} << (i % 64);
      }
    }
    for (std::size_t place = 0; place != tape_.size(); ++place) {
      for (std::size_t k = first_sloped(place); k != tape_[place].arity; ++k) {
        slopes_[place].variables |= operand(place, k).variables;
      }
    }
    slopes_.back().plain = slopes_.back().guarded = beside(e, 1);
    for (std::size_t place = tape_.size(); place-- != 0;) {
      for (std::size_t k = first_sloped(place); k != tape_[place].arity; ++k) {
        pass_down(place, k);
      }
    }
  }

  Expr by(const Expr& variable) const {
    const auto place = tape_.find(variable);
    if (!place || !slopes_[*place].plain) {
      return zero_;
    }
    const Slope& slope = slopes_[*place];
    return slope.plain == slope.guarded
               ? slope.plain
               : select(equal(slope.plain, slope.plain), slope.plain, slope.guarded);
  }

 private:
  // Of the whole, by one node. It is null until some has come down.
  struct Slope {
    Expr plain, guarded;
    std::uint64_t variables = 0;  // those that the node varies with; past 64, they share bits
    bool is_below_root = false;
  };

  Slope& operand(std::size_t place, std::size_t k) { return slopes_[tape_[place].operands[k]]; }

  // The operands from this one on pass their slopes to the node.
  std::size_t first_sloped(std::size_t place) const {
    return match(
        tape_[place].node, [](const Unary& n) { return lookup(n.op).differentiate ? 0U : 1U; },
        [](const Binary& n) { return lookup(n.op).differentiate ? 0U : 2U; },
        [](const Select&) { return 1U; }, [](const Expr&) { return 0U; });
  }

  void pass_down(std::size_t place, std::size_t k) {
    const Slope& from = slopes_[place];
    Slope& to = operand(place, k);
    if (!from.plain || to.variables == 0) {
      return;
    }
    bool is_below_root = from.is_below_root;
    const Steady notes_root = [&](const Expr&) {
      is_below_root = true;
      return zero_;
    };
    const Expr plain = through(tape_[place].node, k, from.plain, notes_root);
    const Expr open = is_below_root ? unless_held(place, k) : from.guarded;
    const Expr guarded =
        open == from.plain ? plain : through(tape_[place].node, k, open, notes_root);
    const bool are_same = plain == guarded && to.plain == to.guarded;
    // A variable passes nothing on, so its slope need not say where it varies.
    const auto add = [is_last = tape_[tape_[place].operands[k]].arity == 0](Expr& total,
                                                                            const Expr& part) {
      total = !total                                             ? part
              : is_last && is<Select>(total) && is<Select>(part) ? total + part
                                                                 : sum(total, part);
    };
    add(to.plain, plain);
    are_same ? void(to.guarded = to.plain) : add(to.guarded, guarded);
    to.is_below_root |= is_below_root;
  }

  // The conditions that lead to `y` are tested first, so an untaken branch stays unevaluated.
  Expr through(const Expr& y, std::size_t k, const Expr& slope, const Steady& steady) const {
    return where_it_varies(slope, [&](const Expr& d) {
      const auto only = [&](std::size_t which) -> const Expr& { return k == which ? d : zero_; };
      return match(
          y,
          [&](const Unary& n) {
            return lookup(n.op).differentiate({y, n.operand, d, steady});
          },
          [&](const Binary& n) {
            return lookup(n.op).differentiate({y, n.lhs, n.rhs, only(0), only(1), steady});
          },
          [&](const Select& n) { return choose(n.condition, only(1), only(2)); },
          [&](const Expr&) { return zero_; });
    });
  }

  // Two operands that move together do not hold each other, as in `x * x` at 0.
  Expr unless_held(std::size_t place, std::size_t k) {
    const auto n = as<Binary>(tape_[place].node);
    if (!n || n->lhs == n->rhs) {
      return slopes_[place].guarded;
    }
    const std::array<Expr, 2> matters = where_operands_matter(*n);
    const bool together = (operand(place, 0).variables & operand(place, 1).variables) != 0;
    const Expr open = together ? any(matters[k], equals(matters[1 - k], 0)) : matters[k];
    return where_it_varies(slopes_[place].guarded,
                           [&](const Expr& d) { return either(open, d, zero_); });
  }

  Tape tape_;
  std::vector<Slope> slopes_;
  Expr zero_;
};

}  // namespace detail

PLEACH_DETAIL_DEFINE std::vector<Expr> gradient(const Expr& e, const std::vector<Expr>& variables) {
  const detail::ReverseSweep sweep{e, variables};
  std::vector<Expr> slopes;
  slopes.reserve(variables.size());
  for (const Expr& variable : variables) {
    slopes.push_back(sweep.by(variable));
  }
  return slopes;
}

}  // namespace pleach::scalar
