// Writes an expression in infix notation, without recursion.
#pragma once

#include <pleach/node/match.hpp>
#include <pleach/node/views.hpp>
#include <pleach/scalar/detail/operators.hpp>

namespace pleach::scalar::detail {

template <class = void>
class Formula {
 public:
  // Small parts are spelled out wherever they occur. Larger ones that occur twice are named, which
  // keeps the text linear in the number of nodes.
  static std::string of(const Expr& root) {
    constexpr std::size_t small = 16;
    const NodeView nodes = post_order(root);
    Formula formula;
    for (const Ref<>& node : nodes) {
      Facts facts;
      for (const Ref<>& child : children(node)) {
        Facts& below = formula.facts_.at(child);
        ++below.uses;
        facts.size = std::min(facts.size + below.size, small + 1);
      }
      formula.facts_.emplace(node, facts);
    }
    std::size_t names = 0;
    for (const Ref<>& node : nodes) {
      if (Facts& facts = formula.facts_.at(node); facts.uses > 1 && facts.size > small) {
        formula.text_ += "%" + std::to_string(++names) + " = ";
        formula.write(cast<Expr>(node));
        formula.text_ += "; ";
        facts.name = names;
      }
    }
    formula.write(root);
    return std::move(formula.text_);
  }

 private:
  struct Facts {
    std::size_t size = 1;
    std::size_t uses = 0;
    std::size_t name = 0;
  };

  // An expression that needs parentheses if it binds more loosely than `least`.
  struct Nested {
    Expr expr;
    Precedence least = Precedence::comparison;
  };
  using Piece = std::variant<std::string_view, Nested>;

  static Precedence tighter(Precedence p) { return Precedence{static_cast<int>(p) + 1}; }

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

  void write(const Expr& root) {
    for (then({Nested{root}}); !pending_.empty();) {
      const Piece piece = std::move(pending_.back());
      pending_.pop_back();
      if (const auto* const text = std::get_if<std::string_view>(&piece)) {
        text_ += *text;
      } else {
        expand(std::get<Nested>(piece));
      }
    }
  }

  void then(std::initializer_list<Piece> pieces) {
    pending_.insert(pending_.end(), std::rbegin(pieces), std::rend(pieces));
  }

  void expand(const Nested& nested) {
    if (const std::size_t named = facts_.at(nested.expr).name; named != 0) {
      text_ += "%" + std::to_string(named);
      return;
    }
    const auto enclose_if_looser = [&](Precedence own) {
      if (own < nested.least) {
        text_ += "(";
        then({")"});
      }
    };
    match(
        nested.expr,
        [&](const Literal& n) {
          enclose_if_looser(has_minus(n.value) ? Precedence::sign : Precedence::call);
          text_ += number(n.value);
        },
        [&](const Variable& n) { text_ += name(n.name); },
        [&](const Unary& n) {
          const UnaryOperator& op = lookup(n.op);
          enclose_if_looser(op.precedence);
          op.precedence == Precedence::call ? then({op.name, "(", Nested{n.operand}, ")"})
                                            : then({op.name, Nested{n.operand, Precedence::call}});
        },
        [&](const Binary& n) {
          const BinaryOperator& op = lookup(n.op);
          enclose_if_looser(op.precedence);
          if (op.precedence == Precedence::call) {
            then({op.name, "(", Nested{n.lhs}, ", ", Nested{n.rhs}, ")"});
          } else {
            then({Nested{n.lhs, std::max(op.precedence, Precedence::sum)}, " ", op.name, " ",
                  Nested{n.rhs, tighter(op.precedence)}});
          }
        },
        [&](const Select& n) {
          then({"select(", Nested{n.condition}, ", ", Nested{n.if_true}, ", ", Nested{n.if_false},
                ")"});
        });
  }

  std::unordered_map<Ref<>, Facts> facts_;
  std::vector<Piece> pending_;  // last first
  std::string text_;
};

}  // namespace pleach::scalar::detail
