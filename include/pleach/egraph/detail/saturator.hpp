// One call of `saturate`.
//
// A rule is searched for on shapes, where none of the user's code runs. If its result is fixed and
// it has no guard, each new match goes to its `Recipe`. Any other rule is *on terms*: each match is
// made into a real term, and the rule is applied to that as ever. What such a rule reads can change
// while its match does not, so all of its matches are tried in each round.
#pragma once

#include <pleach/egraph/detail/recipe.hpp>
#include <pleach/egraph/detail/trail.hpp>

#include <unordered_set>

namespace pleach::detail::egraph {

// An analysis makes its values from real nodes. Within a round, it only joins those that it has.
inline void update_analyses(State& state) {
  const State::Hold reading{state.readers};
  if (state.sweeps != 0 || state.analyses.empty()) {
    return state.analyses.join_unions();
  }
  const State::Hold sweeping{state.sweeps};
  if (state.may_lack_terms) {
    const std::shared_ptr<const Snapshot> snapshot = state.snapshot();
    Choices choices{state};
    for (const Member& member : snapshot->members()) {
      if (Ref<>& term = state.classes[member.row].term; !term) {
        term = choices.term_of(
            member, [&](std::size_t slot) { return choices.smallest_child(member, slot); });
      }
    }
    state.may_lack_terms = false;
  }
  state.analyses.update();
}

class Saturator final : ClassSearch {
 public:
  Saturator(EGraph& graph, Query* q, const Rules& rules, const SaturationLimits& limits)
      : graph_{graph}, state_{State::to_change(graph)}, query_{q}, limits_{limits} {
    const std::size_t allowance = std::max(
        state_.classes.row_count(), std::min<std::size_t>(limits.max_nodes / 32 + 1, 100'000));
    for (const Rule& rule : rules.rules_) {
      end_.rules.push_back({rule.name()});
      runs_.push_back(
          {&rule, allowance * matches_a_node, !rule.has_fixed_result_ || state_.classes.proofs});
    }
  }

  Saturation run() && {
    const State::Hold reading{state_.readers};
    while (!end_.saturated && end_.limit == Limit::none) {
      tidy(4);
      if (end_.rounds == limits_.max_rounds) {
        end_.limit = Limit::rounds;
        break;
      }
      round();
    }
    tidy(16);
    return std::move(end_);
  }

 private:
  using Limit = Saturation::Limit;

  // A rule may spend so much in a round, and then rests for some rounds, after which it may spend
  // four times as much. A new node counts as this many matches.
  static constexpr std::size_t matches_a_node = 32, first_rest = 6;

  struct Run {
    const Rule* rule;
    std::size_t allowance;
    bool is_on_terms;
    bool sees_all = false;  // It has pinned what may change while no stamp does.
    std::size_t rests_until = 0;
    std::uint32_t since = 0;
    std::size_t width = 0;
    std::optional<Recipe> recipe{};
  };

  // These two unwind the patterns.
  struct BackOff {};
  struct Stop {};

  // Compacts the rows if one in `ratio` is dead.
  void tidy(std::size_t ratio) {
    update_analyses(state_);
    if ((state_.classes.end_of_rows() - 1 - state_.classes.row_count()) * ratio >
        state_.classes.row_count()) {
      state_.latest.reset();
      state_.analyses.compact();
    }
  }

  void round() {
    const Id first_operator = state_.operators.end();
    const auto finish = [&] {
      trail_.reset();
      state_.latest.reset();
      state_.terms.end_passing();
      for (Id op = first_operator; op != state_.operators.end(); ++op) {
        if (const Node& shape = state_.operators.shape(op); shape.is_variable()) {
          state_.brought_in.push_back(handle_of(shape));
        }
      }
    };
    try {
      check_limits();
      ++end_.rounds;
      apply_all();
    } catch (const Stop&) {
      return finish();
    } catch (...) {
      finish();
      throw;
    }
    finish();
  }

  // Those that rest go on once the others have nothing to add.
  void apply_all() {
    state_.latest.reset();
    const std::shared_ptr<const Snapshot> snapshot = state_.snapshot();
    trail_.emplace(state_, *snapshot);
    state_.terms.begin_passing();
    state_.may_lack_terms = true;
    const State::Hold sweeping{state_.sweeps};
    std::vector<std::size_t> resting;
    bool is_whole = true;
    for (std::size_t at = 0; at != runs_.size(); ++at) {
      runs_[at].rests_until > end_.rounds ? resting.push_back(at)
                                          : void(is_whole &= apply(at, *snapshot));
    }
    for (const std::size_t at :
         snapshot->is_of(state_.classes) ? resting : std::vector<std::size_t>{}) {
      runs_[at].rests_until = 0;
      is_whole &= apply(at, *snapshot);
    }
    end_.saturated = is_whole && snapshot->is_of(state_.classes);
  }

  // Whether it got through all its matches.
  bool apply(std::size_t at, const Snapshot& snapshot) {
    run_ = &runs_[at];
    count_ = &end_.rules[at];
    spent_ = 0;
    trail_->since = run_->is_on_terms || run_->sees_all ? 0 : run_->since;
    trail_->width = run_->width;
    const RuleKey& key = run_->rule->key_;
    std::vector<Ref<>> roots(state_.operators.end());
    for (Id op = 1; op != roots.size(); ++op) {
      const Node& shape = state_.operators.shape(op);
      if ((key.type == nullptr || *key.type == shape.kind->id) &&
          (key.read == nullptr || key.read(shape) == key.hash)) {
        roots[op] = handle_of(shape);
      }
    }
    try {
      // Young classes are mostly the small ones. Merging those first spares their users many
      // copies.
      std::for_each(snapshot.members().rbegin(), snapshot.members().rend(),
                    [&](const Member& root) {
                      if (roots[root.op] && (run_->width != 1 || root.stamp > trail_->since)) {
                        search(root, roots[root.op]);
                      }
                    });
    } catch (const BackOff&) {
      run_->allowance *= 4;
      run_->rests_until =
          end_.rounds + 1 + (first_rest << std::min<std::size_t>(count_->times_backed_off++, 20));
      is_on_shapes_ = true;
      return false;
    }
    run_->since = snapshot.clock();
    return true;
  }

  void search(const Member& root, const Ref<>& shape) {
    tick();
    trail_->start(root);
    tried_.empty() ? void() : std::unordered_set<Ref<>>{}.swap(tried_);
    run_->rule->has_pattern_ ? void(run_->rule->apply_(shape, query_, this)) : apply_to_term();
  }

  void apply_to_term() {
    check_limits();
    spend(1);
    term_ = trail_->term();
    if (term_ && tried_.insert(term_).second) {
      is_on_shapes_ = false;
      results_.empty() ? void() : std::unordered_set<Ref<>>{}.swap(results_);
      const Ref<> result = run_->rule->apply_(term_, query_, this);
      run_->rule->has_pattern_ ? void() : void(take(result));
      is_on_shapes_ = true;
    }
  }

  void apply_recipe() {
    counting([&] {
      run_->recipe->apply(state_.classes, trail_->root().owner, [&](Id capture) {
        return trail_->class_at(*static_cast<const Node*>(slots_[capture]));
      });
    });
  }

  template <class Change>
  void counting(Change change) {
    const Id before = state_.classes.end_of_rows();
    change();
    const std::size_t added = state_.classes.end_of_rows() - before;
    ++count_->matches;
    count_->nodes_added += added;
    state_.classes.row_count() > limits_.max_nodes ? check_limits() : tick();
    spend(1 + added * matches_a_node);
  }

  void spend(std::size_t amount) {
    if ((spent_ += amount) > run_->allowance) {
      throw BackOff{};
    }
  }

  void tick() {
    if (++ticks_ % 1024 == 0) {
      check_limits();
    }
  }

  void check_limits() {
    if (query_ != nullptr) {
      query_->throw_if_cancelled();
    }
    end_.limit = limits_.stop.stop_requested()                                   ? Limit::stop
                 : state_.classes.row_count() > limits_.max_nodes                ? Limit::nodes
                 : std::chrono::steady_clock::now() - start_ >= limits_.max_time ? Limit::time
                                                                                 : Limit::none;
    if (end_.limit != Limit::none) {
      throw Stop{};
    }
  }

  const EGraph& graph() const override { return graph_; }
  bool is_hole(const Node& node) const override {
    return state_.operators.as_hole(node) != nullptr;
  }

  const Node* enter(const Node& hole, const TypeId& type) override {
    return is_hole(hole) ? (tick(), trail_->enter(hole, type)) : nullptr;
  }

  const Node* next() override { return tick(), trail_->next(); }

  bool pin(const Node& place, const Node* like, Accepts accepts) override {
    if (!is_on_shapes_ || (like == nullptr && (accepts == nullptr || !is_hole(place)))) {
      return false;
    }
    tick();
    run_->sees_all |= like == nullptr || accepts == nullptr;
    return trail_->pin(place, like, accepts, accepts == nullptr);
  }

  bool unpin() override { return trail_->unpin(), false; }

  bool defer() override { return run_->is_on_terms |= is_on_shapes_, is_on_shapes_; }

  bool wants_result(std::span<const void*> slots) override {
    if (!is_on_shapes_) {
      return true;
    }
    trail_->note_question();
    trail_->width = run_->width = trail_->size();
    slots_ = slots;
    if (run_->is_on_terms) {
      apply_to_term();
    } else if (!run_->recipe) {
      kept_slots_.assign(slots.begin(), slots.end());
      for (std::size_t capture = 0; capture != slots.size(); ++capture) {
        slots[capture] = &state_.operators.hole(0, capture);
      }
      return true;
    } else if (trail_->is_new()) {
      apply_recipe();
    }
    return false;
  }

  bool take(const Ref<>& result) override {
    if (is_on_shapes_) {
      std::copy(kept_slots_.begin(), kept_slots_.end(), slots_.begin());
      state_.terms.require_local(result);
      run_->recipe.emplace(result, state_.operators);
      apply_recipe();
    } else if (result && result != term_ && results_.insert(result).second) {
      check_limits();
      checked_result(term_, result);
      counting([&] {
        // Proofs keep each term that is added, so one that says nothing new is only looked up.
        if (!state_.classes.proofs ||
            state_.terms.find(result) != state_.classes.leader(trail_->root().owner)) {
          state_.merge(term_, result, run_->rule->name());
        }
      });
    }
    return false;
  }

  const EGraph& graph_;
  State& state_;
  Query* query_;
  const SaturationLimits& limits_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::vector<Run> runs_;
  Saturation end_;
  std::size_t ticks_ = 0;

  // Of the round, the rule and the match under way.
  std::optional<Trail> trail_;
  Run* run_ = nullptr;
  Saturation::RuleCount* count_ = nullptr;
  std::size_t spent_ = 0;
  bool is_on_shapes_ = true;
  Ref<> term_;
  std::unordered_set<Ref<>> tried_;    // for this root; the rule finds all its matches in each
  std::unordered_set<Ref<>> results_;  // for `term_`
  std::span<const void*> slots_;
  std::vector<const void*> kept_slots_;
};

}  // namespace pleach::detail::egraph
