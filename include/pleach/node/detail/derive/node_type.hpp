// Generates a node type's table of functions from its descriptors, and interns values through it.
#pragma once

#include <pleach/node/detail/derive/edit.hpp>
#include <pleach/node/detail/derive/encoder.hpp>
#include <pleach/node/detail/derive/outline.hpp>
#include <pleach/node/detail/derive/pairing.hpp>
#include <pleach/node/detail/derive/places.hpp>
#include <pleach/node/detail/derive/schema.hpp>
#include <pleach/reflect/equal.hpp>
#include <pleach/reflect/hash.hpp>

namespace pleach::detail {

[[noreturn, gnu::noinline]] inline void throw_bad_child(const NodeType& type, const void* value,
                                                        const Store& store) {
  const auto places = Places::of(type, value);
  const auto bad = std::find_if(places.begin(), places.end(), [&](const Places::Place& place) {
    return place.node == nullptr || place.node->kind->store != &store;
  });
  throw Error{short_name(type.id().info()) + "." + bad->path +
              (bad->node == nullptr
                   ? " is null; give it a node, or make the field a std::optional"
                   : " is a node from another factory; make a node and its children in one")};
}

[[noreturn]] inline void throw_misfit(const Node& parent, std::size_t index, Node* child,
                                      const std::string& accepted) {
  throw Error{describe_child(parent.type(), parent.value(), index) + " takes " + accepted +
              ", not " + to_text(Access::share<Ref<>>(child)) + "; give it a node that fits"};
}

template <class T>
struct Operations {
  static const T& cast(const void* value) { return *static_cast<const T*>(value); }

  static void move(void* to, void* from) { new (to) T(std::move(*static_cast<T*>(from))); }
  static void destroy(void* value) noexcept { static_cast<T*>(value)->~T(); }
  static bool equal(const void* a, const void* b) { return detail::equal_values(cast(a), cast(b)); }
  static void print(const void* value, Printer& out) { detail::print(out, cast(value)); }
  static void explore(const void* value, Places& places) { places.explore(cast(value)); }

  static void children(const void* value, std::vector<Node*>& out, bool ignored_too) {
    const auto append = [&out](const auto& child) {
      child ? out.push_back(Access::node(child)) : void();
    };
    detail::for_each_handle(cast(value), ignored_too, append);
  }

  static std::uint64_t outline(const void* value, Stack<Item>& items) {
    return detail::outline_record<true>(cast(value), Op::use, hash_seed, items);
  }

  static bool pair(const void* a, const void* b, Pairing& pairing) {
    return pairing.record<true>(cast(a), cast(b), Op::use);
  }

  static std::string_view name(const void* value) { return detail::name_bytes(cast(value)); }

  static void encode(const void* value, Encoder& out, bool only_name) {
    out.node(cast(value), only_name);
  }

  static Node* rebuild(const Node& node, const Edit& edit) {
    if constexpr (std::is_copy_constructible_v<T>) {
      T value = cast(node.value());
      replace_children(node, value, edit.children);
      detail::apply_edit(value, edit);
      return intern(*node.kind->store, value);
    } else {
      throw_fixed(typeid(T));
    }
  }

  static void replace_children(const Node& node, T& value, Node* const* children) {
    std::size_t index = 0;
    const auto replace = [&]<class R>(R& slot) {
      Node* const child = children[index];
      if (child != nullptr && !HandleTraits<R>::accepts(*child)) {
        throw_misfit(node, index, child, HandleTraits<R>::accepted());
      }
      slot = Access::share<R>(child);
      ++index;
    };
    detail::for_each_handle(value, false, replace);
  }

  static Node* intern(Store& store, T& value) {
    Anchors anchors;
    std::uint64_t traits = own_traits<T>;
    const auto check = [&](const auto& handle) {
      Node* const child = Access::node(handle);
      if (child == nullptr || child->kind->store != &store) {
        throw_bad_child(table, &value, store);
      }
      anchors.add(child);
      traits |= child->hash & trait::all;
    };
    detail::for_each_handle(std::as_const(value), false, check);
    const std::uint64_t content = detail::hash_into(hash_seed, value) ^ type_id<T>().hash();
    return store.intern(table, &value, (content & ~trait::all) | traits, anchors);
  }

  static constexpr NodeType table{type_id<T>,
                                  sizeof(T),
                                  alignof(T),
                                  move,
                                  destroy,
                                  equal,
                                  print,
                                  children,
                                  explore,
                                  rebuild,
                                  outline,
                                  pair,
                                  name,
                                  encode,
                                  Schema::of<T>,
                                  naming_of<T>(),
                                  holds_role<T, Role::ignore>,
                                  holds_role<T, Role::bind> || holds_role<T, Role::def>,
                                  lists_def_among_children<T>()};
};

}  // namespace pleach::detail
