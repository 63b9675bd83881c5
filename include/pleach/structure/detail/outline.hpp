// A node as the operations on structure see it: a hash of all that they compare literally, and a
// flat list of the rest. Ignored fields and a variable's own name are in neither.
#pragma once

#include <pleach/node/identity.hpp>
#include <pleach/node/ref.hpp>

namespace pleach::detail {

enum class Op : std::uintptr_t {
  use,       // a child
  bind,      // a child that is a variable, in a `bind` field
  def,       // the same, in a `def` field
  hidden,    // a child in a `compare_as` field, which structure does not see
  identity,  // an `Identity`
  open,      // a scope starts
  close,     // the innermost scope ends
  bulk,      // a literal that is slow to hash
};

struct Item {
  Op op;
  const void* what = nullptr;

  bool is_seen_child() const { return op <= Op::def; }
  const Node& node() const { return *static_cast<const Node*>(what); }
  const Identity& identity() const { return *static_cast<const Identity*>(what); }
};

constexpr Op op_under(Role role, Op outer) {
  return role == Role::bind ? Op::bind : role == Role::def ? Op::def : outer;
}

// Calls `visit(index, slot)` on the first `count` of `parts` while it returns true, and `mark`
// where scopes open and close. A bind inside a group needs no scope of its own, as the group's ends
// at the same place.
template <class Mark, class Visit>
bool for_each_entry(const AnyParts& parts, std::size_t count, Mark&& mark, Visit&& visit) {
  int depth = 0;
  bool bound = false;
  for (std::size_t index = 0; index != count; ++index) {
    const Form::Slot& slot = parts.slot(index);
    for (int i = 0; i != slot.opens; ++i, ++depth) {
      mark(Op::open);
    }
    if (slot.role == Role::bind && depth == 0 && !std::exchange(bound, true)) {
      mark(Op::open);
    }
    if (!visit(index, slot)) {
      return false;
    }
    for (int i = 0; i != slot.closes; ++i, --depth) {
      mark(Op::close);
    }
  }
  if (bound) {
    mark(Op::close);
  }
  return true;
}

// A class that Pleach does not look into may hold any amount, unless it is small and owns nothing.
inline bool is_bulky(AnyValue value) {
  const Form& form = *value.form;
  if (form.is_trivial || form.shape == Shape::leaf) {
    return form.size > 256 || !form.is_trivial;
  }
  if (form.shape == Shape::string) {
    return value.as<std::string>().size() > 256;
  }
  AnyParts parts{value};
  const bool is_keyed = form.shape == Shape::set || form.shape == Shape::map;
  bool bulky = parts.tag() > (is_keyed ? 0 : 32);
  for (std::size_t i = 0; !bulky && i != parts.size(); ++i) {
    bulky = is_bulky(parts[i]);
  }
  return bulky;
}

class Outliner {
 public:
  explicit Outliner(std::vector<Item>& items) : items_{items} {}

  // Appends the node's items, and returns the hash of its literal fields.
  std::uint64_t operator()(const Node& node) && {
    add_parts(node.fields(), Op::use, Role::variable);
    return hash_;
  }

 private:
  void add_parts(AnyValue whole, Op op, Role also_skipped = Role::ignore) {
    AnyParts parts{whole};
    if (whole.form->tag != nullptr) {
      hash_ = mix(hash_, parts.tag());
    }
    const auto mark = [&](Op scope) { items_.push_back({scope}); };
    for_each_entry(parts, parts.size(), mark, [&](std::size_t index, const Form::Slot& slot) {
      if (slot.view != nullptr) {
        add_view(slot, parts[index]);
      } else if (whole.form->shape == Shape::map) {
        add_literal(key_in(parts[index]));
        add(value_in(parts[index]), op);
      } else if (slot.role != Role::ignore && slot.role != also_skipped) {
        add(parts[index], op_under(slot.role, op));
      }
      return true;
    });
  }

  void add(AnyValue value, Op op) {
    if (value.form->shape == Shape::handle) {
      items_.push_back({op, node_in(value)});
    } else if (value.form->is_literal) {
      is_bulky(value) ? items_.push_back({Op::bulk}) : void();
      add_literal(value);
    } else if (value.form->is_identity) {
      items_.push_back({Op::identity, value.address});
    } else {
      add_parts(value, op);
    }
  }

  void add_literal(AnyValue value) { hash_ = value.form->hash(hash_, value.address); }

  void add_view(const Form::Slot& slot, AnyValue field) {
    Keep keep;
    add_literal(slot.view(field.address, keep));
    hide_children(field);
  }

  void hide_children(AnyValue value) {
    if (value.form->shape == Shape::handle) {
      items_.push_back({Op::hidden, node_in(value)});
    } else if (value.form->holds_handle) {
      AnyParts parts{value};
      for (std::size_t i = 0; i != parts.size(); ++i) {
        parts.slot(i).role != Role::ignore ? hide_children(parts[i]) : void();
      }
    }
  }

  std::vector<Item>& items_;
  std::uint64_t hash_ = hash_seed;
};

}  // namespace pleach::detail
