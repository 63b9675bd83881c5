// Reads a node and all that stands inside it, on a stack of its own. Values become drafts, and as
// each node closes the decoder makes it from its draft, which a handle then replaces.
#pragma once

#include <pleach/syntax/detail/alternatives.hpp>
#include <pleach/syntax/detail/expected.hpp>
#include <pleach/syntax/detail/field_reader.hpp>
#include <pleach/syntax/detail/plain_values.hpp>
#include <pleach/syntax/detail/vocabulary.hpp>

namespace pleach::detail::syntax {

class ValueReader {
 public:
  struct Made {
    const Notation* type = nullptr;
    std::size_t position = 0;  // from 1
  };

  ValueReader(Factory& nodes, Source& source, const Notations& known, const TypeWords& words,
              const Definitions& definitions)
      : nodes_{nodes}, source_{source}, known_{known}, words_{words}, definitions_{definitions} {}

  // One that this handle type takes, and not null.
  Made read_node(const Notation& handle) {
    if (source_.token().is_bare("null")) {
      refuse(handle);
    }
    for (begin(handle); !frames_.empty();) {
      const Notation* const part = next_part(frames_.back());
      part != nullptr ? begin(*part) : close();
    }
    draft_.bytes.clear();
    return last_;
  }

  const Ref<>& node(const Made& made) const { return decoder_.nodes[made.position - 1]; }

 private:
  // A count is filled in when its brackets close, so it has a fixed width.
  static constexpr std::size_t count_width = 6;

  // Brackets that are open.
  struct Frame {
    const Notation* type;
    const char* place;
    std::size_t begin;  // in the draft
    bool is_node;
    std::size_t parts = 0;       // so far; a map's entry is two
    std::size_t item_begin = 0;  // in the draft
  };

  // Where the text is at fault if the decoder stops at this offset in the draft.
  struct Blame {
    std::size_t offset;
    const char* place;
  };

  [[noreturn]] void refuse(const Notation& type, const std::string& found_also = {}) const {
    const std::string name = '%' + std::string{source_.token().text};
    if (type.sort == Sort::handle && source_.token().is_bare_word() &&
        definitions_.find(name) != nullptr) {
      source_.refuse_token("a node", suggestion(name));
    }
    Expected::refuse(source_, known_, type, found_also, fields_.current());
  }

  // Reads a value whole, or opens its brackets.
  void begin(const Notation& whole) {
    const Notation* type = &whole;
    const Notation* expected = type;
    while (type->sort == Sort::optional || type->sort == Sort::variant) {
      const bool is_marked = source_.token().is(type->sort == Sort::optional ? '?' : '@');
      type = type->sort == Sort::optional ? enter_optional(*type) : enter_variant(*type, *expected);
      if (type == nullptr) {
        return;
      }
      expected = is_marked ? type : expected;
    }
    if (!begin_chosen(*type)) {
      refuse(*expected);
    }
  }

  // Null if it is empty.
  const Notation* enter_optional(const Notation& type) {
    const bool is_empty = source_.token().is_bare("none");
    draft_.count(is_empty ? 0 : 1);
    if (is_empty || source_.token().is('?')) {
      source_.take();
    }
    return is_empty ? nullptr : type.parts[0];
  }

  const Notation* enter_variant(const Notation& type, const Notation& expected) {
    std::size_t index = 0;
    if (source_.take('@')) {
      const std::string_view digits = source_.token().text;
      const auto [end, error] =
          std::from_chars(digits.data(), digits.data() + digits.size(), index);
      if (error != std::errc{} || end != digits.data() + digits.size() ||
          index >= type.parts.size()) {
        source_.refuse_token("an alternative from 0 to " + std::to_string(type.parts.size() - 1));
      }
      source_.take();
    } else {
      const Choice choice =
          choose(type, source_.token(), [&](const Notation& handle) { return takes_next(handle); });
      if (choice.fit == Fit::none) {
        refuse(expected);
      }
      index = choice.index;
    }
    draft_.count(index);
    return type.parts[index];
  }

  // A name that means no node is left for the handle to refuse.
  bool takes_next(const Notation& handle) const {
    const Token& token = source_.token();
    if (token.kind == Token::Kind::name) {
      const auto* const found = definitions_.find(token.text);
      return found == nullptr || found->type == nullptr || handle.takes_node(*found->type);
    }
    const std::vector<const Notation*>& types = words_[token.text].types;
    return std::any_of(types.begin(), types.end(),
                       [&](const Notation* type) { return handle.takes_node(*type); });
  }

  bool begin_chosen(const Notation& type) {
    const Token& token = source_.token();
    const char* const place = source_.place();
    switch (type.sort) {
      case Sort::handle:
        return begin_handle(type);
      case Sort::record:
        return token.is_word_before('{') && type.is_called(token.text) && open_struct(type, false);
      case Sort::bracketed:
        return source_.take(*type.form->rules().open) && open_items(type, place);
      default:
        const bool is_read = read_plain(source_, type, draft_);
        if (type.sort == Sort::bytes) {
          blames_.push_back({draft_.bytes.size(), place});
        }
        return is_read;
    }
  }

  bool begin_handle(const Notation& handle) {
    const Token& token = source_.token();
    if (token.is_word_before('{')) {
      const Notation* const type = node_type_for(handle);
      return type != nullptr && open_struct(*type, true);
    }
    if (token.kind == Token::Kind::name) {
      last_ = defined_for(handle);
    } else if (token.is_bare("null")) {
      last_ = {};
    } else {
      return false;
    }
    source_.take();
    draft_.count(last_.position);
    return true;
  }

  Made defined_for(const Notation& handle) {
    const std::string_view name = source_.token().text;
    const auto* const found = definitions_.find(name);
    if (found == nullptr) {
      NearestName nearest{name};
      for (const Definitions::Entry& each : definitions_.entries()) {
        nearest.consider(each.name);
      }
      source_.refuse_token("a name that an earlier line defines", nearest.hint());
    }
    if (found->type == nullptr) {
      source_.go_to(found->place);
      node_type_for(handle);
      refuse(handle);
    }
    if (!handle.takes_node(*found->type)) {
      refuse(handle, ", which is a " + found->type->word);
    }
    return {found->type, found->position};
  }

  // Of several that the word may mean, the one that is stored as just that.
  const Notation* node_type_for(const Notation& handle) const {
    const std::string_view word = source_.token().text;
    const TypeWords::Meaning& meaning = words_[word];
    if (meaning.types.empty() && !meaning.unknown_name.empty()) {
      refuse(handle, ", which stands for the unknown type " + to_text(meaning.unknown_name));
    }
    const Notation* best = nullptr;
    const Notation* rival = nullptr;
    for (const Notation* const type : meaning.types) {
      if (!handle.takes_node(*type)) {
        continue;
      }
      if (best == nullptr || (type->stored_name == word && best->stored_name != word)) {
        best = type;
        rival = nullptr;
      } else if ((type->stored_name == word) == (best->stored_name == word)) {
        rival = type;
      }
    }
    if (rival != nullptr) {
      source_.refuse_token("the name of one type", ", which may be " +
                                                       qualified_name(*best->form->type) + " or " +
                                                       qualified_name(*rival->form->type));
    }
    return best;
  }

  bool open_struct(const Notation& type, bool is_node) {
    fields_.open(type);
    frames_.push_back({&type, source_.take_with_mark().data(), draft_.bytes.size(), is_node});
    return true;
  }

  bool open_items(const Notation& type, const char* place) {
    frames_.push_back({&type, place, draft_.bytes.size(), false});
    if (type.form->rules().holds == Holds::many) {
      draft_.bytes.append(count_width, '\0');
      blames_.push_back({draft_.bytes.size(), place});
    }
    return true;
  }

  // Takes what stands before the next part. Null at the closing bracket.
  const Notation* next_part(Frame& frame) {
    const Notation& type = *frame.type;
    const Form& form = *type.form;
    if (form.shape == Shape::map && frame.parts % 2 == 1) {
      source_.expect(':');
      ++frame.parts;
      return type.parts[1];
    }
    if (frame.parts != 0 && form.rules().holds == Holds::many) {
      draft_.end_element(frame.item_begin);
    }
    while (has_item(frame)) {
      const std::size_t index = frame.parts++;
      frame.item_begin = draft_.bytes.size();
      if (form.shape == Shape::record) {
        if (const std::size_t field = fields_.next(); field != FieldReader::removed) {
          draft_.count(field);
          return type.parts[field];
        }
        source_.skip_value();
      } else if (form.rules().holds == Holds::each) {
        if (index == type.parts.size()) {
          source_.refuse_token("')' after " + std::to_string(index) + " values");
        }
        return type.parts[index];
      } else if (form.is_block && form.slots->form->size == 1) {
        read_octet(*type.parts[0]);
      } else {
        return type.parts[0];
      }
    }
    return nullptr;
  }

  bool has_item(const Frame& frame) {
    const char closer = *frame.type->form->rules().close;
    if (frame.parts != 0 && !source_.take(',') && !source_.token().is(closer)) {
      source_.refuse_token("',' or " + to_text(closer));
    }
    if (source_.token().kind == Token::Kind::end) {
      source_.refuse_token(to_text(closer));
    }
    return !source_.token().is(closer);
  }

  void read_octet(const Notation& type) {
    const std::optional<AnyInteger> value = read_integer(source_, type);
    if (!value) {
      refuse(type);
    }
    draft_.bytes += static_cast<char>(value->bits);
  }

  void close() {
    const Frame frame = frames_.back();
    const Form& form = *frame.type->form;
    frames_.pop_back();
    if (form.shape == Shape::record) {
      fields_.close();
      draft_.count(form.slot_count);
    } else if (form.rules().holds == Holds::many) {
      std::uint64_t count = form.shape == Shape::map ? frame.parts / 2 : frame.parts;
      for (std::size_t i = 0; i != count_width; ++i, count >>= 7U) {
        draft_.bytes[frame.begin + i] =
            static_cast<char>((count & 0x7fU) | (i + 1 != count_width ? 0x80U : 0U));
      }
      blames_.push_back({draft_.bytes.size(), frame.place});
    } else if (frame.parts != form.slot_count) {
      refuse(*frame.type->parts[frame.parts]);
    }
    source_.take();
    if (frame.is_node) {
      make_node(frame);
    }
  }

  void make_node(const Frame& frame) {
    decoder_.turn_to(std::string_view{draft_.bytes}.substr(frame.begin), true);
    try {
      decoder_.nodes.push_back(frame.type->loadable->read(nodes_, decoder_));
    } catch (const Error& error) {
      const std::size_t offset = draft_.bytes.size() - decoder_.rest().size();
      const auto blame = std::find_if(blames_.begin(), blames_.end(),
                                      [&](const Blame& each) { return each.offset == offset; });
      const std::string field{decoder_.field_name};
      source_.refuse(blame != blames_.end() ? blame->place : frame.place,
                     printable("in " + frame.type->word + (field.empty() ? "" : ".") + field +
                               ", " + error.what()));
    }
    while (!blames_.empty() && blames_.back().offset > frame.begin) {
      blames_.pop_back();
    }
    last_ = {frame.type, decoder_.nodes.size()};
    draft_.bytes.resize(frame.begin);
    draft_.count(last_.position);
  }

  Factory& nodes_;
  Source& source_;
  const Notations& known_;
  const TypeWords& words_;
  const Definitions& definitions_;
  FieldReader fields_{source_};
  std::vector<Frame> frames_;
  std::vector<Blame> blames_;
  ByteWriter draft_;
  Decoder decoder_{{}};
  Made last_;
};

}  // namespace pleach::detail::syntax
