// Reads the nodes of a type that has changed since they were saved.
#pragma once

#include <pleach/node/detail/bytes/decoder.hpp>

#include "persist/schemas.hpp"

namespace pleach::detail {

class Upgrade {
 public:
  /// What to do with the bytes of one saved place.
  struct Step {
    enum class Kind {
      fixed,
      integer,
      numbered_enum,
      named_enum,
      text,
      node,
      each,
      fields,
      one,
      optional,
      many
    };
    struct Part {
      const Step* step;
      std::size_t field = 0;  ///< Its index in the struct as that is now.
    };

    Kind kind = Kind::fields;
    std::size_t size = 0;  ///< The bytes of what is fixed, or the fields that a struct has now.
    bool is_kept = false;
    std::vector<Part> parts;
  };

  /// Without a `current` type, all is passed over. Throws `Error`, naming the type and the field,
  /// for a difference that the changes of `current` and its structs do not explain.
  Upgrade(const Schema& saved, const Form* current);

  /// Reads one node's fields, and gives them as a draft for the current type.
  std::string draft(Decoder& in) const;

  bool drops_fields() const;

 private:
  std::vector<std::unique_ptr<Step>> steps_;  // The first is for the node's struct.
};

}  // namespace pleach::detail
