#pragma once

#include <pleach/inspect/infix.hpp>
// What the definitions need.
#include <pleach/inspect/detail/infix_writer.hpp>

namespace pleach {
namespace detail {

constexpr int tighter_than(int precedence) {
  return precedence != INT_MAX ? precedence + 1 : precedence;
}

PLEACH_DETAIL_DEFINE std::string write_infix(const Ref<>& root, Spell spell) {
  node_of(root);
  return InfixWriter{spell}(root);
}

}  // namespace detail

PLEACH_DETAIL_DEFINE InfixSpelling InfixSpelling::atom(std::string text, int precedence) {
  return {precedence, {Piece{std::move(text)}}};
}

PLEACH_DETAIL_DEFINE InfixSpelling InfixSpelling::call(std::string_view name,
                                                       const std::vector<Ref<>>& arguments) {
  InfixSpelling spelling = atom(std::string{name} + "(");
  for (const Ref<>& argument : arguments) {
    if (&argument != arguments.data()) {
      spelling.pieces.emplace_back(", ");
    }
    spelling.pieces.emplace_back(argument);
  }
  spelling.pieces.emplace_back(")");
  return spelling;
}

PLEACH_DETAIL_DEFINE InfixSpelling InfixSpelling::prefix(std::string op, const Ref<>& a,
                                                         int precedence) {
  return {precedence, {std::move(op), {a, detail::tighter_than(precedence)}}};
}

PLEACH_DETAIL_DEFINE InfixSpelling InfixSpelling::neither(const Ref<>& a, const std::string& op,
                                                          const Ref<>& b, int precedence) {
  const int tighter = detail::tighter_than(precedence);
  return {precedence, {{a, tighter}, " " + op + " ", {b, tighter}}};
}

PLEACH_DETAIL_DEFINE InfixSpelling InfixSpelling::left(const Ref<>& a, const std::string& op,
                                                       const Ref<>& b, int precedence) {
  InfixSpelling spelling = neither(a, op, b, precedence);
  spelling.pieces.front().least = precedence;
  return spelling;
}

PLEACH_DETAIL_DEFINE InfixSpelling InfixSpelling::right(const Ref<>& a, const std::string& op,
                                                        const Ref<>& b, int precedence) {
  InfixSpelling spelling = neither(a, op, b, precedence);
  spelling.pieces.back().least = precedence;
  return spelling;
}

}  // namespace pleach
