// Sketches a graph bottom-up. A node's last parent takes over its sketch, and the others copy it,
// so a tree costs n log n, and any graph at most its edges times its variables.
#pragma once

#include <pleach/structure/detail/scopes.hpp>
#include <pleach/structure/detail/sketch.hpp>

namespace pleach::detail {

template <class Hasher>
concept Summarising = requires(Hasher& hash, const Node& node) {
  hash.summary(node);
};

template <class Hasher>
concept Noting = requires(Hasher& hash, const Node& node) {
  hash.noted(node, true);
};

// Beside what `Sketch` needs, the `Hasher` has `own(node, outlined)`: the hash of a node's type and
// literal fields, given its outline's. It may have `summary(node)`, to stand for all below a node.
// Or it may keep sketches between walks: `offer` shows it each, and says whether it took it, and
// `noted(node, in_scope)` gives the head of one that it took, with the entries directly after it.
template <class Hasher>
class Sketcher {
 public:
  using Result = Sketch<Hasher>;

  Sketcher(Hasher& hash, bool variable_fields) : hash_{hash}, variable_fields_{variable_fields} {}

  std::vector<const Node*> open_defs;  // those outside every scope, which are only uses

  Result operator()(const Node& root) {
    for (Task* const task : plan(root)) {
      task->sketch = sketch(*task);
    }
    Result whole;
    add_child({Op::use, &root}, false, whole);
    return whole;
  }

 private:
  static constexpr std::size_t most_work = 1024;

  // A def or declare means something else outside every scope, so a node may be two tasks.
  struct Task {
    const Node* node;
    bool in_scope;
    bool is_planned = false;
    std::size_t parents = 0;  // that have yet to take its sketch
    Result sketch{};
    std::size_t work = 0;  // about how many nodes it would take to sketch again, given the notes
  };

  // What a node has so far in one of its scopes. A bind opens one more, which ends with that.
  struct Open {
    Result sketch{};
    Id binder = 0;
  };

  Task& task_for(const Node& node, bool in_scope) {
    return tasks_
        .try_emplace(2 * std::uint64_t{node.id} + (in_scope ? 1 : 0), Task{&node, in_scope})
        .first->second;
  }

  // Calls `visit(item, in_scope)` on each item of the outline in `items_`.
  template <class Visit>
  void for_each_item(const Task& task, Visit&& visit) {
    int depth = task.in_scope ? 1 : 0;
    for (const Item& item : items_) {
      depth += static_cast<int>(item.op == Op::open) - static_cast<int>(item.op == Op::close);
      visit(item, depth != 0);
    }
  }

  // The tasks that no summary or note settles, children first.
  std::vector<Task*> plan(const Node& root) {
    std::vector<Task*> order;
    std::vector<std::pair<Task*, bool>> pending;  // with whether its children are planned
    const auto need = [&](const Node& node, bool in_scope) {
      Task& task = task_for(node, in_scope);
      ++task.parents;
      pending.emplace_back(&task, false);
    };
    for (need(root, false); !pending.empty();) {
      const auto [task, is_ready] = pending.back();
      pending.pop_back();
      if (is_ready) {
        order.push_back(task);
      } else if (!std::exchange(task->is_planned, true)) {
        if (std::optional<Result> whole = known(*task)) {
          task->sketch = std::move(*whole);
          continue;
        }
        pending.emplace_back(task, true);
        items_.clear();
        outline(*task->node, variable_fields_, items_);
        for_each_item(*task, [&](const Item& item, bool in_scope) {
          item.is_seen_child() ? need(item.node(), in_scope) : void();
        });
      }
    }
    return order;
  }

  std::optional<Result> known(const Task& task) {
    std::optional<Result> whole;
    if constexpr (Summarising<Hasher>) {
      if (const auto summary = hash_.summary(*task.node)) {
        whole.emplace(summary->shape);
        for (const Atom& atom : summary->atoms) {
          add_atom(atom, Op::use, *whole);
        }
      }
    } else if constexpr (Noting<Hasher>) {
      if (const auto* const head = hash_.noted(*task.node, task.in_scope)) {
        whole.emplace(*head, reinterpret_cast<const typename Result::Entry*>(head + 1), symbols_);
      }
    }
    return whole;
  }

  Result sketch(Task& task) {
    task.work = 1;
    items_.clear();
    const std::uint64_t outlined = outline(*task.node, variable_fields_, items_);
    std::vector<Open> open;
    open.push_back({Result{hash_.own(*task.node, outlined)}});
    for_each_item(task, [&](const Item& item, bool in_scope) {
      if (item.is_seen_child()) {
        task.work = std::min(task.work + add_child(item, in_scope, open.back().sketch), most_work);
      } else if (item.op == Op::bulk) {
        task.work = most_work;
      } else if (item.op == Op::identity) {
        add_atom(Atom{item.identity()}, Op::use, open.back().sketch);
      }
      if (item.op == Op::open || item.op == Op::bind) {
        open.push_back({Result{}, item.op == Op::bind ? symbols_.symbol(Atom{item.node()}) : 0});
      } else if (item.op == Op::close) {
        close(open);
      }
    });
    return std::move(open.back().sketch);
  }

  void close(std::vector<Open>& open) {
    for (bool more = true; more;) {
      Open inner = std::move(open.back());
      open.pop_back();
      inner.sketch.close(hash_);
      if ((more = inner.binder != 0)) {
        inner.sketch.bind(inner.binder, hash_);
      }
      open.back().sketch.join(std::move(inner.sketch), hash_);
    }
  }

  // A child's fields, and then a variable's name. It returns the child's work.
  std::size_t add_child(const Item& item, bool in_scope, Result& parent) {
    Task& task = task_for(item.node(), in_scope);
    if constexpr (Noting<Hasher>) {
      if (hash_.offer(item.node(), in_scope, task.sketch, task.work, items_.size())) {
        task.work = 0;
      }
    }
    parent.join(--task.parents == 0 ? std::move(task.sketch) : Result{task.sketch}, hash_);
    if (item.is_binder() && !in_scope) {
      open_defs.push_back(&item.node());
    }
    if (item.node().is_variable() && item.op != Op::bind) {
      add_atom(Atom{item.node()}, in_scope ? item.op : Op::use, parent);
    }
    return task.work;
  }

  void add_atom(const Atom& atom, Op op, Result& parent) {
    parent.join({symbols_.symbol(atom), atom, op}, hash_);
  }

  Hasher& hash_;
  bool variable_fields_;
  Scopes<> symbols_;  // Nothing is ever bound in it.
  std::unordered_map<std::uint64_t, Task> tasks_;
  std::vector<Item> items_;
};

}  // namespace pleach::detail
