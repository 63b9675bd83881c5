// The intern table, and the end of nodes.
//
// Filing. A node's anchors are its two children with the highest ids, which are usually the
// youngest and so still in cache. Equal nodes have the same children, hence the same anchors. A
// node is filed in a short chain that hangs from its first anchor. When a chain is full it is
// closed for good, and later nodes go to their second anchor, and failing that to a shared table.
//
// Threads. Between collections a chain only grows, at its head, by a compare-and-swap that releases
// the new node to the acquiring loads of others. Whoever loses the race looks at the nodes added
// meanwhile and tries again. A closed chain never changes, so all who have missed in it meet at the
// same shard of the table. That is searched without a lock, and again under its mutex before a node
// is added. A full table is replaced by a larger copy, and kept for its readers until a collection.
#pragma once

#include <pleach/detail/id_table.hpp>
#include <pleach/node/detail/store/gate.hpp>
#include <pleach/node/detail/store/store.hpp>

namespace pleach::detail {

class Interner : public Store {
 public:
  explicit Interner(Factory& factory) : Store{factory} {}

  static Interner& of(Store& store) { return static_cast<Interner&>(store); }

  Arena& arena() { return arena_; }

  [[gnu::noinline, gnu::flatten]] Node* intern(const NodeType& type, void* value,
                                               std::uint64_t hash, Anchors anchors) {
    Arena::Lane& lane = arena_.lane();
    const Gate::Maker maker{gate_, lane};
    Draft draft{arena_, lane, type, value, hash};
    // Nearly all parents of a lone child whose chain is closed are in the table.
    if (anchors.second == nullptr && anchors.first != nullptr &&
        (anchors.first->parents.load(std::memory_order_relaxed) & closed) != 0) {
      if (Node* const node = find_in_table(draft)) {
        return retain(node);
      }
    }
    for (; anchors.first != nullptr; anchors = {anchors.second, nullptr}) {
      if (Node* const node = intern_in_chain(draft, anchors.first->parents)) {
        return node;
      }
    }
    return intern_in_table(draft);
  }

  // The node of a link, counted once for the caller; null if it has been freed.
  Node* retain_linked(const NodeLink& link) {
    const Gate::Maker maker{gate_, arena_.lane()};
    Node* const node = link.load();
    return node != nullptr ? retain(node) : nullptr;
  }

  void collect() {
    const Gate::Collector collector{gate_, arena_};
    for (Shard& shard : shards_) {
      shard.drop_old_versions();
    }
    std::vector<Node*> suspects;  // a node may be here twice, and be gone the second time
    std::vector<Node*> held;
    const auto unused = [](const Node& node) {
      return node.kind != nullptr && node.count.load(std::memory_order_acquire) == 0;
    };
    try {
      arena_.for_each_node([&](Node& root) {
        for (suspects.push_back(&root); !suspects.empty();) {
          Node& node = *suspects.back();
          suspects.pop_back();
          if (unused(node)) {
            destroy_unused(node, held);
            suspects.insert(suspects.end(), held.begin(), held.end());
          }
        }
      });
    } catch (...) {
      arena_.sweep();
      throw;
    }
    arena_.sweep();
  }

  void abandon() noexcept {
    factory_.store(nullptr, std::memory_order_release);
    std::unique_lock lock{orphans_.mutex};
    arena_.for_each_node([&](Node& node) {
      ++orphans_.alive;
      if (node.count.fetch_or(orphaned, std::memory_order_acq_rel) == 0) {
        node.next = std::exchange(orphans_.dying, node.id);
      }
    });
    drain_orphans(lock);
  }

  [[gnu::noinline]] void destroy_orphan(Node& node) noexcept {
    std::unique_lock lock{orphans_.mutex};
    node.next = std::exchange(orphans_.dying, node.id);
    if (!orphans_.draining) {
      drain_orphans(lock);
    }
  }

  // For fresh identities.
  std::once_flag seeded;
  Bits128 seed{};
  std::atomic<std::int64_t> drawn = 0;

 private:
  static constexpr Id closed = 1U << 31U;  // in the head of a chain
  static constexpr int chain_limit = 4;

  // The value being interned. It gets a slot only when it proves new, and gives that back if it is
  // not published after all.
  class Draft {
   public:
    Draft(Arena& arena, Arena::Lane& lane, const NodeType& type, void* value, std::uint64_t hash)
        : arena_{arena}, lane_{lane}, type_{type}, value_{value}, hash_{hash} {}
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    ~Draft() {
      if (node_ != nullptr) [[unlikely]] {
        if (value_ == node_->value()) {
          type_.destroy(value_);
        }
        Arena::give_back(lane_, type_, *node_);
      }
    }

    std::uint64_t hash() const { return hash_; }

    bool matches(const Node& node) const {
      return node.hash == hash_ && (node.kind->type == &type_ || node.kind->id == type_.id()) &&
             type_.equal(node.value(), value_);
    }

    Node& build() {
      if (node_ == nullptr) {
        Arena::Pool& pool = arena_.pool(lane_, type_);
        node_ = &arena_.take(lane_, pool);
        node_->kind = pool.kind;
        node_->hash = hash_;
        node_->count.store(1, std::memory_order_relaxed);
        node_->parents.store(0, std::memory_order_relaxed);
        type_.move(node_->value(), value_);
        value_ = node_->value();
      }
      return *node_;
    }

    Node* published() { return std::exchange(node_, nullptr); }

   private:
    Arena& arena_;
    Arena::Lane& lane_;
    const NodeType& type_;
    void* value_;
    std::uint64_t hash_;
    Node* node_ = nullptr;
  };

  struct alignas(64) Shard {
    struct Version {
      IdTable table;
      Version* older = nullptr;
    };

    Version first;
    std::atomic<Version*> newest = &first;
    std::mutex mutex;

    ~Shard() { drop_old_versions(); }
    IdTable& table() const { return newest.load(std::memory_order_acquire)->table; }

    [[gnu::noinline]] void grow() { newest = new Version{table().grown(), newest}; }

    void drop_old_versions() noexcept {
      IdTable kept = std::move(table());
      while (newest != &first) {
        delete newest.exchange(newest.load()->older);
      }
      first.table = std::move(kept);
    }
  };

  struct Orphans {
    std::mutex mutex;
    std::size_t alive = 0;
    Id dying = 0;
    bool draining = false;
  };

  static std::uint32_t tag(std::uint64_t hash) { return static_cast<std::uint32_t>(hash); }
  Shard& shard(std::uint64_t hash) { return shards_[(hash >> 32U) % shards_.size()]; }

  // Null when the chain is closed and lacks the node.
  Node* intern_in_chain(Draft& draft, std::atomic<Id>& chain) {
    Id head = chain.load(std::memory_order_acquire);
    Id searched = 0;
    for (int length = 0;;) {
      for (Id id = head & ~closed; id != searched; ++length) {
        Node& node = arena_[id];
        if (draft.matches(node)) {
          return retain(&node);
        }
        id = node.next;
      }
      if ((head & closed) != 0) {
        return nullptr;
      }
      searched = head;
      if (length < chain_limit) {
        Node& node = draft.build();
        node.next = head;
        if (chain.compare_exchange_strong(head, node.id, std::memory_order_acq_rel)) {
          return draft.published();
        }
      } else if (chain.compare_exchange_strong(head, head | closed, std::memory_order_acq_rel)) {
        return nullptr;
      }
    }
  }

  Node* find_in_table(const Draft& draft) {
    Node* found = nullptr;
    const auto matches = [&](Id id) { return draft.matches(*(found = &arena_[id])); };
    return shard(draft.hash()).table().find(tag(draft.hash()), matches) != 0 ? found : nullptr;
  }

  Node* intern_in_table(Draft& draft) {
    if (Node* const node = find_in_table(draft)) {
      return retain(node);
    }
    Shard& home = shard(draft.hash());
    const std::lock_guard lock{home.mutex};
    if (Node* const node = find_in_table(draft)) {
      return retain(node);
    }
    if (!home.table().has_room()) {
      home.grow();
    }
    home.table().insert(tag(draft.hash()), draft.build().id);
    return draft.published();
  }

  void unfile(const Node& node, Anchors anchors) noexcept {
    for (; anchors.first != nullptr; anchors = {anchors.second, nullptr}) {
      Node* const anchor = anchors.first;
      const Id head = anchor->parents.load(std::memory_order_relaxed);
      if ((head & ~closed) == node.id) {
        anchor->parents.store(node.next | (head & closed), std::memory_order_relaxed);
        return;
      }
      for (Id id = head & ~closed; id != 0; id = arena_[id].next) {
        if (arena_[id].next == node.id) {
          arena_[id].next = node.next;
          return;
        }
      }
    }
    shard(node.hash).table().erase(tag(node.hash), node.id);
  }

  // Leaves in `held` the nodes of this store that it held. If it throws, it has changed nothing.
  void destroy_unused(Node& node, std::vector<Node*>& held) {
    held.clear();
    node.type().held(node.value(), held, false);
    Anchors anchors;
    for (Node* const child : held) {
      anchors.add(child);
    }
    held.clear();
    node.type().held(node.value(), held, true);
    std::erase_if(held, [this](Node* other) { return other->kind->store != this; });
    unfile(node, anchors);
    arena_.drop_notes(node);
    node.type().destroy(node.value());
    node.kind = nullptr;
  }

  // Destroying a node drops its children, which only join the list: a long chain does not recurse.
  void drain_orphans(std::unique_lock<std::mutex>& lock) noexcept {
    orphans_.draining = true;
    while (orphans_.dying != 0) {
      Node& node = arena_[orphans_.dying];
      orphans_.dying = node.next;
      lock.unlock();
      arena_.drop_notes(node);
      node.type().destroy(node.value());
      lock.lock();
      --orphans_.alive;
    }
    orphans_.draining = false;
    if (orphans_.alive == 0) {
      lock.unlock();
      delete this;
    }
  }

  std::array<Shard, 16> shards_;
  Gate gate_;
  Arena arena_{*this};
  Orphans orphans_;
};

}  // namespace pleach::detail
