// Reads a whole text: its version, its `using` lines, its definitions and its root.
#pragma once

#include <pleach/syntax/detail/value_reader.hpp>

namespace pleach::detail::syntax {

class LineReader {
 public:
  LineReader(Factory& nodes, std::string_view text, const KnownTypes& known)
      : source_{text}, known_{known}, values_{nodes, source_, known_, words_, definitions_} {}

  Ref<> read() {
    const Token& token = source_.token();
    const char* last_name = nullptr;
    while (token.kind != Token::Kind::end) {
      if (token.is_bare("pleach")) {
        read_version();
      } else if (token.is_bare("using")) {
        read_using();
      } else if (token.kind == Token::Kind::name && token.next == '=') {
        last_name = source_.place();
        read_definition();
      } else {
        return read_unnamed_root();
      }
    }
    if (last_name != nullptr) {
      source_.go_to(last_name);
    }
    return values_.node(values_.read_node(known_.root()));
  }

 private:
  void read_version() {
    source_.take();
    if (!source_.token().is_bare("text")) {
      source_.refuse_token("the word text, and a version");
    }
    source_.take();
    const Token& version = source_.token();
    if (version.kind != Token::Kind::number) {
      source_.refuse_token("a version");
    }
    if (version.text != std::to_string(format_version)) {
      source_.refuse(source_.place(), "it has format version " + excerpt(version.text) +
                                          ", and this Pleach reads version " +
                                          std::to_string(format_version));
    }
    source_.take();
  }

  void read_using() {
    source_.take();
    if (source_.token().kind != Token::Kind::word) {
      source_.refuse_token("a word for a node type");
    }
    const std::string_view word = source_.take();
    source_.expect('=');
    if (source_.token().kind != Token::Kind::string) {
      source_.refuse_token("the name of a node type, as a string");
    }
    words_.use(word, source_.take_quoted());
  }

  void read_definition() {
    const std::string_view name = source_.take_with_mark();
    definitions_.prefetch(name);
    const char* const place = source_.place();
    ValueReader::Made made;
    // It may be of a type that went with a removed field. Any other use of its name is refused.
    if (known_.has_removed_fields() && source_.token().is_word_before('{') &&
        words_[source_.token().text].types.empty()) {
      source_.skip_value();
    } else {
      made = values_.read_node(any_node_);
    }
    Definition& definition = definitions_[name];
    if (definition.place != nullptr) {
      source_.go_to(name.data());
      source_.refuse_token("a new name", ", which an earlier line defines");
    }
    definition = {place, made.type, made.position};
  }

  Ref<> read_unnamed_root() {
    const ValueReader::Made root = values_.read_node(known_.root());
    if (source_.token().kind != Token::Kind::end) {
      source_.refuse_token("the end of the text", "; only the last node may go without a name");
    }
    return values_.node(root);
  }

  Source source_;
  Notations known_;
  Notation any_node_{known_.root().form};
  TypeWords words_{known_};
  Definitions definitions_;
  ValueReader values_;
};

}  // namespace pleach::detail::syntax
