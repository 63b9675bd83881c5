// Lowers the sum of costs over the distinct nodes of some terms, by local search.
//
// A move gives one need another offer. Counting uses tells what that brings in and what it frees.
// Between sweeps, the needs that are not in use choose again, with those that are for free.
#pragma once

#include <pleach/egraph/detail/choices.hpp>

namespace pleach::detail::egraph {

class SharedSearch {
 public:
  // `own` has the cost of each offer without its children.
  SharedSearch(Choices& choices, std::vector<Id> roots, std::vector<double> own)
      : choices_{choices}, needs_{choices.needs}, roots_{std::move(roots)}, own_{std::move(own)} {}

  // The oldest members are the terms as they were added, whose sharing is often hard to beat. The
  // cheapest trees reach what no single move does.
  void run() {
    const double from_oldest = search([&](Id offer, std::span<const double> children) {
      return std::accumulate(children.begin(), children.end(),
                             1.0 * choices_.offers[offer].member->row,
                             [](double a, double b) { return std::max(a, b); });
    });
    std::vector<Choices::Need> first = needs_;
    if (search(as_tree()) >= from_oldest) {
      needs_ = std::move(first);
    }
  }

 private:
  static constexpr int most_sweeps = 16;
  static constexpr std::size_t most_brought_in = 64;  // by one move

  Choices::Price as_tree() const {
    return [this](Id offer, std::span<const double> children) {
      return std::accumulate(children.begin(), children.end(), own_[offer]);
    };
  }

  double search(const Choices::Price& start) {
    uses_.assign(needs_.size(), 0);
    choose_unused(start);
    double total = count(roots_, 1, SIZE_MAX);
    bool has_moved = true;
    for (int sweep = 0; sweep != most_sweeps && has_moved; ++sweep) {
      choose_unused(as_tree());
      has_moved = false;
      const std::vector<Id> order = number_used();
      std::for_each(order.rbegin(), order.rend(), [&](Id need) {
        for (Id offer = needs_[need].first_offer;
             uses_[need] != 0 && offer != needs_[need].end_offer; ++offer) {
          const double gain = try_move(need, offer);
          total -= gain;
          has_moved = has_moved || gain != 0;
        }
      });
    }
    return total;
  }

  void choose_unused(const Choices::Price& price) {
    for (Id id = 1; id != needs_.size(); ++id) {
      Choices::Need& need = needs_[id];
      need.is_settled = uses_[id] != 0;
      need.chosen = need.is_settled ? need.chosen : 0;
      need.cost = need.size = 0;
      need.term = nullptr;
    }
    choices_.settle(1, price);
  }

  // Adds `step` to the uses of each, and so on down from those that come into use or go out of it.
  // Gives their cost, or infinity if it stops short.
  double count(std::span<const Id> used, int step, std::size_t most) {
    double cost = 0;
    for (stack_.assign(used.begin(), used.end()); !stack_.empty();) {
      const Id need = stack_.back();
      stack_.pop_back();
      log_.emplace_back(need, step);
      if ((uses_[need] += step) == (step == 1 ? 1 : 0)) {
        const Id offer = needs_[need].chosen;
        if (offer == 0 || most-- == 0) {
          return std::numeric_limits<double>::infinity();
        }
        cost += own_[offer];
        stack_.insert(stack_.end(), choices_.children(offer).begin(),
                      choices_.children(offer).end());
      }
    }
    return cost;
  }

  // What it has gained, which is 0 if it has changed nothing.
  double try_move(Id need, Id offer) {
    const Id old = needs_[need].chosen;
    log_.clear();
    if (offer == old) {
      return 0;
    }
    const double added = own_[offer] + count(choices_.children(offer), 1, most_brought_in);
    if (added < std::numeric_limits<double>::infinity()) {
      const double freed = own_[old] + count(choices_.children(old), -1, SIZE_MAX);
      if (freed > added && !leads_to(offer, need)) {
        needs_[need].chosen = offer;
        return freed - added;
      }
    }
    for (const auto& [counted, step] : log_) {
      uses_[counted] -= step;
    }
    return 0;
  }

  // A sweep goes down the numbers, so all that is under a lower number than the goal's is as it
  // was.
  bool leads_to(Id offer, Id goal) {
    IdSet seen;
    for (stack_.assign(1, offer); !stack_.empty();) {
      const Id next = stack_.back();
      stack_.pop_back();
      for (const Id child : choices_.children(next)) {
        if (child == goal) {
          return true;
        }
        if ((numbers_[child] == 0 || numbers_[child] > numbers_[goal]) && seen.insert(child)) {
          stack_.push_back(needs_[child].chosen);
        }
      }
    }
    return false;
  }

  // The needs in use, each after its children.
  std::vector<Id> number_used() {
    std::vector<Id> order;
    std::vector<int> left = uses_;
    for (stack_ = roots_; !stack_.empty();) {
      const Id need = stack_.back();
      stack_.pop_back();
      if (--left[need] == 0) {
        order.push_back(need);
        const std::span<const Id> below = choices_.children(needs_[need].chosen);
        stack_.insert(stack_.end(), below.begin(), below.end());
      }
    }
    std::reverse(order.begin(), order.end());
    numbers_.assign(needs_.size(), 0);
    for (Id at = 0; at != order.size(); ++at) {
      numbers_[order[at]] = at + 1;
    }
    return order;
  }

  Choices& choices_;
  std::vector<Choices::Need>& needs_;
  std::vector<Id> roots_;
  std::vector<double> own_;
  std::vector<int> uses_;
  std::vector<Id> numbers_, stack_;
  std::vector<std::pair<Id, int>> log_;  // of the changes to `uses_` in this move
};

}  // namespace pleach::detail::egraph
