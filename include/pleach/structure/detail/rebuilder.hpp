// The walk of every operation that makes a new graph with regard to scopes. It goes through fields
// in order, keeps the scopes, and rebuilds a shared node once for each way that matters.
//
// A result is null where nothing changed. The walk asks a *pass* for these, most of which
// `Rebuilder::Pass` has defaults for:
//
//   skips(node)               whether its fields stay as they are
//   recall(node)              a result from `visits`, or else null once a visit has begun
//   begin()                   `frame()` is new
//   open(), close()           a scope of `frame()` starts or ends
//   finish(node, result, n)   its result, given that of its fields; `n` bindings were around it
//   name(item, result)        the same for a variable's name, which comes after its fields
#pragma once

#include <pleach/node/detail/derive/edit.hpp>
#include <pleach/structure/detail/nesting.hpp>
#include <pleach/structure/detail/visits.hpp>

namespace pleach::detail {

inline const Node& result_or(const Ref<>& result, const Node& unchanged) {
  return result ? *Access::node(result) : unchanged;
}

template <Depends depends>
class Rebuilder {
 public:
  struct Pass {
    Rebuilder walk;

    static bool skips(const Node& node) { return !node.has(trait::variables); }
    static void begin() {}
    void open() { walk.scopes.open(); }
    void close() { walk.scopes.close(); }
    static Ref<> finish(const Node&, Ref<> result, std::size_t) { return result; }
  };

  struct Frame {
    const Node* node = nullptr;
    std::size_t first_item = 0, next = 0, first_result = 0, first_held = 0;
    std::uint32_t depth = 0;  // the number of bindings around it
    Id mark = 0;              // for the pass's own use
    bool is_visit = false;
  };

  // On a tangled graph: how often nodes may be gone through again, beyond 16 for each.
  std::size_t most_repeats = 1'000'000;
  Scopes<> scopes;
  Visits<Ref<>, depends> visits{scopes};

  // That of the node whose items are being gone through. The first has only the root as an item.
  Frame& frame() { return frames_.back(); }
  const Frame& parent() const { return frames_.rbegin()[1]; }
  std::span<const Item> items() { return std::span{items_}.subspan(frame().first_item); }
  std::span<Node* const> results() { return std::span{results_}.subspan(frame().first_result); }

  // The result itself can be exponential, if shared parts change on some ways down and not on
  // others. `too_many_ways` is the message for that.
  template <class Derived>
  Ref<> operator()(const Node& root, Derived& pass, const char* too_many_ways) {
    push(items_, {Op::use, &root});
    push(frames_, {});
    while (frames_.size() > 1 || frame().next != items_.size()) {
      if (frame().next == items_.size()) {
        leave(pass);
      } else if (const Item item = items_[frame().next++]; item.is_seen_child()) {
        if ((is_spent() || visits.lookups() > most_lookups) && nesting(root, true).is_tangled) {
          throw LimitError{too_many_ways};
        }
        enter(item.node(), pass);
      } else if (item.op == Op::hidden) {
        add_result(item.node(), nullptr);
      } else if (item.op == Op::open || item.op == Op::close) {
        item.op == Op::open ? pass.open() : pass.close();
      }
    }
    return handle_of(*results_.back());
  }

 private:
  static constexpr std::size_t most_lookups = 30'000'000;

  bool is_spent() const { return repeats_ > most_repeats + 16 * distinct_; }

  template <class Derived>
  void enter(const Node& node, Derived& pass) {
    visits.count_step();
    const auto depth = static_cast<std::uint32_t>(scopes.bindings().size());
    if (!node.form().holds_handle || pass.skips(node)) {
      return deliver(pass.finish(node, nullptr, depth), pass);
    }
    const bool is_visit = may_be_shared(node);
    if (const Ref<>* const known = is_visit ? pass.recall(node) : nullptr) {
      return deliver(*known, pass);
    }
    ++(entered_.insert(node.id) ? distinct_ : repeats_);
    const std::size_t first = items_.size();
    outline(node, true, items_);
    push(frames_, {&node, first, first, results_.size(), held_.size(), depth, 0, is_visit});
    pass.begin();
  }

  template <class Derived>
  void leave(Derived& pass) {
    const Frame left = frame();
    Ref<> result =
        held_.size() != left.first_held ? edited(*left.node, {results().data()}) : nullptr;
    frames_.pop_back();
    results_.resize(left.first_result);
    held_.resize(left.first_held);
    items_.resize(left.first_item);
    result = pass.finish(*left.node, std::move(result), left.depth);
    if (left.is_visit) {
      visits.end(result);
    }
    deliver(std::move(result), pass);
  }

  template <class Derived>
  void deliver(Ref<> result, Derived& pass) {
    const Item item = items_[frame().next - 1];
    add_result(item.node(),
               item.node().is_variable() ? pass.name(item, std::move(result)) : std::move(result));
  }

  void add_result(const Node& child, Ref<> result) {
    push(results_, const_cast<Node*>(&result_or(result, child)));  // Only its count changes.
    if (results_.back() != &child) {
      held_.push_back(std::move(result));
    }
  }

  std::vector<Frame> frames_;
  std::vector<Item> items_;
  std::vector<Node*> results_;  // of the finished children of each frame
  std::vector<Ref<>> held_;     // those of them that are new
  IdSet entered_;
  std::size_t distinct_ = 0, repeats_ = 0;
};

}  // namespace pleach::detail
