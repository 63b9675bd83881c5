// Capture-avoiding substitution. Only the targets and the variables that their values mention have
// a stake in it, and nodes without those are passed over. If the graph binds none of them, scopes
// do not matter, and each node is rebuilt once.
#pragma once

#include <pleach/node/detail/transform.hpp>
#include <pleach/structure/detail/fresh_names.hpp>
#include <pleach/structure/detail/hasher.hpp>
#include <pleach/structure/detail/landings.hpp>
#include <pleach/structure/detail/rebuilder.hpp>

namespace pleach::detail {

// A binding's value is 1 if its variable is renamed. A symbol's mark numbers its stake, from 1.
template <class = void>
class Substitution : public Rebuilder<Depends::on_way>::Pass {
 public:
  // Both must outlive this.
  void add(const Ref<>& target, const Ref<>& value) {
    const Id symbol = staked(node_of(target));
    if (const Ref<>* const known = stake(symbol).value; known != nullptr && *known != value) {
      throw Error{"cannot substitute both " + to_text(*known) + " and " + to_text(value) + " for " +
                  to_text(target) + "; list each variable once"};
    }
    stake(symbol).value = &value;
    values_.push_back(&value);
    const Node& node = node_of(value);
    if (is_bare_name(node)) {
      mention(symbol, node);
    } else if (node.has(trait::variables)) {
      add_mentions(symbol, node);
    }
  }

  Ref<> operator()(const Ref<>& root) {
    root_ = root;
    const std::vector<Node*> nodes = nodes_at_stake();
    if (!find_binders(nodes)) {
      return replace_all(nodes);
    }
    assign_bits();
    for (const Node* const node : nodes) {
      landings_.survey(*node, outlined(*node));
    }
    ahead_.push_back(0);
    walk.most_repeats = 30'000'000;  // Few of them make a node.
    return walk(node_of(root), *this,
                "this substitution would rename the graph's shared parts in too many ways; "
                "give the value variables that the graph does not bind");
  }

  bool skips(const Node& node) const { return landings_.of(node, false) == nullptr; }

  const Ref<>* recall(const Node& node) {
    const auto& outcome = *landings_.of(node, walk.scopes.is_open());
    const Targets later = ahead_[walk.frame().next - 1] & outcome.threats;
    const bool defs_may_be_renamed = (later | outcome.land) != 0 || landed_ != 0;
    const auto state = [&](const Lookup& lookup) {
      // To a use of any other variable, all that matters is whether it is renamed.
      const bool binding_matters = (lookup.is_def && defs_may_be_renamed) ||
                                   lookup.symbol == landed_ ||
                                   stake(lookup.symbol).value != nullptr;
      const Scopes<>::Binding* const binding = walk.scopes.binding(lookup.symbol);
      return binding != nullptr ? 2 * binding->value + (binding_matters ? 1 : 0) : 0;
    };
    const Id context = contexts_.try_emplace(later, contexts_.size()).first->second;
    return walk.visits.reuse_or_begin(node, state, context);
  }

  void begin() {
    const bool in_scope = walk.scopes.is_open();
    const auto& outcome = *landings_.of(*walk.frame().node, in_scope);
    Targets bound = 0;
    for (Targets left = outcome.land & ~other_targets; left != 0; left &= left - 1) {
      const auto bit = static_cast<std::size_t>(std::countr_zero(left));
      bound |= walk.scopes.binding(with_bits_[bit]) != nullptr ? Targets{1} << bit : 0;
    }
    const std::size_t first = walk.frame().first_item;
    const Targets later = ahead_[walk.parent().next - 1];
    ahead_.resize(first + walk.items().size());
    landings_.look_ahead(walk.items(), in_scope, bound, later, std::span{ahead_}.subspan(first));
  }

  Ref<> name(const Item& item, Ref<> result) {
    Scopes<>& scopes = walk.scopes;
    const Id id = scopes.symbol(Atom{item.node()});
    if (scopes[id].mark == 0) {
      return result;
    }
    const bool would_capture = (ahead_[walk.frame().next - 1] & stake(id).threats) != 0;
    if (scopes.always_binds(item.op)) {
      scopes.bind(id, would_capture ? 1 : 0, item.op);
    } else if (item.op == Op::def && scopes.would_bind(id)) {
      const bool rename = would_capture || follows_def_in_value(id);
      walk.visits.look_up({id, 0, true}, [&] { scopes.bind(id, rename ? 1 : 0, item.op); });
    } else {
      walk.visits.look_up({id, 0, item.op == Op::def});
    }
    if (const Scopes<>::Binding* const binding = scopes.binding(id)) {
      return binding->value != 0 ? renamed(id, result_or(result, item.node())) : result;
    }
    return stake(id).value != nullptr ? land(stake(id), item) : result;
  }

 private:
  struct StakeOf {
    Substitution* owner;

    Stake* operator()(const Node& node) const {
      return node.is_variable() ? (*this)(Atom{node}) : nullptr;
    }
    Stake* operator()(const Atom& atom) const {
      const Id symbol = owner->walk.scopes.symbol(atom);
      return owner->walk.scopes[symbol].mark != 0 ? &owner->stake(symbol) : nullptr;
    }
  };

  Stake& stake(Id symbol) { return stakes_[walk.scopes[symbol].mark - 1]; }

  Id staked(const Node& variable) {
    const Id symbol = walk.scopes.symbol(Atom{variable});
    if (walk.scopes[symbol].mark == 0) {
      stakes_.emplace_back();
      walk.scopes[symbol].mark = static_cast<Id>(stakes_.size());
    }
    return symbol;
  }

  void mention(Id target, const Node& variable) {
    mentions_.emplace_back(target, staked(variable));
  }

  void add_mentions(Id target, const Node& value) {
    Mentions found;
    Hasher{{}, &found}(value);
    for (const auto* const variables : {&found.free, &found.inner_defs}) {
      for (const Node* const variable : *variables) {
        mention(target, *variable);
      }
    }
    for (const Node* const variable : found.open_defs) {
      stake(staked(*variable)).defined_by_value = true;
      stake(target).value_defines = true;
      landed_ = walk.scopes.symbol(Atom{landed_token_});
    }
  }

  // The distinct nodes, children first, but for those whose summaries show nothing at stake. Making
  // summaries pays when it is done again, unless too many variables are replaced to leave any out.
  std::vector<Node*> nodes_at_stake() {
    std::vector<Node*> nodes;
    IdSet seen;
    Summariser<> summarise{true};
    const bool summarises = values_.size() <= Summariser<>::max_atoms;
    const Node* summarised = nullptr;  // the outermost on the way here that has a summary
    const auto enter = [&](const Node& node) {
      if (!node.has(trait::variables) || !seen.insert(node.id)) {
        return false;
      }
      if (node.is_variable()) {
        return true;
      }
      const bool asks = summarises && summarised == nullptr;
      const std::optional<Summary> summary = asks ? summarise(node) : summarise.noted(node);
      if (summary && std::none_of(summary->atoms.begin(), summary->atoms.end(), stake_of_)) {
        return false;
      }
      summarised = asks && summary ? &node : summarised;
      return true;
    };
    walk_post_order(node_of(root_), enter, [&](Node& node) {
      summarised = summarised != &node ? summarised : nullptr;
      nodes.push_back(&node);
    });
    return nodes;
  }

  std::span<const Item> outlined(const Node& node) {
    items_.clear();
    outline(node, true, items_);
    return items_;
  }

  // Whether any variable at stake is bound, or any child is hidden.
  bool find_binders(const std::vector<Node*>& nodes) {
    bool found = false;
    for (const Node* const node : nodes) {
      if (!node->form().binds() && !node->form().holds(Role::compare_as)) {
        continue;
      }
      for (const Item& item : outlined(*node)) {
        if (Stake* const bound = item.is_binder() ? stake_of_(item.node()) : nullptr) {
          found = bound->is_bound = true;
        }
        found = found || item.op == Op::hidden;
      }
    }
    return found;
  }

  Ref<> replace_all(const std::vector<Node*>& nodes) {
    Replacements results;
    std::vector<Node*> children;
    for (const Node* const node : nodes) {
      if (const Stake* const at = stake_of_(*node); at != nullptr && at->value != nullptr) {
        results.set(*node, *at->value);
      } else if (child_results(*node, children, results)) {
        results.set(*node, edited(*node, {children.data()}));
      }
    }
    return Access::share<Ref<>>(results(node_of(root_)));
  }

  void assign_bits() {
    for (const auto& [target, mentioned] : mentions_) {
      if (stake(mentioned).is_bound && stake(target).own == 0) {
        stake(target).own = Targets{1} << std::min<std::size_t>(with_bits_.size(), 63);
        with_bits_.push_back(target);
      }
    }
    for (const auto& [target, mentioned] : mentions_) {
      stake(mentioned).threats |= stake(target).own;
    }
  }

  // A value's outermost defs bind in the scope where it lands, and a later def would become their
  // use.
  bool follows_def_in_value(Id id) {
    if (!stake(id).defined_by_value) {
      return false;
    }
    walk.visits.look_up({landed_});
    return walk.scopes.binding(landed_) != nullptr;
  }

  const Ref<>& land(const Stake& target, const Item& item) {
    if (item.is_binder() && !node_of(*target.value).is_variable()) {
      throw Error{"cannot put " + to_text(*target.value) + " where " +
                  walk.frame().node->kind->name + " defines " + to_text(handle_of(item.node())) +
                  "; only a variable can stand in a " + (item.op == Op::def ? "def" : "declare")};
    }
    if (target.value_defines) {
      walk.visits.look_up({landed_}, [&] {
        walk.scopes.would_bind(landed_) ? walk.scopes.bind(landed_, 0, Op::def) : void();
      });
    }
    return *target.value;
  }

  Ref<> renamed(Id id, const Node& variable) {
    if (new_names_.empty()) {
      fresh_.avoid_all_in(root_);
      for (const Ref<>* const value : values_) {
        fresh_.avoid_all_in(*value);
      }
    }
    const auto [name, is_new] = new_names_.try_emplace(id);
    if (is_new) {
      name->second = fresh_.after(variable);
    }
    return with_name(variable, name->second);
  }

  Ref<> root_;
  std::vector<const Ref<>*> values_;
  std::vector<Stake> stakes_;
  StakeOf stake_of_{this};
  std::vector<std::pair<Id, Id>> mentions_;  // a target, and a variable of its value
  std::vector<Id> with_bits_;                // the targets that have one, in order
  Identity landed_token_;
  Id landed_ = 0;  // a symbol that is bound wherever a value's outermost defs are, if any has some
  Landings<StakeOf> landings_{stake_of_};
  std::vector<Targets> ahead_;                // for each item of the walk
  std::unordered_map<Targets, Id> contexts_;  // a number for each set that has landed after a visit
  std::vector<Item> items_;
  FreshNames<> fresh_;
  std::unordered_map<Id, std::string> new_names_;
};

}  // namespace pleach::detail
