// How an e-graph steers the patterns, so that each is compiled once for terms and classes alike.
//
// It gives them nodes whose children are *holes*, each of which stands for a class. A hole fails
// every test of type and of identity, and only then does a pattern ask here.
#pragma once

#include <pleach/node/detail/derive/edit.hpp>

#include <span>

namespace pleach {
class EGraph;
}

namespace pleach::detail {

class ClassSearch {
 public:
  virtual const EGraph& graph() const = 0;
  virtual bool is_hole(const Node& node) const = 0;

  // The first node of that type in the class of a hole, and then each further one, up to a null.
  virtual const Node* enter(const Node& hole, const TypeId& type) = 0;
  virtual const Node* next() = 0;

  // Whether `place` has the class of `like`, or without that, a node that `accepts` takes. If so,
  // `unpin` must follow.
  virtual bool pin(const Node& place, const Node* like, Accepts accepts) = 0;

  // Whether the nodes have holes. The rule is then applied again, to a real term for each match.
  virtual bool defer() = 0;

  // A match is complete. If its result is wanted, that is made from `slots` and taken.
  virtual bool wants_result(std::span<const void*> slots) = 0;

  // These return false, which makes a pattern go on to its next match.
  virtual bool unpin() = 0;
  virtual bool take(const Ref<>& result) = 0;

 protected:
  ~ClassSearch() = default;
};

}  // namespace pleach::detail
