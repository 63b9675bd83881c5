// A node as the operations on structure see it: a hash of all that they compare literally, and a
// flat list of the rest. Ignored fields and a variable's own name are in neither.
#pragma once

#include <pleach/node/detail/derive/handles.hpp>
#include <pleach/node/detail/derive/traits.hpp>
#include <pleach/reflect/hash.hpp>

#include <functional>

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

// Calls `visit` on each descriptor of `T` while it returns true, and `mark` where scopes open and
// close. A bind inside a group needs no scope of its own, as the group's ends at the same place.
template <class T, class Mark, class Visit>
bool for_each_entry(Mark&& mark, Visit&& visit) {
  int depth = 0;
  bool bound = false;
  [[maybe_unused]] const auto step = [&](const auto& field) {
    for (int i = 0; i != field.opens; ++i, ++depth) {
      mark(Op::open);
    }
    if (field.role == Role::bind && depth == 0 && !std::exchange(bound, true)) {
      mark(Op::open);
    }
    const bool go_on = visit(field);
    for (int i = 0; go_on && i != field.closes; ++i, --depth) {
      mark(Op::close);
    }
    return go_on;
  };
  if constexpr (!opens_scope<T>()) {
    return Fields<T>::all_of(visit);
  } else if (!Fields<T>::all_of(step)) {
    return false;
  }
  if (bound) {
    mark(Op::close);
  }
  return true;
}

// A class that Pleach does not look into may hold any amount, unless it is small and owns nothing.
template <class T>
bool is_bulky(const T& value) {
  constexpr Shape shape = shape_of<T>;
  if constexpr (std::is_trivially_copyable_v<T> || shape == Shape::leaf) {
    return sizeof(T) > 256 || !std::is_trivially_copyable_v<T>;
  } else if constexpr (shape == Shape::string) {
    return value.size() > 256;
  } else if constexpr (shape == Shape::set || shape == Shape::map) {
    return !value.empty();
  } else if constexpr (shape == Shape::sequence) {
    return value.size() > 32 ||
           std::any_of(value.begin(), value.end(), is_bulky<typename T::value_type>);
  } else {
    bool bulky = false;
    detail::for_each_part(value,
                          [&](const auto& part, Role) { bulky = bulky || detail::is_bulky(part); });
    return bulky;
  }
}

template <class T>
std::uint64_t outline_value(const T& value, Op op, std::uint64_t state, Stack<Item>& items);

template <bool IsNode, class T>
std::uint64_t outline_record(const T& value, Op op, std::uint64_t state, Stack<Item>& items) {
  for_each_entry<T>(
      [&](Op mark) { items.push({mark}); },
      [&]<class F>(const F& field) {
        if constexpr (F::role == Role::compare_as) {
          state = detail::hash_into(state, std::invoke(field.view, field.of(value)));
          const auto hide = [&](const auto& child) {
            items.push({Op::hidden, Access::node(child)});
          };
          const auto& part = field.of(value);
          detail::for_each_handle(part, false, hide);
        } else if constexpr (F::role != Role::ignore && !(IsNode && F::role == Role::variable)) {
          state = detail::outline_value(field.of(value), op_under(F::role, op), state, items);
        }
        return true;
      });
  return state;
}

template <class T>
std::uint64_t outline_value(const T& value, Op op, std::uint64_t state, Stack<Item>& items) {
  constexpr Shape shape = shape_of<T>;
  if constexpr (is_literal<T>) {
    if (detail::is_bulky(value)) {
      items.push({Op::bulk});
    }
    return detail::hash_into(state, value);
  } else if constexpr (shape == Shape::handle) {
    items.push({op, Access::node(value)});
    return state;
  } else if constexpr (std::is_same_v<T, Identity>) {
    items.push({Op::identity, &value});
    return state;
  } else if constexpr (shape == Shape::record) {
    return detail::outline_record<false>(value, op, state, items);
  } else if constexpr (shape == Shape::map) {
    state = mix(state, value.size());
    detail::for_each_in_order(value, [&](const auto& entry) {
      state = detail::outline_value(entry.second, op, detail::hash_into(state, entry.first), items);
    });
    return state;
  } else {
    if constexpr (shape == Shape::optional) {
      state = mix(state, value ? 1 : 0);
    } else if constexpr (shape == Shape::variant) {
      state = mix(state, value.index());
    } else if constexpr (shape == Shape::sequence) {
      state = mix(state, value.size());
    }
    detail::for_each_part(value, [&](const auto& part, Role) {
      state = detail::outline_value(part, op, state, items);
    });
    return state;
  }
}

}  // namespace pleach::detail
