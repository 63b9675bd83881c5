#pragma once

#include <pleach/scalar/parse.hpp>
// What the definitions need.
#include <pleach/scalar/detail/operators.hpp>
#include <pleach/scalar/detail/scanner.hpp>

#include <map>

namespace pleach::scalar {
namespace detail {

// Operators wait on a stack for their operands, so depth costs no recursion.
class Parser {
 public:
  Parser(Factory& nodes, std::string_view text) : nodes_{nodes}, in_{text} {}

  Expr whole() {
    for (;;) {
      Scanner ahead = in_;
      const std::string_view label = ahead.take_label();
      if (label.empty() || ahead.sees("==") || !ahead.take("=")) {
        break;
      }
      if (labelled_.contains(label)) {
        in_.fail(in_.place(), Scanner::quoted(label) + " is defined twice");
      }
      in_ = ahead;
      labelled_.emplace(label, formula());
      if (!in_.take(";")) {
        in_.expected("an operator, or \";\" and the formula that uses " + Scanner::quoted(label));
      }
    }
    Expr result = formula();
    if (!in_.at_end()) {
      in_.expected(in_.sees("=") ? "an operator, such as ==" : "an operator, such as * or -");
    }
    return result;
  }

 private:
  // From the loosest to the tightest. The first three wait for a sign that closes them.
  enum Level { group, call, question, choice, ors, ands, comparison, terms, factors, sign, power };

  struct Infix {
    std::string_view sign;
    Level level;
    BinaryOp op;
  };

  // A sign comes before those that it starts with.
  static constexpr std::array<Infix, 14> infixes{{
      {"**", power, BinaryOp::pow},
      {"^", power, BinaryOp::pow},
      {"*", factors, BinaryOp::multiply},
      {"/", factors, BinaryOp::divide},
      {"+", terms, BinaryOp::add},
      {"-", terms, BinaryOp::subtract},
      {"<=", comparison, BinaryOp::less_equal},
      {">=", comparison, BinaryOp::greater_equal},
      {"<", comparison, BinaryOp::less},
      {">", comparison, BinaryOp::greater},
      {"==", comparison, BinaryOp::equal},
      {"!=", comparison, BinaryOp::not_equal},
      {"&&", ands, BinaryOp::logical_and},
      {"||", ors, BinaryOp::logical_or},
  }};

  // An operator or a function, as a node that lacks its operands.
  struct Waiting {
    Level level;
    std::size_t place;
    std::size_t arity = 0;
    UnaryOp unary{};
    BinaryOp binary{};
    std::size_t commas = 0;
    bool is_before_number = false;
  };

  Expr formula() {
    do {
      while (take_opening()) {
      }
      operands_.push_back(atom());
      while (take_closing()) {
      }
    } while (take_infix() || take_separator());
    finish(choice);
    if (!waiting_.empty()) {
      unfinished();
    }
    return pop();
  }

  bool take_opening() {
    const std::size_t place = in_.place();
    Scanner ahead = in_;
    if (const std::string_view name = ahead.take_name(); !name.empty() && ahead.take("(")) {
      waiting_.push_back(function(name));
      in_ = ahead;
    } else if (in_.take("(")) {
      waiting_.push_back({group, place, 1});
    } else if (in_.take("-")) {
      waiting_.push_back({sign, place, 1, UnaryOp::negate});
      waiting_.back().is_before_number =
          in_.sees_number() || names_a_number(Scanner{in_}.take_name());
    } else if (in_.take("!")) {
      waiting_.push_back({sign, place, 1, UnaryOp::logical_not});
    } else {
      return in_.take("+");
    }
    return true;
  }

  Waiting function(std::string_view name) const {
    for (const UnaryOperator& known : unary_operators) {
      if (known.name == name) {
        return {call, in_.place(), 1, known.op};
      }
    }
    for (const BinaryOperator& known : binary_operators) {
      if (known.name == name) {
        return {call, in_.place(), 2, {}, known.op};
      }
    }
    if (name != "select") {
      const bool is_capital = name.size() > 1 && name[0] >= 'A' && name[0] <= 'Z';
      in_.fail(in_.place(), "there is no function " + Scanner::quoted(name) +
                                (name == "ln"   ? "; write log"
                                 : name == "if" ? "; write c ? a : b"
                                 : is_capital   ? "; functions are in lower case"
                                                : "; for a product, write *"));
    }
    return {call, in_.place(), 3};
  }

  Expr atom() {
    const std::size_t place = in_.place();
    if (in_.sees_number()) {
      return literal(nodes_, in_.take_number());
    }
    if (in_.sees("\"")) {
      return variable(nodes_, in_.take_quoted());
    }
    if (const std::string_view label = in_.take_label(); !label.empty()) {
      const auto found = labelled_.find(label);
      if (found == labelled_.end()) {
        in_.fail(place, Scanner::quoted(label) + " is not defined before this use");
      }
      return found->second;
    }
    const std::string_view name = in_.take_name();
    if (name.empty()) {
      in_.expected("a number, a name or \"(\"");
    }
    if (!names_a_number(name)) {
      return variable(nodes_, std::string{name});
    }
    return literal(nodes_, name == "pi" ? std::numbers::pi
                                        : from_bits(name == "inf" ? infinity_bits : nan_bits));
  }

  bool take_closing() {
    if (!in_.sees(")")) {
      return false;
    }
    finish(choice);
    if (waiting_.empty()) {
      in_.fail(in_.place(), "this parenthesis closes none");
    }
    const Waiting& open = waiting_.back();
    if (open.level == question) {
      unfinished();
    }
    if (open.commas + 1 != open.arity) {
      in_.fail(open.place, "this function takes " + std::to_string(open.arity) +
                               (open.arity == 1 ? " argument" : " arguments") + ", but is given " +
                               std::to_string(open.commas + 1));
    }
    open.level == call ? apply_last() : waiting_.pop_back();
    return in_.take(")");
  }

  bool take_infix() {
    const std::size_t place = in_.place();
    for (const Infix& infix : infixes) {
      if (!in_.take(infix.sign)) {
        continue;
      }
      finish(infix.level + 1);
      if (infix.level == comparison && waits(comparison)) {
        in_.fail(place, "comparisons do not chain; write a < b && b < c");
      }
      if (infix.level != power) {
        finish(infix.level);
      }
      waiting_.push_back({infix.level, place, 2, {}, infix.op});
      return true;
    }
    return false;
  }

  bool take_separator() {
    if (in_.sees("?")) {
      finish(ors);
      waiting_.push_back({question, in_.place(), 3});
      return in_.take("?");
    }
    finish(choice);
    if (waits(question) && in_.take(":")) {
      waiting_.back().level = choice;
    } else if (waits(call) && in_.take(",")) {
      ++waiting_.back().commas;
    } else {
      return false;
    }
    return true;
  }

  [[noreturn]] void unfinished() const {
    in_.expected(waits(question) ? "an operator or \":\"" : "an operator or \")\"");
  }

  bool waits(Level level) const { return !waiting_.empty() && waiting_.back().level == level; }

  // Applies the operators that bind at least so tightly.
  void finish(int level) {
    while (!waiting_.empty() && waiting_.back().level >= level) {
      apply_last();
    }
  }

  void apply_last() {
    const Waiting op = waiting_.back();
    waiting_.pop_back();
    const Expr last = pop();
    if (op.is_before_number && is<Literal>(last)) {
      operands_.push_back(literal(nodes_, with_other_sign(cast<Literal>(last)->value)));
    } else if (op.arity == 1) {
      operands_.push_back(apply(op.unary, last));
    } else if (op.arity == 2) {
      operands_.back() = apply(op.binary, operands_.back(), last);
    } else {
      const Expr middle = pop();
      operands_.back() = select(operands_.back(), middle, last);
    }
  }

  Expr pop() {
    Expr last = std::move(operands_.back());
    operands_.pop_back();
    return last;
  }

  Factory& nodes_;
  Scanner in_;
  std::vector<Waiting> waiting_;
  std::vector<Expr> operands_;
  std::map<std::string_view, Expr> labelled_;
};

}  // namespace detail

PLEACH_DETAIL_DEFINE Expr parse(Factory& nodes, std::string_view text) {
  return detail::Parser{nodes, text}.whole();
}

}  // namespace pleach::scalar
