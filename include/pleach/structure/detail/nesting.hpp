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
  std::uint64_t scopes = 0;  // counted as in a tree, each declare being one
  std::uint64_t passed = 0;  // the most scopes, and children that have any, along one way down
};

// That of a node with these items, given `below(child)`.
template <class Below>
Nesting nesting_of(std::span<const Item> items, Below&& below) {
  constexpr std::uint64_t most = std::uint64_t{1} << 62U;
  Nesting all;
  std::uint64_t opened = 0;
  std::uint64_t declared = 0;
  std::uint64_t branches = 0;
  for (const Item& item : items) {
    opened += item.op == Op::open ? 1 : 0;
    declared += item.op == Op::declare ? 1 : 0;
    const Nesting child = item.is_seen_child() ? below(item.node()) : Nesting{};
    branches += child.scopes != 0 ? 1 : 0;
    all = {std::max(all.height, child.height), all.is_tangled || child.is_tangled,
           std::min(all.scopes + child.scopes, most), std::max(all.passed, child.passed)};
  }
  all.height += opened != 0 ? 1 : 0;
  all.scopes = std::min(all.scopes + opened + declared, most);
  all.passed += opened + declared + branches;
  all.is_tangled = all.is_tangled || (opened != 0 && all.scopes > 64 * all.passed);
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
      items.clear();
      outline(node, variable_fields, items);
      const Nesting found = nesting_of(items, [&](const Node& child) {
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

// Opens and closes scopes, and gives each binding a tag: the height of its scope's node in the
// upper half, and its place among that node's bindings in the lower.
template <class = void>
class Tags {
 public:
  Tags(Scopes<>& scopes, bool variable_fields)
      : scopes_{scopes}, variable_fields_{variable_fields} {}

  // `depth` is the number of bindings that were in force when `node` was entered.
  void open(const Node& node, std::size_t depth) {
    scopes_.open();
    bases_.push_back((std::uint64_t{nesting(node, variable_fields_).height} << 32U) - depth);
  }

  void close() {
    scopes_.close();
    bases_.pop_back();
  }

  void bind(Id symbol, Op op) {
    scopes_.bind(symbol, bases_.back() + scopes_.bindings().size(), op);
  }

  // 0 if the symbol is free.
  std::uint64_t of(Id symbol) const {
    const Scopes<>::Binding* const binding = scopes_.binding(symbol);
    return binding != nullptr ? binding->value : 0;
  }

 private:
  Scopes<>& scopes_;
  bool variable_fields_;
  std::vector<std::uint64_t> bases_;
};

}  // namespace pleach::detail
