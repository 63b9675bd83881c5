// How scopes nest within a node. It does not depend on where the node stands, on names or on
// sharing, so graphs that are structurally equal agree on all of it.
#pragma once

#include <pleach/structure/detail/scopes.hpp>

namespace pleach::detail {

struct Nesting {
  // It falls strictly from each node that opens a scope to the next one below it, so it names a
  // binder in a way that no renaming or embedding can change.
  std::uint32_t height = 0;
  // Whether some scope has far more scopes within it than any one way down passes. Shared parts may
  // then be bound in exponentially many ways. If not, a walk meets only polynomially many.
  bool is_tangled = false;
  bool opens = false;        // whether any of its items opens a scope, until `finish`
  std::uint64_t scopes = 0;  // counted as in a tree, each declare being one
  std::uint64_t passed = 0;  // the most scopes, and children that have any, along one way down

  // Until `finish`, which a chunk never gets, it is that of some of a node's items.
  std::uint64_t own = 0;  // what they add to `passed`

  void add(const Nesting& more, std::uint64_t times = 1) {
    constexpr std::uint64_t most = std::uint64_t{1} << 62U;
    height = std::max(height, more.height);
    is_tangled = is_tangled || more.is_tangled;
    scopes = std::min(
        scopes + (times != 1 && more.scopes > most / times ? most : more.scopes * times), most);
    passed = std::max(passed, more.passed);
    own += more.own * times;
    opens = opens || more.opens;
  }

  // What is left to add is what the node counts for in its parent.
  void finish() {
    height += opens ? 1 : 0;
    passed += std::exchange(own, scopes != 0 ? 1 : 0);
    is_tangled = is_tangled || (opens && scopes > 64 * passed);
    opens = false;
  }
};

// That of a node, given `below(child)`. `items` is only for room.
template <class Below>
Nesting nesting_of(const Node& node, bool variable_fields, std::vector<Item>& items,
                   Below&& below) {
  Nesting all;
  if (const chunks::Branch* const branch = chunks::as_branch(node)) {
    for (const chunks::Entry& entry : branch->entries) {
      all.add(below(node_of(entry.chunk)), entry.repeat);
    }
    return all;
  }
  items.clear();
  outline(node, variable_fields, items, true);
  for (const Item& item : items) {
    if (item.op == Op::open || item.op == Op::declare) {
      all.add({.opens = item.op == Op::open, .scopes = 1, .own = 1});
    }
    if (item.is_seen_child() || item.op == Op::chunk) {
      all.add(below(item.node()));
    }
  }
  node.form().is_chunk ? void() : all.finish();
  return all;
}

template <class = void>
Nesting nesting(const Node& root, bool variable_fields) {
  const int key = topic(Topic::nesting, variable_fields);
  const auto known = [&](const Node& node) {
    static constexpr Nesting flat;
    return node.has(trait::scopes) ? Notes{node}.find<Nesting>(key) : &flat;
  };
  if (const Nesting* const noted = known(root)) {
    return *noted;
  }
  std::vector<const Node*> pending;
  std::vector<Item> items;
  pending.push_back(&root);
  while (!pending.empty()) {
    const Node& node = *pending.back();
    const std::size_t waiting = pending.size();
    if (known(node) == nullptr) {
      const Nesting found = nesting_of(node, variable_fields, items, [&](const Node& child) {
        const Nesting* const noted = known(child);
        return noted != nullptr ? *noted : (pending.push_back(&child), Nesting{});
      });
      if (pending.size() != waiting) {
        continue;
      }
      add_note(node, key, found);
    }
    pending.pop_back();
  }
  return *known(root);
}

}  // namespace pleach::detail
