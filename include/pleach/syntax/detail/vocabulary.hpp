// What the words and names in a text stand for.
#pragma once

#include <pleach/detail/id_table.hpp>
#include <pleach/syntax/detail/notation.hpp>
#include <pleach/syntax/detail/source.hpp>

namespace pleach::detail::syntax {

// The node types that each word may mean.
class TypeWords {
 public:
  struct Meaning {
    std::vector<const Notation*> types;
    std::string unknown_name;  // what a `using` gave, if no type is stored as that
  };

  explicit TypeWords(const Notations& known) : known_{known} {
    for (const Notation* const type : known.nodes()) {
      for (const std::string& name : type->names) {
        meanings_[name].types.push_back(type);
      }
    }
  }

  const Meaning& operator[](std::string_view word) const {
    const auto found = meanings_.find(word);
    return found != meanings_.end() ? found->second : nothing_;
  }

  // If no type has that name, one may have moved to another namespace, and the word still means it.
  // But a name that was given is meant to last.
  void use(std::string_view word, std::string_view stored_name) {
    std::vector<const Notation*> named;
    std::copy_if(known_.nodes().begin(), known_.nodes().end(), std::back_inserter(named),
                 [&](const Notation* type) { return type->stored_name == stored_name; });
    Meaning& meaning = meanings_[word];
    if (!named.empty()) {
      meaning = {std::move(named), {}};
      return;
    }
    std::erase_if(meaning.types,
                  [](const Notation* type) { return type->form->given_name != nullptr; });
    meaning.unknown_name = stored_name;
  }

 private:
  const Notations& known_;
  std::unordered_map<std::string_view, Meaning> meanings_;
  Meaning nothing_;
};

// The nodes that have names such as `%x`.
class Definitions {
 public:
  struct Definition {
    std::string_view name;  // where it is defined
    const Notation* type;   // null if the line was passed over
    std::size_t position;   // among the nodes, from 1
  };

  const Definition* find(std::string_view name) const {
    const Id found = table_.find(tag_of(name), [&](Id id) { return all_[id - 1].name == name; });
    return found != 0 ? &all_[found - 1] : nullptr;
  }

  void add(const Definition& definition) {
    all_.push_back(definition);
    table_.make_room();
    table_.insert(tag_of(definition.name), static_cast<Id>(all_.size()));
  }

  std::string hint(std::string_view name) const {
    NearestName nearest{name};
    for (const Definition& each : all_) {
      nearest.consider(each.name);
    }
    return nearest.hint();
  }

 private:
  static std::uint32_t tag_of(std::string_view name) {
    return static_cast<std::uint32_t>(mix_text(hash_seed, name));
  }

  std::vector<Definition> all_;
  IdTable table_;
};

}  // namespace pleach::detail::syntax
