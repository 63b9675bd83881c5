// How deep scopes nest within a node. It falls strictly from each node that opens a scope to the
// next one below it, and does not depend on where the node stands, so it names a binder in a way
// that no renaming or embedding can change.
#pragma once

#include <pleach/structure/detail/scopes.hpp>

namespace pleach::detail {

inline std::uint32_t scope_height(const Node& root, bool variable_fields) {
  const int key = topic(Topic::height, variable_fields);
  const auto known = [&](const Node& node) {
    static constexpr std::uint32_t flat = 0;
    return node.has(trait::scopes) ? Notes{node}.find<std::uint32_t>(key) : &flat;
  };
  if (const std::uint32_t* const height = known(root)) {
    return *height;
  }
  Stack<const Node*> pending;
  Stack<Item> items;
  pending.push(&root);
  while (!pending.empty()) {
    const Node& node = *pending.back();
    const std::size_t waiting = pending.size();
    if (known(node) == nullptr) {
      items.clear();
      outline(node, variable_fields, items);
      std::uint32_t own = 0;
      std::uint32_t below = 0;
      for (const Item& item : items) {
        if (item.op == Op::open) {
          own = 1;
        } else if (item.is_seen_child()) {
          const std::uint32_t* const height = known(item.node());
          height != nullptr ? void(below = std::max(below, *height)) : pending.push(&item.node());
        }
      }
      if (pending.size() != waiting) {
        continue;
      }
      add_note(node, key, own + below);
    }
    pending.pop();
  }
  return *known(root);
}

// Opens and closes scopes, and gives each binding a tag: the height of its scope's node in the
// upper half, and its place among that node's bindings in the lower.
class Tags {
 public:
  Tags(Scopes& scopes, bool variable_fields) : scopes_{scopes}, variable_fields_{variable_fields} {}

  // `depth` is the number of bindings that were in force when `node` was entered.
  void open(const Node& node, std::size_t depth) {
    scopes_.open();
    bases_.push((std::uint64_t{scope_height(node, variable_fields_)} << 32U) - depth);
  }

  void close() {
    scopes_.close();
    bases_.pop();
  }

  void bind(Id symbol) { scopes_.bind(symbol, bases_.back() + scopes_.bindings().size()); }

  // 0 if the symbol is free.
  std::uint64_t of(Id symbol) const {
    const Scopes::Binding* const binding = scopes_.binding(symbol);
    return binding != nullptr ? binding->value : 0;
  }

 private:
  Scopes& scopes_;
  bool variable_fields_;
  Stack<std::uint64_t> bases_;
};

}  // namespace pleach::detail
