// Finds the first place where each variable is unbound, which for a shared node need not be its
// first place. The walk tracks scopes, and passes over a node that can hold no news: its summary
// lists only variables that are bound or known, or it was visited with the same ones bound.
#pragma once

#include <pleach/structure/detail/summary.hpp>
#include <pleach/structure/detail/visits.hpp>

namespace pleach::detail {

template <class = void>
class UnboundSearch {
 public:
  // One step from the root: to this child, counted from 0, of this node.
  struct Step {
    const Node* node;
    std::size_t child;
  };
  using Report = std::function<void(const Node& variable, const std::vector<Step>& route)>;

  explicit UnboundSearch(Report report) : report_{std::move(report)} {}

  void allow(const Node& variable) { scopes_[scopes_.symbol(Atom{variable})].mark = known; }

  void operator()(const Node& root) {
    items_.push_back({Op::use, &root});
    frames_.push_back({.node = nullptr});
    while (frames_.size() > 1 || frames_.back().next != items_.size()) {
      if (Frame& frame = frames_.back(); frame.next == items_.size()) {
        leave();
      } else {
        step(items_[frame.next++]);
      }
    }
  }

 private:
  // The mark of a symbol that is allowed, or reported already.
  static constexpr Id known = 1;

  struct Frame {
    const Node* node;
    std::size_t first_item = 0, next = 0;
    bool is_visit = false;
    std::size_t children = 0;  // reached so far
  };

  void step(Item item) {
    if (item.is_seen_child()) {
      ++frames_.back().children;
      enter(item.node());
    } else if (item.op == Op::hidden) {
      ++frames_.back().children;
    } else if (item.op == Op::open) {
      scopes_.open();
    } else if (item.op == Op::close) {
      scopes_.close();
    }
  }

  void enter(const Node& node) {
    visits_.count_step();
    if (!node.has(trait::variables) || is_settled_by_summary(node)) {
      return finish_child();
    }
    const bool is_visit = may_be_shared(node);
    // How a known variable is bound no longer matters, which keeps the ways to visit a node few.
    const auto state = [&](const Lookup& lookup) -> std::uint64_t {
      return is_news(lookup.symbol) ? 1 : 0;
    };
    if (is_visit && visits_.reuse_or_begin(node, state) != nullptr) {
      return finish_child();
    }
    const std::size_t first = items_.size();
    outline(node, true, items_);
    frames_.push_back({&node, first, first, is_visit});
  }

  bool is_settled_by_summary(const Node& node) {
    const std::optional<Summary> summary = summarise_(node);
    if (!summary || scopes_.has_unbound_def(summary->atoms)) {
      return false;
    }
    return std::none_of(summary->atoms.begin(), summary->atoms.end(), [&](const Atom& atom) {
      return !atom.is_identity() && use_is_news(scopes_.symbol(atom));
    });
  }

  void leave() {
    const Frame frame = frames_.back();
    frames_.pop_back();
    items_.resize(frame.first_item);
    if (frame.is_visit) {
      visits_.end(false);
    }
    finish_child();
  }

  // A variable's name comes after its fields.
  void finish_child() {
    const Item item = items_[frames_.back().next - 1];
    if (!item.node().is_variable()) {
      return;
    }
    const Id symbol = scopes_.symbol(Atom{item.node()});
    const auto bind = [&] { scopes_.bind(symbol, 0, item.op); };
    if (scopes_.always_binds(item.op)) {
      bind();
    } else if (item.op == Op::def && scopes_.would_bind(symbol)) {
      visits_.look_up({symbol}, bind);
    } else if (use_is_news(symbol)) {
      scopes_[symbol].mark = known;
      report_(item.node(), route());
    }
  }

  // Whether a use here would be the first unbound one.
  bool is_news(Id symbol) {
    return scopes_.binding(symbol) == nullptr && scopes_[symbol].mark != known;
  }

  // The same, logged as something that the visits under way depend on.
  bool use_is_news(Id symbol) {
    visits_.look_up({symbol});
    return is_news(symbol);
  }

  std::vector<Step> route() const {
    std::vector<Step> steps;
    for (std::size_t i = 1; i != frames_.size(); ++i) {
      steps.push_back({frames_[i].node, frames_[i].children - 1});
    }
    return steps;
  }

  Report report_;
  Summariser<> summarise_{true};
  Scopes<> scopes_;
  Visits<bool, Depends::on_each> visits_{scopes_};
  std::vector<Frame> frames_;  // The first stands for a parent of the root.
  std::vector<Item> items_;
};

}  // namespace pleach::detail
