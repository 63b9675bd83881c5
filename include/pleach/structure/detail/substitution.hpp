// Capture-avoiding substitution. Only the target and the variables that the value mentions matter,
// so only they are tracked, and nodes without them are passed over.
//
// A binder of a mentioned variable is renamed just when the value lands in its scope. That lies
// ahead of the walk, but it depends only on how the target is bound. So a first pass finds, for
// each node, whether the value would land in it, and the walk looks ahead from there.
#pragma once

#include <pleach/node/detail/transform.hpp>
#include <pleach/structure/detail/fresh_names.hpp>
#include <pleach/structure/detail/hasher.hpp>

namespace pleach::detail {

template <class = void>
class Substitution {
 public:
  Substitution(const Node& target, Ref<> value) : value_{std::move(value)} {
    target_ = scopes_.symbol(Atom{target});
    Mentions mentions;
    Hasher{{}, &mentions}(node_of(value_));
    for (const auto* const variables : {&mentions.free, &mentions.inner_defs}) {
      for (const Node* const variable : *variables) {
        scopes_[scopes_.symbol(Atom{*variable})].mark |= mentioned;
      }
    }
    for (const Node* const variable : mentions.open_defs) {
      scopes_[scopes_.symbol(Atom{*variable})].mark |= defined_by_value;
      landed_ = scopes_.symbol(Atom{landed_token_});
    }
  }

  Ref<> operator()(Node& root) {
    root_ = &root;
    survey(root);
    items_.push_back({Op::use, &root});
    ahead_.push_back(false);
    for (frames_.push_back({}); frames_.size() > 1 || frames_.back().next != items_.size();) {
      if (Frame& frame = frames_.back(); frame.next == items_.size()) {
        leave();
      } else {
        step(items_[frame.next++]);
      }
    }
    return std::move(results_.back());
  }

 private:
  // The marks of a symbol.
  static constexpr Id mentioned = 1, defined_by_value = 2;

  // The result itself can be exponential, if shared parts need new names on some ways down only.
  static constexpr std::size_t most_lookups = 30'000'000;

  // What happens in a node's fields if the target is free there.
  struct Outcome {
    bool lands = false;
    bool defines_target = false;  // in the scope around the node
  };
  using Outcomes = std::array<Outcome, 2>;  // outside every scope, and inside one

  struct Frame {
    const Node* node = nullptr;
    std::size_t first_item = 0, next = 0, first_result = 0;
    bool is_visit = false;
  };

  // The symbol of a variable that matters, and otherwise 0.
  Id tracked(const Node& node) {
    const Id id = node.is_variable() ? scopes_.symbol(Atom{node}) : 0;
    return id == target_ || (id != 0 && scopes_[id].mark != 0) ? id : 0;
  }

  // Null for a node with no tracked variable in its fields.
  const Outcomes* outcomes(const Node& node) const {
    const Id at = surveyed_.find(node.id);
    return at != 0 ? &outcomes_[at - 1] : nullptr;
  }

  template <class Visit>
  static void for_each_with_variables(Node& root, Visit&& visit) {
    IdSet seen;
    walk_post_order(
        root, [&](const Node& node) { return node.has(trait::variables) && seen.insert(node.id); },
        visit);
  }

  void survey(Node& root) {
    std::vector<Item> items;
    for_each_with_variables(root, [&](const Node& node) {
      items.clear();
      outline(node, true, items);
      if (std::any_of(items.begin(), items.end(), [&](const Item& item) {
            return item.is_seen_child() && (outcomes(item.node()) || tracked(item.node()) != 0);
          })) {
        const auto ignore = [](std::size_t) {};
        outcomes_.push_back({foresee(items, false, ignore), foresee(items, true, ignore)});
        surveyed_.make_room(node.id);
        surveyed_.insert(node.id, static_cast<Id>(outcomes_.size()));
      }
    });
  }

  // Follows the target alone through a node's items, and calls `on_landing` with each that gets the
  // value.
  template <class OnLanding>
  Outcome foresee(std::span<const Item> items, bool open, OnLanding&& on_landing) {
    constexpr int free = -1;
    int depth = 0;
    int bound_at = free;
    bool lands_anywhere = false;
    for (std::size_t i = 0; i != items.size(); ++i) {
      const Item& item = items[i];
      if (item.op == Op::open) {
        ++depth;
      } else if (item.op == Op::close) {
        bound_at = bound_at == depth-- ? free : bound_at;
      } else if (item.is_seen_child() && bound_at == free) {
        const bool in_scope = open || depth > 0;
        const Outcomes* const below = outcomes(item.node());
        auto [lands, binds] = below != nullptr ? (*below)[in_scope ? 1 : 0] : Outcome{};
        if (!binds && tracked(item.node()) == target_) {
          binds = item.op == Op::bind || (item.op == Op::def && in_scope);
          lands = lands || !binds;
        }
        lands ? on_landing(i) : void();
        lands_anywhere = lands_anywhere || lands;
        bound_at = binds ? depth : free;
      }
    }
    return {lands_anywhere, bound_at == 0};
  }

  // Finds for each new item whether the value lands after it, in the scope that is innermost there.
  void look_ahead(std::size_t first, bool after_node) {
    ahead_.resize(items_.size(), false);
    if (scopes_.binding(target_) == nullptr) {
      foresee(std::span{items_}.subspan(first), scopes_.is_open(),
              [&](std::size_t i) { ahead_[first + i] = true; });
    }
    std::vector<bool> outer;
    bool ahead = after_node;
    for (std::size_t i = items_.size(); i-- != first;) {
      const bool here = ahead_[i];
      ahead_[i] = ahead;
      if (items_[i].op == Op::close) {
        outer.push_back(std::exchange(ahead, false));
      } else if (items_[i].op == Op::open) {
        ahead = ahead || outer.back();
        outer.pop_back();
      } else {
        ahead = ahead || here;
      }
    }
  }

  void step(Item item) {
    if (item.is_seen_child()) {
      enter(item.node());
    } else if (item.op == Op::hidden) {
      results_.push_back(handle_of(item.node()));
    } else if (item.op == Op::open || item.op == Op::close) {
      item.op == Op::open ? scopes_.open() : scopes_.close();
    }
  }

  void enter(const Node& node) {
    visits_.count_step();
    if (outcomes(node) == nullptr) {
      return deliver(handle_of(node));
    }
    const bool is_visit = may_be_shared(node);
    const bool lands_later = ahead_[frames_.back().next - 1];
    if (is_visit) {
      if (visits_.lookups() > most_lookups && nesting(*root_, true).is_tangled) {
        throw LimitError{
            "this substitution would rename the graph's shared parts in too many ways; "
            "give the value variables that the graph does not bind"};
      }
      const bool defs_may_be_renamed =
          lands_later || (*outcomes(node))[scopes_.is_open() ? 1 : 0].lands || landed_ != 0;
      const auto state = [&](const Lookup& lookup) {
        // To a use of any other variable, all that matters is whether it is renamed.
        const bool binding_matters = (lookup.is_def && defs_may_be_renamed) ||
                                     lookup.symbol == target_ || lookup.symbol == landed_;
        const Scopes<>::Binding* const binding = scopes_.binding(lookup.symbol);
        return binding != nullptr ? 2 * binding->value + (binding_matters ? 1 : 0) : 0;
      };
      if (const Ref<>* const known = visits_.reuse_or_begin(node, state, lands_later ? 1 : 0)) {
        return deliver(*known);
      }
    }
    const std::size_t first = items_.size();
    outline(node, true, items_);
    look_ahead(first, lands_later);
    frames_.push_back({&node, first, first, results_.size(), is_visit});
  }

  void leave() {
    const Frame frame = frames_.back();
    frames_.pop_back();
    std::size_t next = frame.first_result;
    const bool changed = child_results(*frame.node, children_,
                                       [&](const Node&) { return Access::node(results_[next++]); });
    Ref<> result = changed ? edited(*frame.node, {children_.data()}) : handle_of(*frame.node);
    results_.resize(frame.first_result);
    items_.resize(frame.first_item);
    ahead_.resize(frame.first_item);
    if (frame.is_visit) {
      visits_.end(result);
    }
    deliver(std::move(result));
  }

  // Takes a child whose fields are done, and deals with its name.
  void deliver(Ref<> child) {
    const std::size_t at = frames_.back().next - 1;
    const Op op = items_[at].op;
    if (const Id id = tracked(items_[at].node()); id != 0) {
      if (op == Op::bind) {
        scopes_.bind(id, ahead_[at] && id != target_ ? 1 : 0);
      } else if (op == Op::def && scopes_.would_bind(id)) {
        const bool rename = (ahead_[at] && id != target_) || follows_def_in_value(id);
        visits_.look_up({id, 0, true}, [&] { scopes_.bind(id, rename ? 1 : 0); });
      } else {
        visits_.look_up({id, 0, op == Op::def});
      }
      if (const Scopes<>::Binding* const binding = scopes_.binding(id)) {
        child = binding->value != 0 ? renamed(id, node_of(child)) : child;
      } else if (id == target_) {
        child = land(op);
      }
    }
    results_.push_back(std::move(child));
  }

  // A value's outermost defs bind in the scope where it lands, and a later def would become their
  // use.
  bool follows_def_in_value(Id id) {
    if ((scopes_[id].mark & defined_by_value) == 0) {
      return false;
    }
    visits_.look_up({landed_});
    return scopes_.binding(landed_) != nullptr;
  }

  const Ref<>& land(Op op) {
    if (op == Op::def && !node_of(value_).is_variable()) {
      throw Error{"cannot put " + to_text(value_) + " where " + frames_.back().node->kind->name +
                  " defines " + to_text(handle_of(scopes_[target_].atom.variable())) +
                  "; only a variable can stand in a def"};
    }
    if (landed_ != 0) {
      visits_.look_up({landed_},
                      [&] { scopes_.would_bind(landed_) ? scopes_.bind(landed_, 0) : void(); });
    }
    return value_;
  }

  Ref<> renamed(Id id, const Node& variable) {
    if (new_names_.empty()) {
      const auto avoid = [&](const Node& node) {
        node.is_variable() ? fresh_.avoid(node) : void();
      };
      for_each_with_variables(*root_, avoid);
      for_each_with_variables(node_of(value_), avoid);
    }
    auto name = new_names_.find(id);
    if (name == new_names_.end()) {
      name = new_names_.emplace(id, fresh_.after(variable)).first;
    }
    children_.clear();
    variable.append_children(children_);
    return edited(variable, {children_.data(), false, &name->second});
  }

  Ref<> value_;
  Node* root_ = nullptr;
  Scopes<> scopes_;  // A binding's value is 1 if its variable is renamed.
  Id target_ = 0;
  Identity landed_token_;
  Id landed_ = 0;  // a symbol that is bound wherever the value's outermost defs are, if it has any
  IdMap surveyed_;
  std::vector<Outcomes> outcomes_;
  Visits<Ref<>, Depends::on_way> visits_{scopes_};
  std::vector<Frame> frames_;
  std::vector<Item> items_;
  std::vector<bool> ahead_;  // for each item
  std::vector<Ref<>> results_;
  std::vector<Node*> children_;
  FreshNames<> fresh_;
  std::unordered_map<Id, std::string> new_names_;
};

}  // namespace pleach::detail
