// The whole text of each node under a root, on one line, with a hole for each handle.
#pragma once

#include <pleach/node/detail/bytes/positions.hpp>
#include <pleach/node/detail/walk.hpp>
#include <pleach/syntax/detail/alternatives.hpp>

namespace pleach::detail::syntax {

// Nodes are numbered from 0 in post-order, through ignored fields too.
class Stencils {
 public:
  static constexpr char hole = '\0';  // Strings escape it.

  explicit Stencils(Node& root) : positions_{root} {
    walk_post_order(
        root, [&](const Node& node) { return positions_.find(node) == 0; },
        [&](const Node& node) {
          entries_.push_back({&node});
          positions_.add(node);
          add_type(node);
        },
        /*ignored_too=*/true);
    choose_words();
    for (Entry& entry : entries_) {
      const NodeName& name = name_of(*entry.node);
      text_ += name.word;
      write_fields(*name.type, entry.node->fields());
      entry.text_end = text_.size();
      entry.children_end = children_.size();
    }
  }

  Id size() const { return static_cast<Id>(entries_.size()); }
  const Node& node(Id index) const { return *entries_[index].node; }
  bool is_shared(Id index) const { return entries_[index].uses > 1; }

  std::string_view text(Id index) const {
    const std::size_t begin = index != 0 ? entries_[index - 1].text_end : 0;
    return std::string_view{text_}.substr(begin, entries_[index].text_end - begin);
  }

  // One for each hole.
  std::span<const Id> children(Id index) const {
    const std::size_t begin = index != 0 ? entries_[index - 1].children_end : 0;
    return std::span{children_}.subspan(begin, entries_[index].children_end - begin);
  }

  // The lines that say which node type each word stands for.
  std::string usings() const {
    std::string lines;
    for (const auto& [stored_name, name] : names_) {
      if (name.word != stored_name) {
        lines += "using " + name.word + " = " + in_quotes(stored_name) + "\n";
      }
    }
    return lines;
  }

 private:
  struct Entry {
    const Node* node;
    std::size_t text_end = 0, children_end = 0, uses = 0;
  };

  struct NodeName {
    const TypeId* id;
    const Notation* type;
    std::string word;
  };

  const NodeName& name_of(const Node& node) const { return *by_kind_.find(node.kind)->second; }

  void add_type(const Node& node) {
    if (by_kind_.contains(node.kind)) {
      return;
    }
    const Notation& type = notations_.of(node.form());
    const NodeName& name =
        names_.try_emplace(type.stored_name, NodeName{&node.kind->id, &type, type.word})
            .first->second;
    if (*name.id != node.kind->id) {
      throw Error{"two node types are stored as " + to_text(type.stored_name) + "; give " +
                  node.kind->name + " another name with PLEACH_NAME"};
    }
    by_kind_.emplace(node.kind, &name);
  }

  // Types that would share a word are all numbered, so that none is ever read as another.
  void choose_words() {
    std::map<std::string, int> users;
    for (const auto& [stored_name, name] : names_) {
      ++users[name.word];
    }
    for (auto& [stored_name, name] : names_) {
      for (int number = 1; users[name.type->word] > 1; ++number) {
        name.word = name.type->word + '_' + std::to_string(number);
        if (users.emplace(name.word, 1).second) {
          break;
        }
      }
    }
  }

  void write(const Notation& type, AnyValue value) {
    if (value.form->derived_type != nullptr) {
      require_whole(value.form->derived_type(value.address), "saved");
    }
    switch (type.sort) {
      case Sort::optional:
      case Sort::variant:
        return write_choice(type, value);
      case Sort::bracketed:
        return write_items(type, value);
      case Sort::record:
        text_ += type.word;
        return write_fields(type, value);
      case Sort::handle:
        return write_handle(node_in(value));
      default:
        text_ += plain_text(type, value);
    }
  }

  static std::string plain_text(const Notation& type, AnyValue value) {
    switch (type.sort) {
      case Sort::integer:
        return integer_text(integer_in(value));
      case Sort::enumeration: {
        const AnyInteger number = integer_in(value);
        const std::string_view name = enumerator_name(value.form->enumerators, number.bits);
        return !name.empty() ? std::string{name} : type.word + '(' + integer_text(number) + ')';
      }
      case Sort::floating:
        return float_text(value);
      case Sort::bytes: {
        auto [head, rest] = value.form->leaf_bytes(value.address);
        return in_quotes(head.append(rest));
      }
      case Sort::identity: {
        ByteWriter out;
        const auto words = std::bit_cast<Bits128>(value.as<Identity>());
        out.little_endian(&words[1], sizeof words[1]);
        out.little_endian(&words[0], sizeof words[0]);
        return '#' + hex_of(out.bytes);
      }
      case Sort::nothing:
        return "none";
      case Sort::unwritable:
        throw_no_bytes(*value.form->type);
      default: {
        Printer out;
        value.print(out);
        return std::move(out).finish();
      }
    }
  }

  void write_handle(const Node* node) {
    if (node == nullptr) {
      text_ += "null";
      return;
    }
    children_.push_back(positions_.find(*node) - 1);
    ++entries_[children_.back()].uses;
    text_ += hole;
  }

  // The part alone, unless it would be read as another.
  void write_choice(const Notation& type, AnyValue value) {
    AnyParts parts{value};
    if (parts.size() == 0) {
      text_ += "none";
      return;
    }
    const std::size_t index = type.sort == Sort::variant ? parts.tag() : 0;
    const std::size_t begin = text_.size();
    write(*type.parts[index], parts[0]);
    const Token first = text_[begin] == hole
                            ? Token{Token::Kind::word, name_of(node(children_.back())).word, '{'}
                            : Lexer{std::string_view{text_}.substr(begin)}.next();
    if (type.sort == Sort::optional) {
      text_.insert(begin, first.is_bare("none") || first.is('?') ? "?" : "");
    } else if (first.is('@') ||
               choose(type, first, [](const Notation&) { return true; }).index != index) {
      text_.insert(begin, '@' + std::to_string(index) + ' ');
    }
  }

  void write_items(const Notation& type, AnyValue value) {
    const ShapeRules& rules = value.form->rules();
    AnyParts parts{value};
    text_ += rules.open;
    for (std::size_t i = 0; i != parts.size(); ++i) {
      text_ += i != 0 ? ", " : "";
      if (value.form->shape == Shape::map) {
        write(*type.parts[0], key_in(parts[i]));
        text_ += ": ";
        write(*type.parts[1], value_in(parts[i]));
      } else {
        write(*type.parts[rules.holds == Holds::each ? i : 0], parts[i]);
      }
    }
    text_ += rules.close;
  }

  void write_fields(const Notation& type, AnyValue record) {
    if (++depth_ > deepest_value) {
      throw LimitError{"a " + short_name(*record.form->type) +
                       " nests more than 1000 deep within one node; make it a node type"};
    }
    AnyParts parts{record};
    text_ += '{';
    for (std::size_t i = 0; i != parts.size(); ++i) {
      const std::string_view name = parts.slot(i).name;
      text_ += i != 0 ? ", " : "";
      const bool is_word = !name.empty() && is_letter(name[0]) &&
                           std::all_of(name.begin(), name.end(), is_word_part);
      is_word ? text_ += name : text_ += in_quotes(name);
      text_ += ": ";
      write(*type.parts[i], parts[i]);
    }
    text_ += '}';
    --depth_;
  }

  Positions positions_;
  Notations notations_;
  std::map<std::string, NodeName> names_;  // by stored name
  std::unordered_map<const Kind*, const NodeName*> by_kind_;
  std::vector<Entry> entries_;
  std::string text_;
  std::vector<Id> children_;
  int depth_ = 0;
};

}  // namespace pleach::detail::syntax
