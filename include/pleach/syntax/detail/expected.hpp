// Says what could have stood where a value was expected.
#pragma once

#include <pleach/syntax/detail/notation.hpp>
#include <pleach/syntax/detail/source.hpp>

namespace pleach::detail::syntax {

class Expected {
 public:
  [[noreturn]] static void refuse(const Source& source, const Notations& known,
                                  const Notation& type, const std::string& found_also,
                                  const std::string& field) {
    Expected expected{source.token(), known};
    expected.add(type);
    source.refuse_token(expected.list(),
                        found_also + expected.hint() + (field.empty() ? "" : "; this is " + field));
  }

 private:
  Expected(const Token& found, const Notations& known)
      : found_{found}, known_{known}, nearest_{found.text} {}

  void add(const Notation& type) {
    const Form& form = *type.form;
    switch (type.sort) {
      case Sort::boolean:
        add_name("true");
        return add_name("false");
      case Sort::character:
        return add_kind("a character of one byte, such as 'x'");
      case Sort::enumeration:
        for (const Enumerator& each : form.enumerators) {
          add_name(each.name);
        }
        return form.enumerators.empty() ? add_kind(type.word + '(' + integer(form) + ')') : void();
      case Sort::integer:
        return add_kind(integer(form));
      case Sort::floating:
        return add_kind(found_.kind == Token::Kind::number
                            ? "a number that a " + short_name(*form.type) + " can hold"
                            : "a number");
      case Sort::string:
        return add_kind("a string");
      case Sort::bytes:
        return add_kind("a string with the bytes of a " + short_name(*form.type));
      case Sort::identity:
        return add_kind("an identity, as # and 32 hexadecimal digits or #\"key\"");
      case Sort::unwritable:
        return add_kind("a " + short_name(*form.type) + ", whose pleach::Leaf lacks a from_bytes");
      case Sort::optional:
        add(*type.parts[0]);
        [[fallthrough]];
      case Sort::nothing:
        return add_name("none");
      case Sort::variant:
        return add_all(type.parts);
      case Sort::bracketed:
        return add_kind(to_text(*form.rules().open));
      case Sort::record:
        return add_name(type.word, "{...}");
      case Sort::handle:
        takes_any_node_ = takes_any_node_ || type.takes.empty();
        return add_all(type.takes.empty() ? known_.nodes() : type.takes);
    }
  }

  void add_all(const std::vector<const Notation*>& types) {
    for (const Notation* const type : types) {
      add(*type);
    }
  }

  void add_kind(std::string kind) {
    if (std::find(all_.begin(), all_.end(), kind) == all_.end()) {
      all_.push_back(std::move(kind));
    }
  }

  void add_name(std::string_view name, std::string_view after = {}) {
    nearest_.consider(name);
    add_kind(std::string{name}.append(after));
  }

  // Its range is of interest only beside a number.
  std::string integer(const Form& form) const {
    const WidestUnsigned greatest = greatest_integer(form);
    return found_.kind != Token::Kind::number
               ? "an integer"
               : "an integer from " +
                     integer_text({form.is_signed ? ~greatest : 0, form.is_signed}) + " to " +
                     integer_text({greatest, false});
  }

  std::string list() const {
    constexpr std::size_t most = 8;
    std::string text = all_.empty() ? "a node" : all_[0];
    for (std::size_t i = 1; i < std::min(all_.size(), most); ++i) {
      (text += i + 1 == all_.size() ? " or " : ", ") += all_[i];
    }
    return all_.size() > most ? text + " or " + std::to_string(all_.size() - most) + " more" : text;
  }

  std::string hint() const {
    if (found_.kind != Token::Kind::word) {
      return "";
    }
    if (found_.next == '=') {
      return "; a field's name is followed by ':'";
    }
    if (std::find(all_.begin(), all_.end(), std::string{found_.text} + "{...}") != all_.end()) {
      return found_.is_word_before('{') ? "" : "; its fields go in braces";
    }
    const bool may_be_unlisted = takes_any_node_ && found_.is_word_before('{');
    return nearest_.hint() + (may_be_unlisted
                                  ? "; a type that stands only in a Ref<> must be listed, as in "
                                    "load_text<Root, Extra...>"
                                  : "");
  }

  const Token& found_;
  const Notations& known_;
  NearestName nearest_;
  std::vector<std::string> all_;
  bool takes_any_node_ = false;
};

}  // namespace pleach::detail::syntax
