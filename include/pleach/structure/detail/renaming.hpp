// New names for bound variables.
#pragma once

#include <pleach/structure/detail/fresh_names.hpp>
#include <pleach/structure/detail/rebuilder.hpp>
#include <pleach/structure/detail/tags.hpp>

namespace pleach::detail {

inline constexpr const char* too_many_renamings =
    "this would rename the graph's shared parts in too many ways; rename its pieces one by one, "
    "or compare with structural_equal, which needs no new names";

// A binding's value is how many variables it hides, and those that hide equally many share a name.
// So a shared part is rebuilt only where that number differs.
template <class = void>
class Unshadowing : public Rebuilder<Depends::on_way>::Pass {
 public:
  Ref<> operator()(const Ref<>& root, const std::vector<Ref<>>& free) {
    root_ = root;
    for (const Ref<>& variable : free) {
      walk.scopes[walk.scopes.symbol(Atom{node_of(variable)})].mark = 1;
    }
    return walk(node_of(root), *this, too_many_renamings);
  }

  const Ref<>* recall(const Node& node) {
    return walk.visits.reuse_or_begin(node, [&](const Lookup& lookup) {
      const Scopes<>::Binding* const binding = walk.scopes.binding(lookup.symbol);
      return binding != nullptr ? binding->value + 1 : 0;
    });
  }

  Ref<> name(const Item& item, Ref<> result) {
    Scopes<>& scopes = walk.scopes;
    const Id symbol = scopes.symbol(Atom{item.node()});
    walk.visits.look_up({symbol}, [&] {
      if (scopes.always_binds(item.op) || (item.op == Op::def && scopes.would_bind(symbol))) {
        const Scopes<>::Binding* const hidden = scopes.binding(symbol);
        scopes.bind(symbol, hidden != nullptr ? hidden->value + 1 : scopes[symbol].mark, item.op);
      }
    });
    const Scopes<>::Binding* const binding = scopes.binding(symbol);
    if (binding == nullptr || binding->value == 0) {
      return result;
    }
    if (names_.empty()) {
      fresh_.avoid_all_in(root_);
    }
    const auto [name, is_new] = names_.try_emplace(binding->value << 32U | symbol);
    if (is_new) {
      name->second = fresh_.after(item.node());
    }
    return with_name(result_or(result, item.node()), name->second);
  }

 private:
  Ref<> root_;
  FreshNames<> fresh_;
  std::unordered_map<std::uint64_t, std::string> names_;
};

// Names each binding after its tag, which tells it from all others in force and depends on nothing
// around its scope. Each type of variable takes its names in the order that its tags are first met.
template <class = void>
class CanonicalNaming : public Rebuilder<Depends::on_place>::Pass {
 public:
  Ref<> operator()(const Ref<>& root, const std::vector<Ref<>>& free) {
    for (const Ref<>& variable : free) {
      fresh_.avoid(node_of(variable));
    }
    return walk(node_of(root), *this, too_many_renamings);
  }

  const Ref<>* recall(const Node& node) {
    return walk.visits.reuse_or_begin(
        node, [&](const Lookup& lookup) { return tags_.of(lookup.symbol); });
  }

  void open() { tags_.open(*walk.frame().node, walk.frame().depth); }
  void close() { tags_.close(); }

  Ref<> name(const Item& item, Ref<> result) {
    const Id symbol = walk.scopes.symbol(Atom{item.node()});
    const auto bind = [&] { tags_.bind(symbol, item.op); };
    if (walk.scopes.always_binds(item.op)) {
      bind();
    } else if (item.op == Op::def && walk.scopes.would_bind(symbol)) {
      walk.visits.look_up({symbol}, bind);
    } else {
      walk.visits.look_up({symbol});
    }
    if (tags_.of(symbol) == 0) {
      return result;
    }
    const auto [name, is_new] = names_[item.node().kind].try_emplace(tags_.of(symbol));
    if (is_new) {
      name->second = fresh_.anonymous(item.node());
    }
    return with_name(result_or(result, item.node()), name->second);
  }

 private:
  Tags<> tags_{walk.scopes, true};
  FreshNames<> fresh_;
  std::unordered_map<const Kind*, std::unordered_map<std::uint64_t, std::string>> names_;
};

}  // namespace pleach::detail
