// A value whose type is known only at run time. Text, paths, structure and saving are each written
// once, as a plain loop over these, and so cost a program nothing more for each of its types.
#pragma once

#include <pleach/reflect/changes.hpp>
#include <pleach/reflect/detail/shape.hpp>
#include <pleach/reflect/enum.hpp>

#include <cstring>

namespace pleach::detail {

class Printer;
struct Form;

struct AnyValue {
  const Form* form;
  const void* address;

  template <class T>
  const T& as() const {
    return *static_cast<const T*>(address);
  }
  void print(Printer& out) const;
};

// Holds what had to be made to reach a part: a function's result, or a set's elements in order.
struct Keep {
  std::shared_ptr<const void> large;
  union {
    std::max_align_t small;  // Anything as plain as this needs no allocation.
  };

  Keep() {}  // NOLINT(*-equals-default,*-member-init): `small` is written before it is read
};

constexpr unsigned bit_of(Role role) { return 1U << static_cast<unsigned>(role); }

// The roles whose bindings may outlive their node, and all that bind.
inline constexpr unsigned escaping_roles = bit_of(Role::def) | bit_of(Role::declare);
inline constexpr unsigned binding_roles = bit_of(Role::bind) | escaping_roles;

// Beside those of the roles.
inline constexpr unsigned scope_bit = 1U << 8U, identity_bit = 1U << 9U;

// What a type is, as data. form_of.hpp makes one from a type.
struct Form {
  // One of the types that it is made of.
  struct Slot {
    const Form* form;
    const void* (*get)(const void* whole, std::size_t index, Keep&) = nullptr;
    // In place of that, the address of a pointer to member, which the C++ ABI makes an offset.
    const void* member = nullptr;
    // The rest is for a field, from its descriptor.
    std::string_view name = {};
    Role role = Role::ordinary;
    int opens = 0;  // scopes, with that of a bind outside any group
    int closes = 0;
    AnyValue (*view)(const void* field, Keep&) = nullptr;

    // The address of this part of a value.
    [[gnu::always_inline]] const void* in(const void* whole, Keep& keep,
                                          std::size_t index = 0) const {
      if (member == nullptr) [[unlikely]] {
        return get(whole, index, keep);
      }
      return static_cast<const char*>(whole) + offset();
    }
    [[gnu::always_inline]] std::ptrdiff_t offset() const {
      std::ptrdiff_t bytes = 0;
      std::memcpy(&bytes, member, sizeof bytes);
      return bytes;
    }
    AnyValue of(AnyValue whole, Keep& keep) const { return {form, in(whole.address, keep)}; }
  };

  Shape shape;
  const std::type_info* type;
  void (*print)(Printer&, AnyValue);
  std::size_t (*tag)(const void*) = nullptr;  // if it has one
  const Slot* slots = nullptr;
  std::size_t slot_count = 0;

  // The rest is filled in only for what nodes hold, since any type at all can be printed.
  std::size_t size = 0;  // in bytes, without a float's padding
  int digits = 0;        // of a float
  unsigned roles = 0;    // a bit for each that is listed anywhere in it
  bool is_signed = false;
  bool is_enum = false;
  bool is_trivial = false;    // to copy
  bool is_block = false;      // a sequence of bytes, floats or doubles
  bool is_chunked = false;    // Its elements do not lie side by side.
  bool is_divisible = false;  // It is chunked, and a walk may go by its chunks.
  bool is_chunk = false;
  bool is_identity = false;
  bool has_leaf_traits = false;
  bool holds_handle = false;
  // Its roles, handles and identities do not set it apart from its content.
  bool is_literal = false;

  // For what holds no handle.
  std::uint64_t (*hash)(std::uint64_t state, const void*) = nullptr;
  bool (*equal)(const void*, const void*) = nullptr;
  int (*compare)(const void*, const void*) = nullptr;

  // Each of these is null where it does not apply.
  std::string (*given_name)() = nullptr;  // by `PLEACH_NAME`
  std::pair<std::string, std::string_view> (*leaf_bytes)(const void*) = nullptr;
  const std::type_info* (*derived_type)(const void*) = nullptr;
  void (*append_key)(std::string& path, const void* key) = nullptr;  // if its keys are steps

  std::span<const Enumerator> enumerators = {};  // by `PLEACH_ENUM`
  std::span<const Change> changes = {};          // by `PLEACH_ADDED` and its like

  const ShapeRules& rules() const { return rules_of(shape); }
  bool holds(Role role) const { return (roles & bit_of(role)) != 0; }
  bool binds() const { return (roles & binding_roles) != 0; }
  bool opens_scope() const { return (roles & scope_bit) != 0; }
  const Slot* begin() const { return slots; }
  const Slot* end() const { return slots + slot_count; }
};

inline void AnyValue::print(Printer& out) const { form->print(out, *this); }

// The parts of a value, in visiting order. One may last only until the next is asked for.
class AnyParts {
 public:
  explicit AnyParts(AnyValue whole)
      : form_{whole.form},
        holds_{whole.form->rules().holds},
        address_{whole.address},
        tag_{whole.form->tag != nullptr ? whole.form->tag(whole.address) : 0} {}

  std::size_t tag() const { return tag_; }

  std::size_t size() const {
    const std::size_t slots = form_->slot_count;
    return holds_ == Holds::many ? tag_ : holds_ == Holds::one ? (tag_ < slots ? 1 : 0) : slots;
  }

  const Form::Slot& slot(std::size_t index) const {
    return form_->slots[holds_ == Holds::each ? index : holds_ == Holds::one ? tag_ : 0];
  }

  AnyValue operator[](std::size_t index) {
    const Form::Slot& at = slot(index);
    return {at.form, at.in(address_, keep_, index)};
  }

 private:
  // Side by side, the two pointers would be copied as one, which stalls the processor.
  const Form* form_;
  Holds holds_;
  const void* address_;
  std::size_t tag_;
  Keep keep_;
};

// The halves of a map's entry.
inline AnyValue key_in(AnyValue entry) { return AnyParts{entry}[0]; }
inline AnyValue value_in(AnyValue entry) { return AnyParts{entry}[1]; }

}  // namespace pleach::detail
