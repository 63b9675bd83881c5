// A node as the algorithms see it: a header, followed by the user's struct, which they reach only
// through its `NodeType`.
#pragma once

#include <pleach/detail/id.hpp>
#include <pleach/detail/type_name.hpp>
#include <pleach/reflect/detail/form.hpp>

#include <atomic>
#include <cstddef>

namespace pleach::detail {

class Store;
struct Edit;
struct Node;
namespace chunks {
struct LeafOperations;
}

// What a node's type, or that of any node below it, may hold. They are the top bits of its hash.
namespace trait {
inline constexpr std::uint64_t variables = std::uint64_t{1} << 63U;
inline constexpr std::uint64_t identities = variables >> 1U;
inline constexpr std::uint64_t scopes = variables >> 2U;
// Something that makes structural equality differ from equality of content.
inline constexpr std::uint64_t inexact = variables >> 3U;
inline constexpr std::uint64_t all = variables | identities | scopes | inexact;
}  // namespace trait

// One for each C++ type (and shared library), generated from its field descriptors. The functions
// are those that making a node needs to be quick. All else reads the form.
struct NodeType {
  const TypeId& (*id)();
  const Form* form;
  // The bytes of its name, if the node is a variable; else null.
  std::string_view (*name)(const void* value);
  std::size_t alignment;
  void (*move)(void* to, void* from);
  void (*destroy)(void* value) noexcept;
  bool (*equal)(const void* a, const void* b);
  // Appends the children, and if asked the nodes in ignored fields too.
  void (*children)(const void* value, std::vector<Node*>&, bool ignored_too);
  // The same as the store sees it, with the root of a collection in place of its elements.
  void (*held)(const void* value, std::vector<Node*>&, bool ignored_too);
  // The node that holds this value, which it may move from; and the node like this one but for the
  // edit. Each is counted once for the caller.
  Node* (*intern)(Store&, void* value);
  Node* (*rebuild)(const Node&, const Edit&);
  const chunks::LeafOperations* leaf_operations;  // null but for a leaf of a collection

  bool holds_collection() const { return held != children; }
};

// One for each node type in each factory.
struct Kind {
  TypeId id;
  const NodeType* type;
  const Form* form;  // its type's, a step nearer
  Store* store;
  std::size_t offset;  // of the value from its header
  std::uint64_t name_hash;
  std::string name;
  Id spare = 0;  // free slots that no thread has taken
};

struct Node {
  const Kind* kind = nullptr;  // null while the slot is free
  std::uint64_t hash = 0;      // of type and content; no address or id goes into it
  std::atomic<std::uint32_t> count = 0;
  Id id = 0;                    // dense within the factory, and reused after a collection
  std::atomic<Id> parents = 0;  // the first node of the chain filed on this one
  Id next = 0;                  // in that chain, or in a list of free or dying nodes

  void* value() { return reinterpret_cast<std::byte*>(this) + kind->offset; }
  const void* value() const { return reinterpret_cast<const std::byte*>(this) + kind->offset; }
  bool has(std::uint64_t traits) const { return (hash & traits) != 0; }
  bool is_variable() const { return type().name != nullptr; }
  const NodeType& type() const { return *kind->type; }
  const Form& form() const { return *kind->form; }
  AnyValue fields() const { return {kind->form, value()}; }
  void append_children(std::vector<Node*>& out) const { type().children(value(), out, false); }
};

constexpr std::size_t round_up(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

template <class T>
const T& value_of(const Node& node) {
  const std::byte* const header = reinterpret_cast<const std::byte*>(&node);
  return *__builtin_launder(
      reinterpret_cast<const T*>(header + round_up(sizeof(Node), alignof(T))));
}

}  // namespace pleach::detail
