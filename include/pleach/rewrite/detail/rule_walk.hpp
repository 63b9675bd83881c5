// What the walks share that go on into a rule's results: their frames, each node's result, and the
// two ways to tell that the rules will never stop.
#pragma once

#include <pleach/rewrite/rules.hpp>

namespace pleach::detail {

template <class = void>
class RuleWalk {
 protected:
  struct Frame {
    Node* node;
    bool entered = false;
    const Rule* rule = nullptr;  // the one that was applied, while its replacement is under way
    Node* given = nullptr;       // what it was applied to
    Node* replacement = nullptr;
  };

  RuleWalk(const Rules& rules, Query* q) : rules_{rules}, query_{q} {}

  // Null while a node is under way.
  Node*& result_of(const Node& node) { return results_[index_.find(node.id) - 1]; }
  bool is_known(const Node& node) const { return index_.find(node.id) != 0; }

  void record(const Node& node, Node* result) {
    if (!is_known(node)) {
      index_.make_room(node.id);
      results_.push_back(nullptr);
      index_.insert(node.id, static_cast<Id>(results_.size()));
    }
    result_of(node) = result;
  }

  // Whether the node has its result. Throws if it is under way.
  bool is_done(const Node& node) {
    if (!is_known(node)) {
      return false;
    }
    if (result_of(node) == nullptr) {
      const auto start = std::find_if(frames_.begin(), frames_.end(), [&](const Frame& frame) {
        return frame.node == &node && frame.entered;
      });
      throw Error{names_from(start) + " loop: they lead from " + to_text(handle_of(node)) +
                  " back to it; remove one, or give it a guard"};
    }
    return true;
  }

  void push_children(const Node& node) {
    children_.clear();
    node.append_children(children_);
    std::for_each(children_.rbegin(), children_.rend(),
                  [&](Node* child) { frames_.push_back({child}); });
  }

  // The node with the results of its children.
  Node* rebuilt(Node& node) {
    const bool changed =
        child_results(node, children_, [&](Node& child) { return result_of(child); });
    return changed ? hold(with_results(node, children_.data(), kept_)) : &node;
  }

  // If a rule changes `node`, notes that in the top frame and pushes one for the replacement.
  // `spare()` is how many steps are allowed beyond the limit of the set.
  template <class Spare>
  bool push_replacement(Node& node, Spare&& spare) {
    const Ref<> given = handle_of(node);
    auto [rule, replacement] = rules_.first(given, query_);
    if (rule == nullptr) {
      return false;
    }
    checked_result(given, replacement);
    frames_.back() = {frames_.back().node, true, rule, &node, hold(std::move(replacement))};
    steps_ = applying_++ == 0 ? 1 : steps_ + 1;
    if (steps_ > rules_.step_limit && steps_ - rules_.step_limit > spare()) {
      const auto recent = static_cast<std::ptrdiff_t>(std::min<std::size_t>(frames_.size(), 1000));
      throw LimitError{names_from(frames_.end() - recent) + " loop: after " +
                       std::to_string(steps_ - 1) + " steps they still change " + to_text(given) +
                       "; give one a guard, or raise step_limit"};
    }
    frames_.push_back({frames_.back().replacement});
    return true;
  }

  // Gives the top frame's node the result of its replacement, and returns that.
  Node& take_replacement() {
    Frame& frame = frames_.back();
    Node* const result = result_of(*frame.replacement);
    record(*frame.node, result);
    frame.rule = nullptr;
    --applying_;
    return *result;
  }

  std::vector<Frame> frames_;
  KeptVariables kept_;

 private:
  Node* hold(Ref<> made) { return Access::node(made_.emplace_back(std::move(made))); }

  std::string names_from(typename std::vector<Frame>::iterator first) {
    std::set<std::string> names;
    std::for_each(first, frames_.end(), [&](const Frame& frame) {
      if (frame.rule != nullptr && !frame.rule->name().empty()) {
        names.insert(frame.rule->name());
      }
    });
    return names.empty() ? "the rules" : "the rules " + to_text(names, 400);
  }

  const Rules& rules_;
  Query* query_;
  IdMap index_;
  std::vector<Node*> results_;
  std::vector<Ref<>> made_;
  std::vector<Node*> children_;
  std::size_t applying_ = 0;  // frames with a rule
  std::size_t steps_ = 0;     // since the outermost of those
};

}  // namespace pleach::detail
