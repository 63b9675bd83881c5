// Generates a node type's `NodeType` from its descriptors, and interns values through it.
#pragma once

#include <pleach/node/detail/derive/edit.hpp>
#include <pleach/node/detail/derive/node_form.hpp>

namespace pleach::detail {

struct ListChild {
  std::vector<Node*>& out;

  void operator()(const untyped::AnyHandle& handle) const {
    Node* const child = Access::node(handle);
    child != nullptr ? out.push_back(child) : void();
  }
  template <Chunked All>
  void operator()(const All& all) const {
    (*this)(All::root_of(all));
  }
};

// What the store must know of a new value's children.
struct CheckChild {
  AnyValue parent;
  const Store& store;
  std::uint64_t traits;
  Anchors anchors{};

  void operator()(const untyped::AnyHandle& handle) {
    Node* const child = Access::node(handle);
    if (child == nullptr || child->kind->store != &store) [[unlikely]] {
      throw_bad_child(parent, store);
    }
    anchors.add(child);
    traits |= child->hash & trait::all;
  }
  template <Chunked All>
  void operator()(const All& all) {
    if (Access::node(All::root_of(all))->kind->store != &store) {
      throw Error{
          "a " + short_name(*parent.form->type) +
          " holds a Seq or Map from another factory; make a node and its collections in one"};
    }
    (*this)(All::root_of(all));
  }
};

template <class T>
std::string_view name_bytes(const void* variable) {
  const auto& name = detail::part_at<name_field_of<T>>(*static_cast<const T*>(variable));
  if constexpr (std::is_same_v<decltype(name), const std::string&>) {
    return name;
  } else {
    return {reinterpret_cast<const char*>(&name), sizeof name};
  }
}

template <class T>
constexpr auto name_function() {
  if constexpr (name_field_of<T> >= 0) {
    return name_bytes<T>;
  } else {
    return nullptr;
  }
}

template <class T>
struct Operations {
  static void move(void* to, void* from) { new (to) T(std::move(*static_cast<T*>(from))); }
  static void destroy(void* value) noexcept { static_cast<T*>(value)->~T(); }

  static void children(const void* value, std::vector<Node*>& out, bool ignored_too) {
    const ListChild list{out};
    detail::for_each_handle(*static_cast<const T*>(value), ignored_too, list);
  }

  static constexpr auto held() {
    if constexpr (holds_collection<T>) {
      return +[](const void* value, std::vector<Node*>& out, bool ignored_too) {
        const ListChild list{out};
        detail::for_each_held(*static_cast<const T*>(value), ignored_too, list);
      };
    } else {
      return children;
    }
  }

  static constexpr const chunks::LeafOperations* leaf_operations() {
    if constexpr (requires {
                    typename T::IsPleachChunk;
                    T::operations;
                  }) {
      return &T::operations;
    } else {
      return nullptr;
    }
  }

  static Node* intern(Store& store, void* address) {
    const T& value = *static_cast<const T*>(address);
    CheckChild check{{table.form, address}, store, own_traits<T>};
    if constexpr (holds_collection<T>) {
      const auto adopt = [&]<class Held>(const Held& each) {
        if constexpr (Chunked<Held>) {
          Held::give_factory(each, *store.factory());
        }
      };
      detail::for_each_held(value, true, adopt);
      detail::for_each_held(value, false, check);
    } else {
      detail::for_each_handle(value, false, check);
    }
    const std::uint64_t content = detail::hash_into(hash_seed, value) ^ type_id<T>().hash();
    return store.intern(table, address, (content & ~trait::all) | check.traits, check.anchors);
  }

  static Node* rebuild(const Node& node, const Edit& edit) {
    if constexpr (std::is_copy_constructible_v<T>) {
      T copy = *static_cast<const T*>(node.value());
      detail::apply_edit(node, copy, edit);
      return intern(*node.kind->store, std::addressof(copy));
    } else {
      throw_fixed(typeid(T));
    }
  }

  static constexpr NodeType table{.id = type_id<T>,
                                  .form = &FormOf<T, ForNodes>::form,
                                  .name = name_function<T>(),
                                  .alignment = alignof(T),
                                  .move = move,
                                  .destroy = destroy,
                                  .equal = Erased<T>::equal,
                                  .children = children,
                                  .held = held(),
                                  .intern = intern,
                                  .rebuild = rebuild,
                                  .leaf_operations = leaf_operations()};
};

}  // namespace pleach::detail
