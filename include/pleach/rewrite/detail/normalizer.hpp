// Applies a set of rules until none applies, innermost first. A node's normal form is found once.
#pragma once

#include <pleach/rewrite/rules.hpp>

namespace pleach::detail {

template <class = void>
class Normalizer {
 public:
  Normalizer(const Rules& rules, Query* q, std::function<bool(const Ref<>&)> is_normal)
      : rules_{rules}, query_{q}, is_normal_{std::move(is_normal)} {}

  Ref<> operator()(const Ref<>& root) {
    for (frames_.push_back({&node_of(root)}); !frames_.empty();) {
      const Frame frame = frames_.back();
      if (frame.rule != nullptr) {
        follow(frame);
      } else if (frame.entered) {
        apply(*frame.node);
      } else {
        enter(*frame.node);
      }
    }
    return handle_of(*result_of(node_of(root)));
  }

 private:
  struct Frame {
    Node* node;
    bool entered = false;
    const Rule* rule = nullptr;  // the one that was applied, once its children were done
    Node* rebuilt = nullptr;
    Node* replacement = nullptr;
  };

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

  Node* hold(Ref<> made) { return Access::node(made_.emplace_back(std::move(made))); }

  void enter(Node& node) {
    if (is_known(node)) {
      if (result_of(node) == nullptr) {
        const auto start = std::find_if(frames_.begin(), frames_.end(), [&](const Frame& frame) {
          return frame.node == &node && frame.entered;
        });
        throw Error{"the rules " + names_from(start) + " loop: they lead from " +
                    to_text(handle_of(node)) + " back to it; remove one, or give it a guard"};
      }
      frames_.pop_back();
    } else if (is_normal_ && frames_.size() > 1 && is_normal_(handle_of(node))) {
      record(node, &node);
      frames_.pop_back();
    } else {
      record(node, nullptr);
      frames_.back().entered = true;
      children_.clear();
      node.append_children(children_);
      std::for_each(children_.rbegin(), children_.rend(),
                    [&](Node* child) { frames_.push_back({child}); });
    }
  }

  void apply(Node& node) {
    const bool changed =
        child_results(node, children_, [&](Node& child) { return result_of(child); });
    Node* const rebuilt = changed ? hold(with_results(node, children_.data(), kept_)) : &node;
    const Ref<> given = handle_of(*rebuilt);
    auto [rule, replacement] = rules_.first(given, query_);
    if (rule == nullptr) {
      record(node, rebuilt);
      record(*rebuilt, rebuilt);
      frames_.pop_back();
      return;
    }
    checked_result(given, replacement);
    frames_.back() = {&node, true, rule, rebuilt, hold(std::move(replacement))};
    steps_ = applying_++ == 0 ? 1 : steps_ + 1;
    if (steps_ > rules_.step_limit) {
      const auto recent = static_cast<std::ptrdiff_t>(std::min<std::size_t>(frames_.size(), 1000));
      throw LimitError{"the rules " + names_from(frames_.end() - recent) + " loop: after " +
                       std::to_string(rules_.step_limit) + " steps they still change " +
                       to_text(given) + "; give one a guard, or raise step_limit"};
    }
    frames_.push_back({frames_.back().replacement});
  }

  void follow(const Frame& frame) {
    Node* const result = result_of(*frame.replacement);
    kept_.note(*frame.node, handle_of(*frame.rebuilt), *result);
    record(*frame.node, result);
    --applying_;
    frames_.pop_back();
  }

  std::string names_from(typename std::vector<Frame>::iterator first) {
    std::set<std::string> names;
    std::for_each(first, frames_.end(), [&](const Frame& frame) {
      frame.rule != nullptr ? void(names.insert(frame.rule->name())) : void();
    });
    return to_text(names, 400);
  }

  const Rules& rules_;
  Query* query_;
  std::function<bool(const Ref<>&)> is_normal_;
  std::vector<Frame> frames_;
  IdMap index_;
  std::vector<Node*> results_;
  std::vector<Ref<>> made_;
  std::vector<Node*> children_;
  KeptVariables kept_;
  std::size_t applying_ = 0;  // frames with a rule
  std::size_t steps_ = 0;     // since the outermost of those
};

}  // namespace pleach::detail
