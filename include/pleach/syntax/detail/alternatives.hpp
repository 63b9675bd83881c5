// Which alternative of a variant a value is, told from its first token. The writer asks too, and
// numbers the alternative wherever the answer would be wrong.
#pragma once

#include <pleach/syntax/detail/literals.hpp>
#include <pleach/syntax/detail/notation.hpp>

namespace pleach::detail::syntax {

// A struct's own name beats a handle, which the writer must suppose to take any node.
enum class Fit { none, loose, exact, by_name };

constexpr Fit fit_if(bool fits, Fit how = Fit::exact) { return fits ? how : Fit::none; }

inline Fit fit_integer(const Notation& type, const Token& token) {
  if (token.kind == Token::Kind::number) {
    return fit_if(parse_integer(token.text, *type.form).has_value(),
                  type.sort == Sort::integer ? Fit::exact : Fit::loose);
  }
  if (token.kind == Token::Kind::character) {
    return type.sort == Sort::character ? Fit::exact : Fit::loose;
  }
  if (type.sort != Sort::enumeration) {
    return fit_if(type.sort == Sort::boolean && (token.is_bare("true") || token.is_bare("false")));
  }
  if (token.is_word_before('(')) {
    return type.is_called(token.text) ? Fit::exact : Fit::loose;
  }
  return fit_if(token.is_bare_word() && type.enumerator(token.text) != nullptr);
}

inline Fit fit_float(const Token& token) {
  if (token.kind == Token::Kind::number) {
    return token.text.find_first_of(".eEn") != std::string_view::npos ? Fit::exact : Fit::loose;
  }
  return fit_if(token.is_bare("inf") || token.is_bare("nan") ||
                (token.is_word_before('(') && token.text == "bits"));
}

struct Choice {
  std::size_t index = 0;
  Fit fit = Fit::none;
};

// `takes(handle)` says whether that handle takes the node that the token names or starts.
template <class Takes>
Choice choose(const Notation& variant, const Token& token, const Takes& takes);

template <class Takes>
Fit fit(const Notation& type, const Token& token, const Takes& takes) {
  switch (type.sort) {
    case Sort::floating:
      return fit_float(token);
    case Sort::string:
      return fit_if(token.kind == Token::Kind::string);
    case Sort::bytes:
      return fit_if(token.kind == Token::Kind::string, Fit::loose);
    case Sort::identity:
      return fit_if(token.kind == Token::Kind::identity);
    case Sort::nothing:
      return fit_if(token.is_bare("none"));
    case Sort::unwritable:
      return Fit::none;
    case Sort::optional:
      return token.is_bare("none") || token.is('?') ? Fit::exact
                                                    : syntax::fit(*type.parts[0], token, takes);
    case Sort::variant:
      return token.is('@') ? Fit::exact : syntax::choose(type, token, takes).fit;
    case Sort::bracketed:
      return fit_if(token.is(*type.form->rules().open));
    case Sort::record:
      return fit_if(token.is_word_before('{') && type.is_called(token.text), Fit::by_name);
    case Sort::handle:
      return fit_if(
          token.is_bare("null") ||
          ((token.kind == Token::Kind::name || token.is_word_before('{')) && takes(type)));
    default:
      return fit_integer(type, token);
  }
}

// The first of those that fit best.
template <class Takes>
Choice choose(const Notation& variant, const Token& token, const Takes& takes) {
  Choice best;
  for (std::size_t i = 0; i != variant.parts.size(); ++i) {
    if (const Fit found = syntax::fit(*variant.parts[i], token, takes); found > best.fit) {
      best = {i, found};
    }
  }
  return best;
}

}  // namespace pleach::detail::syntax
