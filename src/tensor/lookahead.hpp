#pragma once

#include <pleach/tensor/evaluate.hpp>

#include <deque>
#include <unordered_map>

namespace pleach::tensor {

/// Gives an engine's other threads work while a schedule goes through operations one at a time.
///
/// It computes early only what the schedule is sure to need, whose inputs are all there, and whose
/// turn does not matter. So the schedule later finds those ready, and nothing else about it
/// changes.
class Lookahead {
 public:
  /// What an operation is sure to read, and whether it may then run at any time.
  struct Needs {
    std::vector<Ref<Operation>> sources;  // that are not settled
    bool is_movable;
  };

  Lookahead(Engine& engine, std::function<Needs(const Ref<Operation>&)> needs_of)
      : engine_{engine}, needs_of_{std::move(needs_of)} {}

  /// These operations are sure to be needed, and are not settled.
  void foresee(std::vector<Ref<Operation>> pending);

  /// Computes an operation whose turn has come, beside one that is ready for each other thread. An
  /// error is left for the schedule to meet.
  void compute_beside(const Ref<Operation>& operation);

  /// The schedule has computed an operation.
  void note_done(const Ref<Operation>& operation);

 private:
  struct Foreseen {
    std::vector<Ref<Operation>> readers;
    std::size_t waiting = 0;  // for sources
    bool is_seen = false;
    bool is_movable = false;
    bool is_done = false;
  };

  Engine& engine_;
  std::function<Needs(const Ref<Operation>&)> needs_of_;
  std::unordered_map<Ref<>, Foreseen> foreseen_;
  std::deque<Ref<Operation>> ready_;
};

}  // namespace pleach::tensor
