// From real terms to classes.
#pragma once

#include <pleach/egraph/detail/classes.hpp>
#include <pleach/egraph/detail/operators.hpp>
#include <pleach/node/detail/walk.hpp>

#include <map>

namespace pleach::detail::egraph {

class Terms {
 public:
  // What a lookup has met that is not in the graph. Each gets a number past those of the classes.
  struct Strangers {
    IdMap by_node;
    std::map<std::vector<Id>, Id> by_content;
    std::vector<Ref<>> shapes;
  };

  Terms(Operators& operators, Classes& classes) : operators_{operators}, classes_{classes} {}

  void require_local(const Ref<>& term) const {
    if (!operators_.is_local(node_of(term))) {
      throw Error{"an e-graph cannot take " + to_text(term) +
                  ", a node of another factory; make it in the graph's own"};
    }
  }

  // Both give a leader.
  Id add(const Ref<>& term) {
    require_local(term);
    walk_post_order(
        node_of(term), [&](const Node& node) { return known(node) == 0; },
        [&](const Node& node) {
          list_children(node, [&](const Node& child) { return known(child); });
          Classes::Row& row = classes_[classes_.add(operators_.add(node, ids_.size()), ids_)];
          if (!row.term) {
            row.term = handle_of(node);
          } else if (classes_.proofs) {
            classes_.proofs->link({handle_of(node), row.term}, true);
          }
          remember(node, row.owner);
        });
    return known(node_of(term));
  }

  Id find(const Ref<>& term) {
    Strangers strangers;
    const Id id = operators_.is_local(node_of(term)) ? number(term, strangers) : 0;
    return id < classes_.end_of_classes() ? id : 0;
  }

  // Terms get one number just if they are equal.
  Id number(const Ref<>& term, Strangers& strangers) {
    require_local(term);
    const auto number_of = [&](const Node& node) {
      const Id id = known(node);
      return id != 0 ? id : strangers.by_node.find(node.id);
    };
    const auto visit = [&](const Node& node) {
      list_children(node, number_of);
      Ref<> shape = operators_.hollow(node, ids_.size());
      if (const Id row = classes_.find(operators_.find(shape), ids_); row != 0) {
        // A term that is remembered must have its place among the proofs.
        const Id owner = classes_.leader(classes_[row].owner);
        return is_passing_ ? remember(node, owner) : strangers.by_node.assign(node.id, owner);
      }
      ids_.push_back(node_of(strangers.shapes.emplace_back(std::move(shape))).id);
      const auto next = static_cast<Id>(classes_.end_of_classes() + strangers.by_content.size());
      strangers.by_node.assign(node.id, strangers.by_content.emplace(ids_, next).first->second);
    };
    if (known(node_of(term)) == 0) {
      walk_post_order(
          node_of(term), [&](const Node& node) { return number_of(node) == 0; }, visit);
    }
    return number_of(node_of(term));
  }

  // Terms that are met between these two calls are not kept alive, unless proofs need them.
  void begin_passing() {
    is_passing_ = !classes_.proofs;
    lasting_ = held_.size();
  }
  void end_passing() noexcept {
    for (; is_passing_ && held_.size() != lasting_; held_.pop_back()) {
      owners_.assign(Access::node(held_.back())->id, 0);
    }
    is_passing_ = false;
  }

 private:
  Id known(const Node& node) const { return classes_.leader(owners_.find(node.id)); }

  void remember(const Node& node, Id owner) {
    held_.push_back(handle_of(node));
    owners_.assign(node.id, owner);
  }

  template <class NumberOf>
  void list_children(const Node& node, NumberOf number_of) {
    children_.clear();
    node.append_children(children_);
    ids_.clear();
    for (const Node* const child : children_) {
      ids_.push_back(number_of(*child));
    }
  }

  Operators& operators_;
  Classes& classes_;
  IdMap owners_;
  std::vector<Ref<>> held_;
  std::size_t lasting_ = 0;
  bool is_passing_ = false;
  std::vector<Node*> children_;
  std::vector<Id> ids_;
};

}  // namespace pleach::detail::egraph
