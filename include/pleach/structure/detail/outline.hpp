// A node as the operations on structure see it: a hash of all that they compare literally, and a
// flat list of the rest. Ignored fields and a variable's own name are in neither.
#pragma once

#include <pleach/detail/push.hpp>
#include <pleach/node/detail/chunk.hpp>
#include <pleach/node/identity.hpp>
#include <pleach/node/ref.hpp>

namespace pleach::detail {

enum class Op : std::uintptr_t {
  use,       // a child
  bind,      // a child that is a variable, in a `bind` field
  def,       // the same, in a `def` field
  declare,   // the same, in a `declare` field
  hidden,    // a child in a `compare_as` field, which structure does not see
  chunk,     // the root of a large collection, in place of its items, if that is asked for
  identity,  // an `Identity`
  open,      // a scope starts
  close,     // the innermost scope ends
  bulk,      // a literal that is slow to hash
};

struct Item {
  Op op;
  const void* what = nullptr;

  bool is_seen_child() const { return op <= Op::declare; }
  bool has_node() const { return op <= Op::chunk; }
  bool is_binder() const { return op != Op::use && is_seen_child(); }
  const Node& node() const { return *static_cast<const Node*>(what); }
  const Identity& identity() const { return *static_cast<const Identity*>(what); }
};

constexpr Op op_under(Role role, Op outer) {
  return role == Role::bind      ? Op::bind
         : role == Role::def     ? Op::def
         : role == Role::declare ? Op::declare
                                 : outer;
}

// Lists the scopes that open before a field, or close after it.
template <class Items>
[[gnu::always_inline]] inline void mark(Items& items, Op scope, int count) {
  for (; count != 0; --count) {
    detail::push(items, {scope});
  }
}

inline const Form::Slot& name_slot(const Node& variable) {
  const Form::Slot* field = variable.form().slots;
  while (field->role != Role::variable) {
    ++field;
  }
  return *field;
}

// Half of what a walk meets is a variable with no other field.
inline bool is_bare_name(const Node& node) {
  return node.is_variable() && node.form().slot_count == 1 && node.form().slots->opens == 0;
}

// The commonest container by far. Its handles lie side by side.
inline bool lists_handles(const Form& form) {
  return form.shape == Shape::sequence && form.slots->form->shape == Shape::handle &&
         !form.is_chunked;
}
inline Node* node_at(AnyValue first, std::size_t index) {
  return node_in({first.form, &first.as<char>() + index * sizeof(Ref<>)});
}

class Outliner {
 public:
  explicit Outliner(std::vector<Item>& items, bool by_chunks = false)
      : items_{items}, by_chunks_{by_chunks} {}

  // Appends the node's items, and returns the hash of its literal fields.
  std::uint64_t operator()(const Node& node) && {
    if (!is_bare_name(node)) {
      add_fields(node.form(), node.value(), Op::use, Role::variable);
    }
    return hash_;
  }

  // The same for an element of a collection.
  std::uint64_t operator()(AnyValue element) && {
    add(*element.form, element.address, Op::use);
    return hash_;
  }

 private:
  // The inner loops take a form and an address apart: g++ would pass the pair through memory.
  void add_fields(const Form& record, const void* address, Op op, Role also_skipped) {
    Keep keep;
    for (const Form::Slot& field : record) {
      mark(items_, Op::open, field.opens);
      if (field.view != nullptr) {
        add_view(field, field.in(address, keep));
      } else if (field.role != Role::ignore && field.role != also_skipped) {
        add(*field.form, field.in(address, keep), op_under(field.role, op));
      }
      mark(items_, Op::close, field.closes);
    }
  }

  [[gnu::always_inline]] void add(const Form& form, const void* address, Op op) {
    if (form.shape == Shape::handle) {
      push(items_, {op, node_in({&form, address})});
    } else if (form.is_literal) {
      is_bulky(form, address) ? push(items_, {Op::bulk}) : void();
      hash_ = form.hash(hash_, address);
    } else {
      add_parts(form, address, op);
    }
  }

  [[gnu::noinline]] void add_parts(const Form& form, const void* address, Op op) {
    if (form.is_identity) {
      return push(items_, {Op::identity, address});
    }
    if (form.shape == Shape::record) {
      return add_fields(form, address, op, Role::ignore);
    }
    AnyParts parts{{&form, address}};
    if (form.tag != nullptr) {
      hash_ = mix(hash_, parts.tag());
    }
    if (form.is_divisible && by_chunks_ && op == Op::use && parts.tag() > chunks::most_to_list) {
      return push(items_, {Op::chunk, chunks::root_in({&form, address})});
    }
    if (lists_handles(form) && parts.tag() != 0) {
      const AnyValue first = parts[0];
      for (std::size_t i = 0; i != parts.tag(); ++i) {
        push(items_, {op, node_at(first, i)});
      }
      return;
    }
    for (std::size_t i = 0; i != parts.size(); ++i) {
      AnyValue part = parts[i];
      if (form.shape == Shape::map) {
        add_literal(key_in(part));
        part = value_in(part);
      }
      add(*part.form, part.address, op);
    }
  }

  void add_literal(AnyValue value) { hash_ = value.form->hash(hash_, value.address); }

  [[gnu::noinline]] void add_view(const Form::Slot& field, const void* address) {
    Keep keep;
    add_literal(field.view(address, keep));
    field.form->holds_handle ? hide_children({field.form, address}) : void();
  }

  void hide_children(AnyValue value) {
    if (value.form->shape == Shape::handle) {
      push(items_, {Op::hidden, node_in(value)});
    } else if (value.form->holds_handle) {
      AnyParts parts{value};
      for (std::size_t i = 0; i != parts.size(); ++i) {
        parts.slot(i).role != Role::ignore ? hide_children(parts[i]) : void();
      }
    }
  }

  // A class that Pleach does not look into may hold any amount, unless it is small and owns
  // nothing.
  static bool is_bulky(const Form& form, const void* address) {
    if (form.shape == Shape::string) {
      return static_cast<const std::string*>(address)->size() > 256;
    }
    return form.is_trivial ? form.size > 256
                           : form.shape == Shape::leaf || holds_bulk(form, address);
  }

  [[gnu::noinline]] static bool holds_bulk(const Form& form, const void* address) {
    AnyParts parts{{&form, address}};
    bool bulky = parts.tag() > (form.shape == Shape::set || form.shape == Shape::map ? 0 : 32);
    for (std::size_t i = 0; !bulky && i != parts.size(); ++i) {
      bulky = is_bulky(*parts.slot(i).form, parts[i].address);
    }
    return bulky;
  }

  std::vector<Item>& items_;
  bool by_chunks_;
  std::uint64_t hash_ = hash_seed;
};

// Appends a node's outline, and returns the hash of its type and literal fields.
inline std::uint64_t outline(const Node& node, bool variable_fields, std::vector<Item>& items,
                             bool by_chunks = false) {
  const bool is_empty = !variable_fields && node.is_variable();
  return node.kind->name_hash ^ (is_empty ? 0 : Outliner(items, by_chunks)(node));
}

}  // namespace pleach::detail
