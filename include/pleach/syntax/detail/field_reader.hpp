// Works out which field of a struct each value between its braces is for.
#pragma once

#include <pleach/syntax/detail/notation.hpp>
#include <pleach/syntax/detail/source.hpp>

namespace pleach::detail::syntax {

class FieldReader {
 public:
  static constexpr std::size_t removed = SIZE_MAX;

  explicit FieldReader(Source& source) : source_{source} {}

  // At the word before its brace. Structs close in the reverse order.
  void open(const Notation& type) {
    open_.push_back({&type, source_.next_place(), given_.size()});
    given_.resize(given_.size() + type.parts.size());
  }

  // Takes the name of the next field, if it has one, and gives its slot.
  std::size_t next() {
    Struct& current = open_.back();
    const char* const place = source_.place();
    const std::size_t field = source_.token().is_label() ? named(current) : unnamed(current);
    if (field != removed) {
      if (given_[current.first_flag + field] != 0) {
        source_.refuse(place, describe(current, field) + " is given twice");
      }
      given_[current.first_flag + field] = 1;
      current.last = field;
    }
    return field;
  }

  // The field whose value is being read, for a message. It is empty outside every struct.
  std::string current() const {
    return open_.empty() || open_.back().last == removed
               ? ""
               : describe(open_.back(), open_.back().last);
  }

  // At its closing brace.
  void close() {
    const Struct& current = open_.back();
    for (const std::size_t field : current.type->declared) {
      if (is_wanted(current, field)) {
        source_.refuse_token(describe(current, field),
                             "; if the text is older than the field, say so with PLEACH_ADDED");
      }
    }
    given_.resize(current.first_flag);
    open_.pop_back();
  }

 private:
  struct Struct {
    const Notation* type;
    const char* brace;
    std::size_t first_flag;
    std::size_t last = removed;  // the field given last
    std::size_t unnamed = 0;     // how many values have had no name
  };

  static std::string describe(const Struct& of, std::size_t field) {
    return "the field " + printable(of.type->form->slots[field].name) + " of " + of.type->word;
  }

  bool is_wanted(const Struct& of, std::size_t field) const {
    return given_[of.first_flag + field] == 0 && !of.type->may_lack(field);
  }

  std::size_t named(const Struct& of) {
    const Form& form = *of.type->form;
    const char* const place = source_.place();
    const bool is_quoted = source_.token().kind == Token::Kind::string;
    std::string_view name = is_quoted ? source_.take_quoted() : source_.take_with_mark();
    if (is_quoted) {
      source_.take();
    }
    if (const Change* const change = find_change(form.changes, name)) {
      if (change->field.empty()) {
        return removed;
      }
      name = change->field;
    }
    // Saved text has them in order.
    for (std::size_t i = 0, field = of.last + 1; i != form.slot_count; ++i, ++field) {
      field = field == form.slot_count ? 0 : field;
      if (is_same_name(form.slots[field].name, name)) {
        return field;
      }
    }
    NearestName nearest{name};
    for (const Form::Slot& slot : form) {
      nearest.consider(slot.name);
    }
    source_.go_to(place);
    source_.refuse_token(
        "a field of " + of.type->word,
        nearest.hint() + "; if it once was one, say so with PLEACH_RENAMED or PLEACH_REMOVED");
  }

  // The one declared after the last. A field that may be left out takes a value only if there are
  // enough for all the later ones that may not.
  std::size_t unnamed(Struct& of) {
    const std::vector<std::size_t>& order = of.type->declared;
    auto at =
        of.last == removed ? order.begin() : std::find(order.begin(), order.end(), of.last) + 1;
    if (at == order.end()) {
      source_.refuse_token("'}' after the last field of " + of.type->word);
    }
    if (!is_wanted(of, *at)) {
      const auto wanted = [&](std::size_t field) { return is_wanted(of, field); };
      const auto later = static_cast<std::size_t>(std::count_if(at, order.end(), wanted));
      if (later != 0 && count_unnamed(of.brace) <= of.unnamed + later) {
        at = std::find_if(at, order.end(), wanted);
      }
    }
    ++of.unnamed;
    return *at;
  }

  // It counts for the brackets inside too, so no text is looked ahead at twice.
  std::size_t count_unnamed(const char* brace) {
    if (!unnamed_counts_.contains(brace)) {
      Lexer lexer = source_.lexer_at(brace);
      std::vector<std::size_t*> counts;
      bool starts_item = false;
      do {
        const Token token = lexer.next();
        if (token.closes() || token.kind == Token::Kind::end) {
          counts.pop_back();
        } else if (starts_item && !token.is_label()) {
          ++*counts.back();
        }
        if (token.opens()) {
          counts.push_back(&(unnamed_counts_[token.text.data()] = 0));
        }
        starts_item = token.opens() || token.is(',');
      } while (!counts.empty());
    }
    return unnamed_counts_[brace];
  }

  Source& source_;
  std::vector<Struct> open_;
  std::vector<char> given_;  // a flag for each field of each that is open
  std::unordered_map<const char*, std::size_t> unnamed_counts_;
};

}  // namespace pleach::detail::syntax
