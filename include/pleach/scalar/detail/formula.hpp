// How each node of an expression is written.
#pragma once

#include <pleach/inspect/infix.hpp>
#include <pleach/scalar/detail/operators.hpp>

namespace pleach::scalar::detail {

template <class = void>
class Formula {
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
    const auto letter = [](char c) {
      return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c & 0x80) != 0;
    };
    const bool plain = !text.empty() && letter(text[0]) && text != "inf" && text != "nan" &&
                       std::all_of(text.begin(), text.end(),
                                   [&](char c) { return letter(c) || (c >= '0' && c <= '9'); }) &&
                       printable(text) == text;
    return plain ? text : to_text(text, std::string::npos);
  }
};

}  // namespace pleach::scalar::detail
