// A graph in the notation of its own language, such as `(x + y) * z`.
#pragma once

#include <pleach/detail/callback.hpp>
#include <pleach/node/match.hpp>

#include <climits>

namespace pleach {

/// How one node is written: some text, with other nodes as operands. The functions here give the
/// usual kinds, and any other is a list: `{9, {{array, 9}, "[", index, "]"}}`.
struct InfixSpelling {
  /// Text, or an operand.
  struct Piece {
    ///@{
    /// Text, which is written as it is.
    Piece(std::string written) : text{std::move(written)} {}
    Piece(const char* written) : text{written} {}
    ///@}

    /// Parentheses go around it if its precedence is below `at_least`. Throws `Error` on null.
    template <class... Ts>
    Piece(const Ref<Ts...>& node, int at_least = INT_MIN) : operand{node}, least{at_least} {
      detail::node_of(operand);
    }

    std::string text;     ///< Written if there is no operand.
    Ref<> operand;        ///< Null for text.
    int least = INT_MIN;  ///< The least precedence that the operand may have without parentheses.
  };

  /// The higher it is, the more tightly the node binds.
  int precedence;
  std::vector<Piece> pieces;  ///< In the order that they are written.

  /// A name or a number. Give a negative one the precedence of its sign.
  PLEACH_DETAIL_DECLARE static InfixSpelling atom(std::string text, int precedence = INT_MAX);

  /// `name(a, b)`, which never needs parentheses.
  PLEACH_DETAIL_DECLARE static InfixSpelling call(std::string_view name,
                                                  const std::vector<Ref<>>& arguments);
  /// The same for typed handles.
  template <class... Ts>
  requires(sizeof...(Ts) != 0) static InfixSpelling
      call(std::string_view name, const std::vector<Ref<Ts...>>& arguments) {
    return call(name, std::vector<Ref<>>(arguments.begin(), arguments.end()));
  }

  /// `-a`, with no space. It does not associate, so that two signs never run together: `-(-a)`.
  PLEACH_DETAIL_DECLARE static InfixSpelling prefix(std::string op, const Ref<>& a, int precedence);

  ///@{
  /// `a op b`, for an operator that associates to the left, to the right, or to neither side.
  PLEACH_DETAIL_DECLARE static InfixSpelling left(const Ref<>& a, const std::string& op,
                                                  const Ref<>& b, int precedence);
  PLEACH_DETAIL_DECLARE static InfixSpelling right(const Ref<>& a, const std::string& op,
                                                   const Ref<>& b, int precedence);
  PLEACH_DETAIL_DECLARE static InfixSpelling neither(const Ref<>& a, const std::string& op,
                                                     const Ref<>& b, int precedence);
  ///@}
};

namespace detail {

using Spell = Callback<InfixSpelling, const Ref<>&>;
PLEACH_DETAIL_DECLARE std::string write_infix(const Ref<>& root, Spell spell);

}  // namespace detail

/// The graph as `spell` writes it, with only the parentheses that precedence calls for. `spell`
/// takes any handle type and returns an `InfixSpelling`; it is called once for the root and each
/// distinct operand. A part of more than 16 nodes that occurs twice is named first, as in
/// `%1 = ...; %1 * %1`, so time and text are linear in those, at any depth. Throws `Error` on a
/// null handle, a node that `spell` cannot take, or one that is among its own operands.
template <class Spell>
std::string infix_text(const Ref<>& root, Spell&& spell) {
  const auto ask = [&spell](const Ref<>& node) -> InfixSpelling {
    using Takes = detail::Parameter<Spell>;
    if constexpr (detail::is_ref<Takes>) {
      return spell(pleach::cast<Takes>(node));
    } else {
      return spell(node);
    }
  };
  return detail::write_infix(root, ask);
}

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/inspect/detail/compiled/infix.hpp>
#endif
