// The pass behind `rewrite_scoped`. A rule's result depends on its node and on what it finds in the
// scope, so each `find` is a lookup, whose state is all that the rule can learn from the binding.
#pragma once

#include <pleach/rewrite/detail/tallies.hpp>
#include <pleach/rewrite/scoped.hpp>
#include <pleach/structure/detail/rebuilder.hpp>

#include <deque>

namespace pleach::detail {

// A binding's value is its place in `bindings_`. A frame's mark is its last link.
class ScopedPass : public Rebuilder<Depends::on_answers>::Pass {
 public:
  explicit ScopedPass(ScopedRule rule) : rule_{rule} {}

  Ref<> operator()(const Node& root) {
    return walk(root, *this,
                "this rule finds the graph's shared parts bound in too many ways; rewrite its "
                "pieces one by one, or use rewrite for a rule that needs no scope");
  }

  static bool skips(const Node&) { return false; }

  const Ref<>* recall(const Node& node) {
    return walk.visits.reuse_or_begin(node, [&](const Lookup& lookup) -> std::uint64_t {
      const Scopes<>::Binding* const binding = walk.scopes.binding(lookup.symbol);
      return binding != nullptr ? state_of(bindings_[binding->value].link_) : 0;
    });
  }

  Ref<> finish(const Node& node, Ref<> rebuilt, std::size_t depth) {
    return node.is_variable() ? std::move(rebuilt) : apply(node, std::move(rebuilt), depth);
  }

  Ref<> name(const Item& item, Ref<> rebuilt) {
    Scopes<>& scopes = walk.scopes;
    if (item.op == Op::use) {
      return apply(item.node(), std::move(rebuilt), scopes.bindings().size());
    }
    const Id symbol = scopes.symbol(Atom{item.node()});
    const auto bind = [&] {
      scopes.bind(symbol, bindings_.size(), item.op);
      bindings_.push_back({handle_of(*walk.frame().node), *this, link_results()});
    };
    if (scopes.always_binds(item.op)) {
      bind();
    } else if (item.op == Op::def) {
      walk.visits.look_up({symbol}, [&] { scopes.would_bind(symbol) ? bind() : void(); });
    }
    return rebuilt;
  }

  // It looks past the bindings that a statement has itself just made, which lie above `depth`.
  const Binding* find(const Node& variable, std::size_t depth) {
    Scopes<>& scopes = walk.scopes;
    const Id symbol = symbol_of(variable);
    const Id innermost = scopes[symbol].binding;
    Id place = innermost;
    while (place > depth) {
      place = scopes.bindings()[place - 1].shadowed;
    }
    scopes[symbol].binding = place;
    walk.visits.look_up({symbol});
    scopes[symbol].binding = innermost;
    return place != 0 ? &bindings_[scopes.bindings()[place - 1].value] : nullptr;
  }

  std::size_t uses(const Node& variable, const Node& binder, std::size_t depth) {
    const auto is_bound_around = [&] { return find(variable, depth) != nullptr; };
    if (const auto count =
            tallies_.uses(symbol_of(variable), binder, walk.scopes.is_open(), is_bound_around)) {
      return *count;
    }
    throw Error{"cannot count the uses of " + to_text(handle_of(variable)) + " at " +
                to_text(handle_of(binder)) +
                ", which does not hold the whole scope of a binding of it; ask at the node that "
                "does, such as the block around a statement"};
  }

  Node* const* earlier(const Binding& binding, std::size_t count, std::string_view field) {
    Id link = binding.link_;
    if (links_[link].count < count) {
      throw Error{short_name(*node_of(binding.binder()).form().type) + "." + std::string{field} +
                  " is not listed before the variable, so it has not been rewritten yet; read it "
                  "from binder()"};
    }
    earlier_.resize(links_[link].count);
    for (; links_[link].count != 0; link = links_[link].previous) {
      earlier_[links_[link].count - 1] = Access::node(links_[link].node);
    }
    return earlier_.data();
  }

 private:
  // A binder, and then the result for each child before a variable, as a list that runs backwards.
  struct Link {
    Ref<> node;
    Id previous = 0;
    Id count = 0;  // of the results, up to this one
    Id state = 0;  // the same for equal lists, once it is needed
  };

  Ref<> apply(const Node& node, Ref<> rebuilt, std::size_t depth) {
    const Node& given = result_or(rebuilt, node);
    if (!rule_.takes(given)) {
      return rebuilt;
    }
    Ref<> result = rule_.apply(rule_.rule, given, {*this, given, depth});
    if (Access::node(result) == &given) {
      return rebuilt;
    }
    checked_result(handle_of(given), result);
    return result;
  }

  // A symbol points into its variable, which the rule may have made just to ask.
  Id symbol_of(const Node& variable) {
    const std::size_t known = walk.scopes.symbol_count();
    const Id symbol = walk.scopes.symbol(Atom{variable});
    if (symbol > known) {
      asked_.push_back(handle_of(variable));
    }
    return symbol;
  }

  Id link_results() {
    auto& frame = walk.frame();
    const auto add = [&](const Node& node, std::size_t count) {
      links_.push_back({handle_of(node), frame.mark, static_cast<Id>(count)});
      frame.mark = static_cast<Id>(links_.size() - 1);
    };
    if (frame.mark == 0) {
      add(*frame.node, 0);
    }
    for (std::size_t i = links_[frame.mark].count; i != walk.results().size(); ++i) {
      add(*walk.results()[i], i + 1);
    }
    return frame.mark;
  }

  Id state_of(Id last) {
    std::vector<Id> pending;
    for (Id link = last; link != 0 && links_[link].state == 0; link = links_[link].previous) {
      pending.push_back(link);
    }
    for (; !pending.empty(); pending.pop_back()) {
      Link& link = links_[pending.back()];
      const auto key = std::uint64_t{links_[link.previous].state} << 32U | node_of(link.node).id;
      link.state = states_.try_emplace(key, states_.size() + 1).first->second;
    }
    return links_[last].state;
  }

  ScopedRule rule_;
  std::deque<Binding> bindings_;
  std::vector<Link> links_{1};
  std::unordered_map<std::uint64_t, Id> states_;
  std::vector<Node*> earlier_;
  std::vector<Ref<>> asked_;
  Tallies tallies_{walk.scopes};
};

}  // namespace pleach::detail
