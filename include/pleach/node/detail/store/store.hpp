// What a factory and its handles ask of the store behind them. interner.hpp has the rest of it.
//
// Counts. A node's count covers handles, those in its parents included. Increments are relaxed;
// decrements are acquire-release, so that every use of a node comes before its destruction.
// Reaching zero frees nothing: the node can be found again until `collect`.
//
// Orphans. When the factory ends it sets the top bit of every count. From then on, the handle that
// takes a count down to that bit alone destroys the node, and the last node deletes the store.
#pragma once

#include <pleach/detail/siphash.hpp>
#include <pleach/node/detail/store/node.hpp>

namespace pleach {
class Factory;
}

namespace pleach::detail {

struct Anchors {
  Node* first = nullptr;
  Node* second = nullptr;

  // Which of two children is younger is a toss-up, so this selects between the first two. Among
  // many, branches are predictable, and spare each step the wait for the one before.
  void add(Node* child) noexcept {
    if (first == nullptr || child == first) {
      first = child;
    } else if (second == nullptr) {
      const std::array pair{first, child};
      const bool younger = child->id > first->id;
      first = pair[younger];
      second = pair[!younger];
    } else if (child->id > second->id) {
      second = child->id > first->id ? std::exchange(first, child) : child;
    }
  }
};

class Store {
 public:
  PLEACH_DETAIL_DECLARE static Store* open(Factory& factory);
  // Ends the factory's hold on the store, which deletes itself along with its last node.
  PLEACH_DETAIL_DECLARE void abandon() noexcept;

  // The node that holds `value`, counted once for the caller. It may move from `value`.
  PLEACH_DETAIL_DECLARE Node* intern(const NodeType& type, void* value, std::uint64_t hash,
                                     Anchors anchors);

  PLEACH_DETAIL_DECLARE void collect();
  PLEACH_DETAIL_DECLARE std::size_t size();
  PLEACH_DETAIL_DECLARE Bits128 fresh_bits();

  // Null once it has ended.
  Factory* factory() const { return factory_.load(std::memory_order_acquire); }

  static Node* retain(Node* node) noexcept {
    node->count.fetch_add(1, std::memory_order_relaxed);
    return node;
  }

  static void release(Node* node) noexcept {
    if (node->count.fetch_sub(1, std::memory_order_acq_rel) == (orphaned | 1U)) [[unlikely]] {
      node->kind->store->destroy_orphan(*node);
    }
  }

 protected:
  static constexpr std::uint32_t orphaned = 1U << 31U;  // in a count

  explicit Store(Factory& factory) : factory_{&factory} {}

  std::atomic<Factory*> factory_;

 private:
  PLEACH_DETAIL_DECLARE void destroy_orphan(Node& node) noexcept;
};

}  // namespace pleach::detail
