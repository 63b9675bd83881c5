// An atom is what renaming may change: a variable or an identity.
#pragma once

#include <pleach/structure/detail/outline.hpp>
#include <pleach/structure/detail/topics.hpp>

namespace pleach::detail {

inline std::string_view name_of(const Node& variable) {
  return variable.type().name(variable.value());
}

// `purpose` completes "cannot ...", for anything but a variable.
inline const Node& variable_in(const Ref<>& handle, const char* purpose) {
  if (!node_of(handle).is_variable()) {
    throw Error{std::string{"cannot "} + purpose + " " + to_text(handle) +
                "; pass a node whose type lists variable(name)"};
  }
  return node_of(handle);
}

inline bool same_type(const Node& a, const Node& b) {
  return a.kind == b.kind || a.kind->id == b.kind->id;
}

// It points into the graph, at one occurrence.
class Atom {
 public:
  Atom() = default;

  explicit Atom(const Node& variable)
      : bits_{mix_text(variable.kind->name_hash, name_of(variable)) * 8}, what_{&variable} {}

  explicit Atom(const Identity& identity)
      : bits_{hash_value(identity) * std::uint64_t{8} | identity_bit}, what_{&identity} {}

  // Of the name, and the type of a variable.
  std::uint64_t hash() const { return bits_ / 8; }
  bool is_identity() const { return (bits_ & identity_bit) != 0; }
  const Node& variable() const { return *static_cast<const Node*>(what_); }
  const Identity& identity() const { return *static_cast<const Identity*>(what_); }

  // In a summary: whether some occurrence is a def.
  bool in_def() const { return (bits_ & def_bit) != 0; }
  void mark_in_def(bool in_def) { bits_ |= in_def ? def_bit : 0; }

  // The same name in the second of two graphs, where it is another atom.
  Atom in_second() const {
    Atom other = *this;
    other.bits_ |= second_bit;
    return other;
  }
  bool is_in_second() const { return (bits_ & second_bit) != 0; }

  bool same_name(const Atom& other) const {
    if (((bits_ ^ other.bits_) & ~(def_bit | second_bit)) != 0 || what_ == other.what_) {
      return what_ == other.what_;
    }
    return is_identity() ? identity() == other.identity()
                         : same_type(variable(), other.variable()) &&
                               name_of(variable()) == name_of(other.variable());
  }

 private:
  static constexpr std::uint64_t identity_bit = 1, def_bit = 2, second_bit = 4;

  std::uint64_t bits_ = 0;
  const void* what_ = nullptr;
};

}  // namespace pleach::detail
