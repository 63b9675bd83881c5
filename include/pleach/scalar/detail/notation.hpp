// How each node of an expression is written.
#pragma once

#include <pleach/inspect/infix.hpp>
#include <pleach/scalar/detail/names.hpp>
#include <pleach/scalar/detail/operators.hpp>

namespace pleach::scalar::detail {

template <class = void>
class Notation {
 public:
  static InfixSpelling spell(const Expr& e) {
    return match(
        e,
        [](const Literal& n) {
          const Precedence precedence = has_minus(n.value) ? Precedence::sign : Precedence::call;
          return InfixSpelling::atom(number(n.value), level(precedence));
        },
        [](const Variable& n) { return InfixSpelling::atom(name(n.name)); },
        [](const Unary& n) {
          const UnaryOperator& op = lookup(n.op);
          return op.precedence == Precedence::call
                     ? InfixSpelling::call(op.name, {n.operand})
                     : InfixSpelling::prefix(std::string{op.name}, n.operand, level(op.precedence));
        },
        [](const Binary& n) {
          const BinaryOperator& op = lookup(n.op);
          if (op.precedence == Precedence::call) {
            return InfixSpelling::call(op.name, {n.lhs, n.rhs});
          }
          const std::string sign{op.name};
          return op.precedence == Precedence::comparison
                     ? InfixSpelling::neither(n.lhs, sign, n.rhs, level(op.precedence))
                     : InfixSpelling::left(n.lhs, sign, n.rhs, level(op.precedence));
        },
        [](const Select& n) {
          return InfixSpelling::call("select", {n.condition, n.if_true, n.if_false});
        });
  }

 private:
  static int level(Precedence precedence) { return static_cast<int>(precedence); }

  static std::string number(double value) {
    const std::string text = to_text(value);
    return text.ends_with(".0") ? text.substr(0, text.size() - 2) : text;
  }

  // Any name but an identifier is quoted, so that it cannot pass for a formula or a number.
  static std::string name(const std::string& text) {
    const bool plain = !text.empty() && leading_name(text) == text && !names_a_number(text);
    return plain ? text : to_text(text, std::string::npos);
  }
};

}  // namespace pleach::scalar::detail
