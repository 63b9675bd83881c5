// Reads the values that have no parts into a draft. Each function gives false, and stays at the
// token that is at fault, if the text is no value of the type.
#pragma once

#include <pleach/syntax/detail/notation.hpp>
#include <pleach/syntax/detail/source.hpp>

namespace pleach::detail::syntax {

// A number or a character, or for a `bool` its word.
inline std::optional<AnyInteger> read_bare_integer(Source& source, const Notation& type) {
  const Token token = source.token();
  std::optional<AnyInteger> value;
  if (token.kind == Token::Kind::number) {
    value = parse_integer(token.text, *type.form);
  } else if (token.kind == Token::Kind::character) {
    const std::string_view byte = source.take_quoted();
    source.go_to(token.text.data());
    if (byte.size() == 1) {
      value = AnyInteger{static_cast<unsigned char>(byte[0]), false};
    }
  } else if (type.sort == Sort::boolean && (token.is_bare("true") || token.is_bare("false"))) {
    value = AnyInteger{token.text == "true" ? 1U : 0U, false};
  }
  if (!value || (!value->negative &&
                 value->bits > (type.sort == Sort::boolean ? 1 : greatest_integer(*type.form)))) {
    return std::nullopt;
  }
  source.take();
  return value;
}

// As in a saved file, an enum's own name is not checked.
inline std::optional<AnyInteger> read_integer(Source& source, const Notation& type) {
  if (type.sort != Sort::enumeration || !source.token().is_word_before('(')) {
    return read_bare_integer(source, type);
  }
  source.take_with_mark();
  const std::optional<AnyInteger> value = read_bare_integer(source, type);
  if (value) {
    source.take(',');
    source.expect(')');
  }
  return value;
}

inline bool read_integer_or_name(Source& source, const Notation& type, ByteWriter& out) {
  if (!type.form->enumerators.empty()) {
    const Enumerator* const named =
        source.token().is_bare_word() ? type.enumerator(source.token().text) : nullptr;
    out.text(named != nullptr ? named->name : "");
    if (named != nullptr) {
      source.take();
      return true;
    }
  }
  const Token token = source.token();
  const std::optional<AnyInteger> value = read_integer(source, type);
  // Whoever writes '+' for an operator does not mean the one numbered 43.
  if (value && token.kind == Token::Kind::character && !type.form->enumerators.empty() &&
      enumerator_name(type.form->enumerators, value->bits).empty()) {
    source.go_to(token.text.data());
    return false;
  }
  if (value) {
    out.integer(*value);
  }
  return value.has_value();
}

inline bool read_float(Source& source, const Form& form, ByteWriter& out) {
  const Token& token = source.token();
  if (token.is_word_before('(') && token.text == "bits") {
    source.take_with_mark();
    if (!token.text.starts_with("0x") || !parse_hex(token.text.substr(2), form.size, out.bytes)) {
      source.refuse_token("0x and " + std::to_string(2 * form.size) + " hexadecimal digits");
    }
    source.take();
    source.take(',');
    source.expect(')');
    return true;
  }
  if (!parse_float(token.text, form, out)) {
    return false;
  }
  source.take();
  return true;
}

inline bool read_identity(Source& source, ByteWriter& out) {
  const Token token = source.token();
  if (token.text == "#" && token.next == '"') {
    source.take();
    if (source.token().kind != Token::Kind::string) {
      return false;
    }
    for (const std::uint64_t& word : std::bit_cast<Bits128>(Identity{source.take_quoted()})) {
      out.little_endian(&word, sizeof word);
    }
    return true;
  }
  if (token.kind != Token::Kind::identity || token.text.size() != 33 ||
      !parse_hex(token.text.substr(1, 16), 8, out.bytes) ||
      !parse_hex(token.text.substr(17), 8, out.bytes)) {
    return false;
  }
  source.take();
  return true;
}

inline bool read_plain(Source& source, const Notation& type, ByteWriter& out) {
  switch (type.sort) {
    case Sort::floating:
      return read_float(source, *type.form, out);
    case Sort::string:
    case Sort::bytes:
      if (source.token().kind != Token::Kind::string) {
        return false;
      }
      out.text(source.take_quoted());
      return true;
    case Sort::identity:
      return read_identity(source, out);
    case Sort::nothing:
      if (!source.token().is_bare("none")) {
        return false;
      }
      source.take();
      return true;
    case Sort::unwritable:
      return false;
    default:
      return read_integer_or_name(source, type, out);
  }
}

}  // namespace pleach::detail::syntax
