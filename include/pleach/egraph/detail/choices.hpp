// Chooses terms. A *need* is a class in a kind of place: one that takes some types of node, and
// perhaps has some variables in scope. An *offer* is a member that can stand there.
//
// Needs are settled from the cheapest up, as in Dijkstra's algorithm, and an offer is priced only
// once all its children are settled. So no choice is cyclic, whatever the costs.
#pragma once

#include <pleach/egraph/detail/state.hpp>

#include <queue>

namespace pleach::detail::egraph {

class Choices {
 public:
  struct Need {
    Accepts accepts;
    Id owner, scope;
    Id first_offer = 0, end_offer = 0;
    Id chosen = 0;  // an offer, if there is any term
    bool is_settled = false;
    double cost = 0, size = 0;
    Ref<> term{};
  };

  struct Offer {
    const Member* member;
    Id need, first_child;
  };

  // Whether a member can stand in a scope, and if so, the scope of each of its children.
  using Scoping = std::function<bool(const Member&, Id scope, std::vector<Id>& inner)>;
  using Price = std::function<double(Id offer, std::span<const double> children)>;

  explicit Choices(State& state, Scoping scoping = {})
      : state_{state}, snapshot_{state.snapshot()}, scoping_{std::move(scoping)} {}

  // Both are numbered from 1.
  std::vector<Need> needs{1};
  std::vector<Offer> offers{1};

  std::span<const Id> children(Id offer) const {
    return {children_.data() + offers[offer].first_child,
            state_.operators.arity(offers[offer].member->op)};
  }

  // Adds a need, and all that it leads to.
  Id require(Id owner, Accepts accepts) {
    auto next = static_cast<Id>(needs.size());
    const Id need = need_for(owner, accepts, 0);
    for (; next != needs.size(); ++next) {
      add_offers(next);
    }
    return need;
  }

  // Chooses for the needs from `first` on that are not settled. With no price, a term costs its
  // size.
  void settle(Id first, const Price& price = {}) {
    const Id first_offer = first != needs.size() ? needs[first].first_offer : 0;
    std::vector<Id> missing(first_offer != 0 ? offers.size() - first_offer : 0);
    std::vector<Id> lists(needs.size() - first);  // of the offers that wait for each need
    std::vector<std::pair<Id, Id>> links(1);
    ready_ = {};
    for (Id offer = first_offer; offer != first_offer + missing.size(); ++offer) {
      for (const Id child : children(offer)) {
        missing[offer - first_offer] += needs[child].is_settled ? 0 : 1;
        if (!needs[child].is_settled && child >= first) {
          links.emplace_back(offer, std::exchange(lists[child - first], links.size()));
        }
      }
      missing[offer - first_offer] == 0 ? consider(offer, price) : void();
    }
    while (!ready_.empty()) {
      const Id need = std::get<3>(ready_.top());
      ready_.pop();
      if (std::exchange(needs[need].is_settled, true)) {
        continue;
      }
      for (Id link = lists[need - first]; link != 0; link = links[link].second) {
        const Id offer = links[link].first;
        --missing[offer - first_offer] == 0 ? consider(offer, price) : void();
      }
    }
  }

  // Null if no term fits.
  Ref<> term(Id need) {
    for (std::vector<Id> stack{need}; needs[need].chosen != 0 && !needs[need].term;) {
      Need& top = needs[stack.back()];
      const std::size_t depth = stack.size();
      for (const Id child : top.term ? std::span<const Id>{} : children(top.chosen)) {
        needs[child].term ? void() : stack.push_back(child);
      }
      if (stack.size() == depth) {
        top.term = top.term ? top.term : term_of(top.chosen);
        stack.pop_back();
      }
    }
    return needs[need].term;
  }

  // The node of an offer, over the terms chosen for its children.
  Ref<> term_of(Id offer) {
    const std::span<const Id> below = children(offer);
    return term_of(*offers[offer].member, [&](std::size_t slot) { return term(below[slot]); });
  }

  // Null if a child is. It keeps the ignored fields of the term that the member was added for.
  template <class Child>
  Ref<> term_of(const Member& member, Child child_at) {
    const Ref<>& added = state_.classes[member.row].term;
    const Node& like = added ? node_of(added) : state_.operators.shape(member.op);
    std::vector<Ref<>> held(state_.operators.arity(member.op));
    std::vector<Node*> below(held.size());
    for (std::size_t slot = 0; slot != held.size(); ++slot) {
      below[slot] = Access::node(held[slot] = child_at(slot));
      if (!held[slot] || !state_.operators.accepts(member.op, slot)(*below[slot])) {
        return nullptr;
      }
    }
    return held.empty() ? handle_of(like) : edited(like, {below.data()});
  }

  Ref<> smallest(Id owner, Accepts accepts) {
    const auto first = static_cast<Id>(needs.size());
    const Id need = require(owner, accepts);
    need == first ? settle(first) : void();
    return term(need);
  }

  Ref<> smallest_child(const Member& member, std::size_t slot) {
    return smallest(snapshot_->child(member, slot), state_.operators.accepts(member.op, slot));
  }

 private:
  Id need_for(Id owner, Accepts accepts, Id scope) {
    const auto tag = static_cast<std::uint32_t>(mix(owner, std::uint64_t{scope} << 32U));
    const Id known = by_place_.find(tag, [&](Id id) {
      return needs[id].owner == owner && needs[id].accepts == accepts && needs[id].scope == scope;
    });
    if (known != 0) {
      return known;
    }
    by_place_.make_room();
    needs.push_back({accepts, owner, scope});
    by_place_.insert(tag, static_cast<Id>(needs.size() - 1));
    return static_cast<Id>(needs.size() - 1);
  }

  void add_offers(Id need) {
    const Operators& operators = state_.operators;
    needs[need].first_offer = static_cast<Id>(offers.size());
    for (const Member& member : snapshot_->members(needs[need].owner)) {
      inner_.assign(operators.arity(member.op), 0);
      if (needs[need].accepts(operators.shape(member.op)) &&
          (!scoping_ || scoping_(member, needs[need].scope, inner_))) {
        offers.push_back({&member, need, static_cast<Id>(children_.size())});
        for (std::size_t slot = 0; slot != inner_.size(); ++slot) {
          children_.push_back(need_for(snapshot_->child(member, slot),
                                       operators.accepts(member.op, slot), inner_[slot]));
        }
      }
    }
    needs[need].end_offer = static_cast<Id>(offers.size());
  }

  void consider(Id offer, const Price& price) {
    Need& need = needs[offers[offer].need];
    if (need.is_settled) {
      return;
    }
    double size = 1;
    costs_.clear();
    for (const Id child : children(offer)) {
      size += needs[child].size;
      costs_.push_back(needs[child].cost);
    }
    const double cost = price ? price(offer, costs_) : size;
    const Id age = offers[offer].member->row;
    if (need.chosen == 0 || std::tie(cost, size, age) <
                                std::tie(need.cost, need.size, offers[need.chosen].member->row)) {
      std::tie(need.cost, need.size, need.chosen) = std::tie(cost, size, offer);
      ready_.emplace(cost, size, age, offers[offer].need);
    }
  }

  using Ready = std::tuple<double, double, Id, Id>;

  State& state_;
  std::shared_ptr<const Snapshot> snapshot_;
  Scoping scoping_;
  std::vector<Id> children_, inner_;
  IdTable by_place_;
  std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready_;
  std::vector<double> costs_;
};

}  // namespace pleach::detail::egraph
