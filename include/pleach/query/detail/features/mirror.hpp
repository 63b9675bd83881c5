// What `subscribe_emitted` last saw under its query: the cells that may have diagnostics under
// them, which of those each read, and what each emitted.
//
// A change under a cell makes it stale, so a look from the root goes only into the cells that have
// been. A cell that has lost a reader may then be cut off. That is decided by a search back along
// its readers, which usually ends at once, at a cell that the look went into; counting readers
// instead would miss a cycle. The engine keeps each cell for as long as it is here.
#pragma once

#include <pleach/query/detail/features/subscriptions.hpp>
#include <pleach/query/detail/finally.hpp>

#include <list>

namespace pleach::detail {

class Mirror final : public Subscriber {
 public:
  Mirror(Worker& worker, std::shared_ptr<Listener> listener)
      : worker_{worker}, graph_{worker.graph}, listener_{std::move(listener)} {}

  ~Mirror() override {
    const WaitingTurn turn{worker_.turns, worker_.graph.entrance};
    for (const auto& [id, seen] : seen_) {
      graph_.budget.let_go(id);
    }
    for (const Id id : news_) {
      graph_.budget.let_go(id);
    }
    if (all_ != nullptr) {
      --all_->mirrors;
    }
  }

  void look(Worker&, Place root) override {
    if (all_ == nullptr) {
      ++(all_ = &Subscriptions::of(worker_))->mirrors;
    }
    std::vector<Id> doubtful;
    if (!std::exchange(is_whole_, false)) {
      for (auto& [id, seen] : seen_) {
        seen.looked = 0;
        doubtful.push_back(id);
      }
    }
    look_under(root.id, doubtful);
    while (!doubtful.empty()) {
      const Id id = doubtful.back();
      doubtful.pop_back();
      drop_if_cut_off(id, doubtful);
    }
    is_whole_ = true;
  }

  bool has_news() const override { return !news_.empty(); }

  void tell() override {
    const Finally spend{[&] {
      const WaitingTurn turn{worker_.turns, worker_.graph.entrance};
      graph_.budget.let_go(news_.front());
      news_.pop_front();
    }};
    listener_->tell([&] {
      const Locked locked{graph_.entrance};
      return call_of(graph_.cells.type(news_.front()), graph_.cells[news_.front()]);
    }());
  }

 private:
  struct Seen {
    std::vector<Id> below{};  // sorted
    Diagnostics::List emitted{};
    std::uint64_t looked = 0;  // These two are rounds.
    std::uint64_t reached = 0;
  };

  // In the order of `Diagnostics::gather`.
  void look_under(Id root, std::vector<Id>& doubtful) {
    struct Step {
      Id cell, edge;
      std::vector<Id> below{};
    };
    std::vector<Step> path;
    const auto enter = [&](Id id) {
      Seen& seen = find_or_add(id);
      seen.reached = all_->round();
      if (seen.looked == 0 || seen.looked < std::min(all_->stale_in(id), all_->round())) {
        seen.looked = all_->round();
        path.push_back({id, graph_.cells[id].reads});
      }
    };
    for (enter(root); !path.empty();) {
      if (Step& step = path.back(); step.edge != 0) {
        const Edge& edge =
            graph_.edges[std::exchange(step.edge, graph_.edges[step.edge].next_read)];
        if (graph_.cells[edge.source].emits) {
          step.below.push_back(edge.source);
          enter(edge.source);
        }
      } else {
        Seen& seen = seen_.at(step.cell);
        std::sort(step.below.begin(), step.below.end());
        std::set_difference(seen.below.begin(), seen.below.end(), step.below.begin(),
                            step.below.end(), std::back_inserter(doubtful));
        seen.below = std::move(step.below);
        report(step.cell, seen, graph_.diagnostics.of(step.cell));
        path.pop_back();
      }
    }
  }

  Seen& find_or_add(Id id) {
    const auto [at, is_new] = seen_.try_emplace(id);
    try {
      is_new ? graph_.budget.keep(id) : void();
    } catch (...) {
      seen_.erase(at);
      throw;
    }
    return at->second;
  }

  void report(Id id, Seen& seen, const Emitted* now) {
    const Emitted* a = last_of_type(seen.emitted.get(), listener_->type);
    const Emitted* b = last_of_type(now, listener_->type);
    while (a != b && a != nullptr && b != nullptr && listener_->are_same(*a, *b)) {
      a = last_of_type(a->earlier, listener_->type);
      b = last_of_type(b->earlier, listener_->type);
    }
    if (a != b) {
      std::list<Id> one{id};
      listener_->prepare(now);
      // Neither of these can fail, since it is kept already.
      news_.splice(news_.end(), one);
      graph_.budget.keep(id);
    }
    seen.emitted = now;
  }

  // If no way leads to it from the root, none leads to any of the readers that the search met.
  void drop_if_cut_off(Id id, std::vector<Id>& doubtful) {
    const auto start = seen_.find(id);
    if (start == seen_.end() || start->second.reached == all_->round()) {
      return;
    }
    std::vector<Id> met{id};
    std::unordered_map<Id, Id> met_from{{id, 0}};
    for (std::size_t next = 0; next != met.size(); ++next) {
      if (meet_readers(met[next], met, met_from)) {
        for (Id on_way = met[next]; on_way != 0; on_way = met_from.at(on_way)) {
          seen_.at(on_way).reached = all_->round();
        }
        return;
      }
    }
    for (const Id lost : met) {
      Seen& seen = seen_.at(lost);
      doubtful.insert(doubtful.end(), seen.below.begin(), seen.below.end());
      report(lost, seen, nullptr);
      seen_.erase(lost);
      graph_.budget.let_go(lost);
    }
  }

  // Returns whether one of them is known to be under the root.
  bool meet_readers(Id id, std::vector<Id>& met, std::unordered_map<Id, Id>& met_from) const {
    bool is_reached = false;
    graph_.edges.for_each_reader(graph_.cells[id], [&](Id reader, bool) {
      const auto found = seen_.find(reader);
      if (found != seen_.end() &&
          std::binary_search(found->second.below.begin(), found->second.below.end(), id)) {
        is_reached = found->second.reached == all_->round();
        met_from.try_emplace(reader, id).second ? met.push_back(reader) : void();
      }
      return !is_reached;
    });
    return is_reached;
  }

  Worker& worker_;
  QueryGraph& graph_;
  std::shared_ptr<Listener> listener_;
  Subscriptions* all_ = nullptr;  // from its first look
  std::unordered_map<Id, Seen> seen_;
  std::list<Id> news_;    // beside the lists that the listener has prepared
  bool is_whole_ = true;  // After a look that throws, the next goes over everything.
};

}  // namespace pleach::detail
