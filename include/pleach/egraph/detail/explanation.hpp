// Lays the proofs out as a chain of whole terms. An edge of congruence becomes the chains of its
// children, one after another, each inside the parent as it then is.
#pragma once

#include <pleach/egraph/detail/state.hpp>
#include <pleach/structure/strip.hpp>

namespace pleach::detail::egraph {

class Explanation {
 public:
  explicit Explanation(Proofs& proofs) : proofs_{proofs} {}

  std::vector<ProofStep> between(const Ref<>& a, const Ref<>& b) && {
    steps_.push_back({strip(a)});
    enter(a, b);
    while (!frames_.empty()) {
      try {
        advance();
      } catch (const LimitError&) {
        throw;
      } catch (const Error& error) {
        throw Error{std::string{"a term on the way of this explanation cannot be made: "} +
                    error.what()};
      }
    }
    return std::move(steps_);
  }

 private:
  // A shared part is explained at each use, so a chain can be exponentially long.
  static constexpr std::size_t most_work = 4'000'000;

  struct Frame {
    std::vector<Proofs::Equality> way;
    std::size_t taken = 0;
    // While the last that was taken is a congruence:
    std::vector<ChildPlace> places{};
    std::vector<Node*> children{}, goals{};
    std::size_t entered = 0;
  };

  void spend(std::size_t work) {
    if ((work_ += work) > most_work) {
      throw LimitError{
          "this explanation is too long to write out; explain some parts of the terms"};
    }
  }

  void enter(const Ref<>& a, const Ref<>& b) {
    if (strip(a) != strip(b)) {
      frames_.push_back({proofs_.between(a, b)});
      spend(frames_.back().way.size());
    }
  }

  void advance() {
    Frame& frame = frames_.back();
    if (frame.entered != 0) {
      frame.children[frame.entered - 1] = frame.goals[frame.entered - 1];
    }
    if (frame.entered != frame.goals.size()) {
      const std::size_t slot = frame.entered++;
      return enter(handle_of(*frame.children[slot]), handle_of(*frame.goals[slot]));
    }
    if (frame.taken == frame.way.size()) {
      return frames_.pop_back();
    }
    const Proofs::Equality& edge = frame.way[frame.taken++];
    frame.children.clear();
    frame.goals.clear();
    frame.entered = 0;
    if (edge.rule != nullptr) {
      return add_step(edge);
    }
    frame.places = places_of(node_of(edge.from).fields());
    node_of(edge.from).append_children(frame.children);
    node_of(edge.to).append_children(frame.goals);
  }

  void add_step(const Proofs::Equality& edge) {
    Ref<> whole = edge.to;
    std::for_each(frames_.rbegin() + 1, frames_.rend(), [&](Frame& outer) {
      spend(1 + outer.children.size() / 8);
      outer.children[outer.entered - 1] = Access::node(whole);
      whole = edited(node_of(outer.way[outer.taken - 1].from), {outer.children.data()});
    });
    std::string path;
    std::for_each(frames_.begin(), frames_.end() - 1, [&](const Frame& outer) {
      append_steps(path, outer.places[outer.entered - 1].path);
    });
    steps_.push_back({strip(whole), *edge.rule, Path{std::move(path)}, edge.is_backwards});
  }

  Proofs& proofs_;
  std::vector<Frame> frames_;
  std::vector<ProofStep> steps_;
  std::size_t work_ = 0;
};

}  // namespace pleach::detail::egraph
