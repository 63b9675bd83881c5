#pragma once

#include <pleach/scalar/detail/gather.hpp>
// What the definitions need.
#include <pleach/scalar/detail/slopes.hpp>

#include <unordered_map>

namespace pleach::scalar::detail {

PLEACH_DETAIL_DEFINE Chain chain_of(const Expr& e) {
  using enum BinaryOp;
  const auto n = as<Binary>(e);
  if (n && (n->op == add || n->op == subtract)) {
    return Chain::sum;
  }
  return n && (n->op == multiply || n->op == divide) ? Chain::product : Chain::none;
}

// The operands of a chain, from the left.
class Links {
 public:
  struct Link {
    Expr operand;
    int direction;  // -1 if it is subtracted, or divides
  };

  Links(const Expr& e, Chain chain) : chain_{chain} { add(e, 1); }

  std::vector<Link> all;
  double sign = 1;  // of a product

 private:
  void add(const Expr& e, int direction) {
    const auto minus = as<Unary>(e);
    if (chain_of(e) == chain_ && budget_-- > 0) {
      const auto n = cast<Binary>(e);
      add(n->lhs, direction);
      add(n->rhs, n->op == BinaryOp::add || n->op == BinaryOp::multiply ? direction : -direction);
    } else if (minus && minus->op == UnaryOp::negate && budget_-- > 0) {
      sign = -sign;
      add(minus->operand, chain_ == Chain::sum ? -direction : direction);
    } else {
      all.push_back({e, direction});
    }
  }

  Chain chain_;
  int budget_ = 2 * gathered_at_once;  // for these operators, and what those below came to
};

// A constant times powers of other things.
struct Monomial {
  using Powers = std::unordered_map<Expr, int>;

  explicit Monomial(const Expr& e) {
    const Links links{e, Chain::product};
    constant = links.sign;
    bool has_constant = false;
    for (const auto& [operand, direction] : links.all) {
      if (const auto n = as<Literal>(operand)) {
        constant = direction > 0 ? constant * n->value : constant / n->value;
        has_merged |= std::exchange(has_constant, true) || links.sign < 0;
      } else if (const auto [known, is_new] = powers.try_emplace(operand, direction); is_new) {
        order.push_back(operand);
      } else {
        has_merged |= known->second * direction < 0;
        known->second += direction;
      }
    }
  }

  // Of the powers, in any order.
  struct Hash {
    std::size_t operator()(const Powers& of) const {
      std::size_t hash = 0;
      for (const auto& [base, power] : of) {
        hash += hash_value(base) * static_cast<std::size_t>(power);
      }
      return hash;
    }
  };

  // The same powers with another constant.
  Expr times(const Expr& number) const {
    const bool is_negation = is_literal(number, -1);
    Expr result = is_negation ? beside(number, 1) : number;
    for (const int direction : {1, -1}) {
      for (const Expr& base : order) {
        if (const int power = powers.at(base) * direction; power > 0) {
          const Expr factor = power == 1 ? base : power == 2 ? base * base : pow(base, power);
          result = direction < 0           ? result / factor
                   : is_literal(result, 1) ? factor
                                           : result * factor;
        }
      }
    }
    return is_negation ? -result : result;
  }

  double constant;
  Powers powers;
  std::vector<Expr> order;
  bool has_merged = false;
};

// Constants that overflow or underflow together are better left apart.
inline Expr gathered_product(const Expr& e) {
  const Monomial all{e};
  return all.has_merged && is_finite(all.constant) && !is_zero(all.constant)
             ? all.times(beside(e, all.constant))
             : e;
}

inline Expr gathered_sum(const Expr& e) {
  struct Term {
    Links::Link first;
    Monomial like;
    double total;
    bool is_alone = true;
  };
  const Links links{e, Chain::sum};
  std::vector<Term> terms;
  std::unordered_map<Monomial::Powers, std::size_t, Monomial::Hash> places;
  for (const Links::Link& link : links.all) {
    Monomial term{link.operand};
    const double amount = link.direction * term.constant;
    const auto [place, is_new] = places.try_emplace(term.powers, terms.size());
    if (is_new || !is_finite(terms[place->second].total + amount)) {
      terms.push_back({link, std::move(term), amount});
    } else {
      terms[place->second].total += amount;
      terms[place->second].is_alone = false;
    }
  }
  if (terms.size() == links.all.size()) {
    return e;
  }
  Expr result;
  for (const Term& term : terms) {
    if (!term.is_alone && is_zero(term.total)) {
      continue;
    }
    const bool subtracts = term.is_alone ? term.first.direction < 0 : result && term.total < 0;
    const Expr next = term.is_alone
                          ? term.first.operand
                          : term.like.times(beside(e, subtracts ? -term.total : term.total));
    result = !result ? (subtracts ? -next : next) : subtracts ? result - next : result + next;
  }
  return result ? result : beside(e, 0);
}

PLEACH_DETAIL_DEFINE Expr gathered(const Expr& e) {
  const Chain chain = chain_of(e);
  return chain == Chain::sum ? gathered_sum(e) : chain == Chain::product ? gathered_product(e) : e;
}

}  // namespace pleach::scalar::detail
