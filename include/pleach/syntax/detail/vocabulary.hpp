// What the words and names in a text stand for.
#pragma once

#include <pleach/syntax/detail/name_table.hpp>
#include <pleach/syntax/detail/notation.hpp>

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
    const Meaning* const found = meanings_.find(word);
    return found != nullptr ? *found : nothing_;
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
  NameTable<Meaning> meanings_;
  Meaning nothing_;
};

// A node that has a name such as `%x`.
struct Definition {
  const char* place = nullptr;     // of its value in the text
  const Notation* type = nullptr;  // null if the line was passed over
  std::size_t position = 0;        // among the nodes, from 1
};
using Definitions = NameTable<Definition>;

}  // namespace pleach::detail::syntax
