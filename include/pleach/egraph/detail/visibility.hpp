// Which variables an extracted term may use. `x - x` and `y - y` can share a class, so a member
// that is cheapest somewhere may be out of scope elsewhere.
#pragma once

#include <pleach/egraph/detail/state.hpp>
#include <pleach/structure/detail/atom.hpp>
#include <pleach/structure/detail/outline.hpp>
#include <pleach/structure/variables.hpp>

namespace pleach::detail::egraph {

class Visibility {
 public:
  Visibility(State& state, const Ref<>& root) : state_{state}, snapshot_{state.snapshot()} {
    for (const Ref<>& each : free_variables(root)) {
      variable(node_of(each)).is_allowed = true;
    }
  }

  bool admits(const Ref<>& term) {
    const std::vector<Ref<>> free = free_variables(term);
    const auto all_allowed = [&] {
      return std::all_of(free.begin(), free.end(),
                         [&](const Ref<>& each) { return variable(node_of(each)).is_allowed; });
    };
    return all_allowed() || (!std::exchange(is_surveyed_, true) && (survey(), all_allowed()));
  }

  // As `Choices::Scoping`, once a term has been refused. Past its limit, nothing fits anywhere.
  bool operator()(const Member& member, Id scope, std::vector<Id>& inner) {
    work_ += 32 * (inner.size() + 1);
    if (work_ > most_work) {
      return false;
    }
    std::vector<Id> outer;
    for (const Item& item : outline(member)) {
      if (item.op == Op::open) {
        outer.push_back(scope);
      } else if (item.op == Op::close) {
        scope = outer.back();
        outer.pop_back();
      } else if (item.has_node()) {
        const std::vector<Variable*> bound = bound_by(member, item);
        const Id before = scope;
        for (Variable* const each : bound) {
          scope = with(scope, *each);
        }
        inner[slot_of(item)] = item.is_binder() ? scope : before;
      }
    }
    const Node& shape = state_.operators.shape(member.op);
    return !shape.is_variable() || has(scope, variable(shape));
  }

 private:
  struct Variable {
    bool is_allowed = false;    // everywhere
    bool is_bound = false;      // anywhere in the graph
    std::map<Id, Id> scopes{};  // from each that it has been added to, to the result
  };

  struct Scope {
    Id outer;
    const Variable* added;
  };

  static constexpr std::size_t most_work = 200'000'000;

  Variable& variable(const Node& node) {
    return variables_[{node.kind, std::string{name_of(node)}}];
  }

  std::vector<Item> outline(const Member& member) const {
    std::vector<Item> items;
    Outliner{items}(state_.operators.shape(member.op));
    return items;
  }

  static std::size_t slot_of(const Item& item) { return value_of<Hole>(item.node()).slot; }

  // What a child binds for those after it: itself in a binding field, and else what it declares.
  std::vector<Variable*> bound_by(const Member& member, const Item& item) {
    const Id child = snapshot_->child(member, slot_of(item));
    std::vector<Variable*> bound = item.op == Op::use ? declared_[child] : std::vector<Variable*>{};
    for (const Member& each :
         item.is_binder() ? snapshot_->members(child) : std::span<const Member>{}) {
      if (const Node& shape = state_.operators.shape(each.op); shape.is_variable()) {
        bound.push_back(&variable(shape));
        bound.back()->is_bound = true;
      }
    }
    work_ += 8 * bound.size();
    return bound;
  }

  // Finds the variables that are bound, and what each class declares, which is what its oldest
  // member does. A variable that a merge or a rule brought in is global, unless it is bound.
  void survey() {
    std::vector<const Member*> by_age(state_.classes.end_of_rows());
    for (const Member& member : snapshot_->members()) {
      by_age[member.row] = &member;
    }
    std::erase(by_age, nullptr);
    declared_.resize(snapshot_->end_of_classes());
    IdSet seen;
    for (const Member* const member : by_age) {
      const bool is_oldest = seen.insert(member->owner);
      int depth = 0;
      for (const Item& item : outline(*member)) {
        depth += item.op == Op::open ? 1 : item.op == Op::close ? -1 : 0;
        const bool escapes = is_oldest && depth == 0 && item.has_node() && work_ < most_work;
        if (escapes || item.is_binder()) {
          const std::vector<Variable*> bound = bound_by(*member, item);
          std::vector<Variable*>& all = declared_[member->owner];
          all.insert(all.end(), bound.begin(), escapes ? bound.end() : bound.begin());
        }
      }
    }
    for (const Ref<>& term : state_.brought_in) {
      const Node& node = node_of(term);
      for (const Ref<>& each : node.is_variable() ? std::vector{term} : free_variables(term)) {
        variable(node_of(each)).is_allowed |= !variable(node_of(each)).is_bound;
      }
    }
  }

  bool has(Id scope, const Variable& wanted) {
    while (!wanted.is_allowed && scope != 0 && scopes_[scope].added != &wanted) {
      scope = wanted.scopes.empty() ? 0 : scopes_[scope].outer;
      ++work_;
    }
    return wanted.is_allowed || scope != 0;
  }

  Id with(Id scope, Variable& added) {
    if (!added.scopes.contains(scope)) {
      const bool is_there = has(scope, added);
      added.scopes[scope] = is_there ? scope : static_cast<Id>(scopes_.size());
      is_there ? void() : scopes_.push_back({scope, &added});
    }
    return added.scopes[scope];
  }

  State& state_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::map<std::pair<const Kind*, std::string>, Variable> variables_;
  std::vector<std::vector<Variable*>> declared_;
  std::vector<Scope> scopes_{1};
  std::size_t work_ = 0;
  bool is_surveyed_ = false;
};

}  // namespace pleach::detail::egraph
