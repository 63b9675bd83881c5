#pragma once

#include <pleach/detail/id_map.hpp>
#include <pleach/node/detail/store/node.hpp>

namespace pleach::detail {

// The position of each node that has been written, from 1. An ignored field may lead to another
// factory, whose ids repeat those of the root's.
class Positions {
 public:
  explicit Positions(const Node& root) : home_{root.kind->store} {}

  Id size() const { return size_; }

  Id find(const Node& node) const {
    if (node.kind->store == home_) {
      return native_.find(node.id);
    }
    const auto found = foreign_.find(&node);
    return found != foreign_.end() ? found->second : 0;
  }

  void add(const Node& node) {
    if (node.kind->store == home_) {
      native_.make_room(node.id);
      native_.insert(node.id, ++size_);
    } else {
      foreign_.emplace(&node, ++size_);
    }
  }

 private:
  const Store* home_;
  IdMap native_;
  std::unordered_map<const Node*, Id> foreign_;
  Id size_ = 0;
};

}  // namespace pleach::detail
